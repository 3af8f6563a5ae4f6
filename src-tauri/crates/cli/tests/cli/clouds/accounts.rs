use keelyard_clouds::hetzner::Access;
use keelyard_testbed::assert_no_secret_in;
use serde_json::json;

use super::{Project, mirror, token};
use crate::computer::{Computer, admin};

#[test]
fn only_a_token_that_works_is_saved_and_it_can_be_tested_again() {
    let (project, computer) = (Project::start("First"), Computer::new());
    let (right, wrong) = (project.simulator.token(), token("Wrong"));
    assert!(!project.add_account(&computer, &wrong, &[]).fails("token").contains(&wrong));
    assert_eq!(computer.json(&["account", "list"]), json!([]));

    project.add_account(&computer, &right, &[]).ok();
    project.add_account(&computer, &wrong, &["--replace"]).fails("token");
    computer.ok(&["account", "test", "test"]);
    project.simulator.revoke_token(&right);
    computer.run(&["account", "test", "test"]).fails("token");
    assert_no_secret_in(&computer.data(), &[&right, &wrong]);
}

#[test]
fn tokens_are_picked_up_from_the_clouds_own_tools_and_never_shown() {
    let (first, second, mut computer) = (Project::start("First"), Project::start("Second"), Computer::new());
    assert_eq!(computer.json(&["account", "found"]), json!([]));
    let tokens = [first.simulator.token(), second.simulator.token()];
    let context = format!(
        "active_context = \"shop\"\n\n[[contexts]]\n  name = \"shop\"\n  token = \"{}\"\n  [contexts.preferences]\n    endpoint = \"{}\"\n",
        tokens[1],
        second.served.endpoint()
    );
    std::fs::create_dir_all(computer.path(".config/hcloud")).unwrap();
    computer.write(".config/hcloud/cli.toml", context);
    // Should an address not be picked up, the request must not leave this computer.
    computer.env.push(("HTTPS_PROXY".into(), mirror::address().into()));
    computer.env.push(("HCLOUD_TOKEN".into(), tokens[0].clone()));
    computer.env.push(("HCLOUD_ENDPOINT".into(), first.served.endpoint().into()));

    let (found, listing) = (computer.json(&["account", "found"]), computer.run(&["account", "found"]));
    let shown = format!("{found}{}{}", listing.stdout, listing.stderr);
    assert!(tokens.iter().all(|token| !shown.contains(token)), "{shown}");
    assert_eq!(first.simulator.request_count() + second.simulator.request_count(), 0);
    assert_eq!(
        (found[0]["source"].as_str(), found[1]["name"].as_str()),
        (Some("HCLOUD_TOKEN"), Some("shop"))
    );

    let add = |computer: &Computer, name, source| {
        computer.run(&["account", "add", name, "--provider", "hetzner", "--from", source])
    };
    assert!(!add(&computer, "slip", &tokens[0]).fails("\"HCLOUD_TOKEN\"").contains(&tokens[0]));
    add(&computer, "one", "HCLOUD_TOKEN").ok();
    assert!(first.simulator.request_count() > 0 && second.simulator.request_count() == 0);
    // As with hcloud itself, the variable would override the file's address.
    computer.env.pop();
    add(&computer, "shop", found[1]["source"].as_str().unwrap()).ok();
    assert!(second.simulator.request_count() > 0);
    assert_no_secret_in(&computer.data(), &[&tokens[0], &tokens[1]]);
}

#[test]
fn another_projects_token_cannot_replace_one_that_sees_a_cluster() {
    let ((project, computer), other) = (Project::with_computer(), Project::start("Other"));
    let replace_by_other = || other.add_account(&computer, &other.simulator.token(), &["--replace"]);
    project.half_create(&computer);
    replace_by_other().fails("another project");
    computer.ok(&["forget", "demo"]);
    other
        .add_account(&computer, &other.simulator.token(), &["--replace", "--assume-gone"])
        .fails("another project");

    computer.ok(&["restore", "demo"]);
    project.simulator.add_token(&token("Next"), Access::ReadWrite);
    let saved = project.add_account(&computer, &token("Next"), &["--replace", "-o", "json"]).ok();
    let saved: serde_json::Value = serde_json::from_str(&saved).unwrap();
    assert_eq!(
        (&saved["name"], &saved["updated"], &saved["failed"]),
        (&json!("test"), &json!([]), &json!([]))
    );
    project.simulator.revoke_token(&project.simulator.token());
    computer.ok(&["destroy", "demo", "--yes"]);
    assert_eq!(project.simulator.resources(), []);
    replace_by_other().ok();
}

#[test]
fn an_old_token_that_cannot_be_asked_is_not_taken_for_revoked() {
    let ((project, computer), other) = (Project::with_computer(), Project::start("Other"));
    project.half_create(&computer);
    let moved = Project { served: project.simulator.serve(), simulator: project.simulator.clone() };
    drop(project);
    other.add_account(&computer, &other.simulator.token(), &["--replace"]).fails("could not be asked");
    moved.add_account(&computer, &moved.simulator.token(), &["--replace"]).ok();
}

#[test]
fn without_the_old_token_the_new_one_must_see_a_cluster_that_is_in_use() {
    let ((project, computer), other) = (Project::with_computer(), Project::start("Other"));
    project.simulator.seed_kops("shop.k8s.local", 1);
    computer.connect("shop", admin());
    computer.ok(&["attach", "shop", "test", "kops/shop.k8s.local"]);
    project.simulator.revoke_token(&project.simulator.token());
    let replace_by_other = || other.add_account(&computer, &other.simulator.token(), &["--replace"]);
    replace_by_other().fails("sees nothing of \"shop\"");

    project.simulator.add_token(&token("Next"), Access::ReadWrite);
    project.add_account(&computer, &token("Next"), &["--replace"]).ok();
    computer.ok(&["detach", "shop"]);
    replace_by_other().ok();
}

#[test]
fn a_failed_create_counts_although_forgotten_until_the_user_says_that_it_is_gone() {
    let ((project, computer), other) = (Project::with_computer(), Project::start("Other"));
    project.half_create(&computer);
    computer.ok(&["forget", "demo"]);
    let concerns = computer.ok(&["attention"]);
    assert!(concerns.contains("Create demo failed.") && concerns.contains("still billed"), "{concerns}");
    project.simulator.revoke_token(&project.simulator.token());
    other.add_account(&computer, &other.simulator.token(), &["--replace"]).fails("--assume-gone");
    let forced = other.add_account(&computer, &other.simulator.token(), &["--replace", "--assume-gone"]);
    assert!(forced.code == 0 && forced.stderr.contains("demo is forgotten"), "{}", forced.stderr);
}
