//! The wizards' drafts.

use std::fs;

use keelyard_clouds::hetzner::{Options, Simulator};
use keelyard_testbed::{ControlPlane, assert_no_secret_in, eventually};
use serde_json::json;

use super::call;
use crate::support::find::{DIALOG, button, choice, field, named};
use crate::support::{Computer, Window};

const NOTICE: &str = "//*[contains(@class, 'draft-offer')]";
const USER_DATA: &str = "chpasswd: plain words that look like no secret";
const CLUSTER_TOKEN: &str = "ownclustertoken";
const IN_ADDRESS: &str = "mirror-password";

#[track_caller]
fn await_draft(computer: &Computer, wizard: &str, words: &str) {
    let file = computer.data().join(format!("drafts/{wizard}.json"));
    eventually(words, || fs::read_to_string(&file).ok().filter(|draft| draft.contains(words)));
}

/// Begins at the contexts shop, blog and spare, and ends with the clusters shop-eu and blog.
pub fn connecting_goes_on_after_a_restart<'a>(
    window: Window<'a>,
    computer: &'a Computer,
    plane: &ControlPlane,
) -> Window<'a> {
    window.click(&choice("spare"));
    window.press("Continue");
    window.fill("Name for shop", "shop-eu");
    window.fill("Alias for blog", &format!("token: {}", plane.admin_token()));
    window.fill("Labels for all of them", "team=web");
    await_draft(computer, "connect", r#""team":"web""#);
    window.quit();
    assert_no_secret_in(&computer.data(), &[plane.admin_token()]);

    let window = computer.launch();
    window.go("Connect a cluster");
    window.see(NOTICE, "You have a draft with 2 contexts");
    window.screenshot("desktop-connect-draft");
    window.press("Resume");
    window.save_contexts("2 clusters");
    assert_eq!(computer.cluster_names(), ["blog", "shop-eu"]);
    assert_eq!(computer.cli(&["list", "-l", "team=web", "-o", "json"]).matches("\"team\"").count(), 2);
    eventually("the draft to go", || (!computer.data().join("drafts/connect.json").exists()).then_some(()));
    window
}

/// Ends with no draft, at the wizard's first step.
pub fn creating_goes_on_after_a_restart(computer: &Computer) -> Window<'_> {
    let cloud = Simulator::new(Options::default());
    let served = cloud.serve();
    let account = json!({ "token": cloud.token(), "endpoint": served.endpoint() });
    let account = computer.write("account.json", &account.to_string());
    computer.cli(&["account", "add", "main", "--provider", "hetzner", "-f", account.to_str().unwrap()]);
    computer.write("data/drafts/create.json", r#"{"version": 1, "content": [{"spec": {"na"#);

    let window = computer.launch();
    window.begin_shop("Hetzner Cloud");
    assert!(window.texts(NOTICE).is_empty());
    window.fill("Labels", "team=web");
    window.select("Location", "Nuremberg, DE (nbg1)");
    window.press("Continue");
    window.fill_within(&named("Pool 2"), "Machines", "5");
    window.click(&(named("Pool 2") + &button("Advanced")));
    window.fill_within(&named("Pool 2"), "User data", USER_DATA);
    await_draft(computer, "create", "User data");
    window.go("Fleet");
    window.see(DIALOG, "keeps a draft, but without: User data.");
    window.screenshot("desktop-create-draft-leave");
    window.press("Stay");
    window.quit();

    let window = computer.launch();
    window.go("Create a cluster");
    window.see(NOTICE, "Your draft of “shop” was restored");
    window.screenshot("desktop-create-draft");
    window.press("Continue");
    assert_eq!(window.wait_for(&field("Name")), "shop");
    assert_eq!(window.wait_for(&field("Labels")), "team=web");
    window.see(&field("Location"), "nbg1");
    window.press("Continue");
    assert_eq!(window.wait_for(&(named("Pool 2") + &field("Machines"))), "5");
    window.see(NOTICE, "enter again: User data.");
    window.screenshot("desktop-create-draft-pools");
    rust_itself_takes_secrets_out(&window);
    assert_no_secret_in(&computer.data(), &[USER_DATA, CLUSTER_TOKEN, IN_ADDRESS, &cloud.token()]);

    window.press("Start over");
    window.wait_until_gone(NOTICE);
    window.press("Continue");
    assert_eq!(window.wait_for(&field("Name")), "hetzner");
    let drafts = || call(&window, "create_draft_list", json!({}));
    eventually("only the other draft to be left", || (drafts().as_array()?.len() == 1).then_some(()));
    assert_eq!(drafts()[0]["spec"]["provider"], "threefold");

    let newer = json!({ "version": 2, "content": drafts() });
    computer.write("data/drafts/create.json", &newer.to_string());
    assert_eq!(drafts(), json!([]));
    window.go("Create a cluster");
    window.click(&choice("This computer"));
    window
}

fn rust_itself_takes_secrets_out(window: &Window) {
    let settings = json!({
        "token": CLUSTER_TOKEN,
        "unknown": { "nested": USER_DATA },
        "flist": format!("https://me:{IN_ADDRESS}@hub.example/k3s.flist"),
        "ipRange": "10.30.0.0/16",
    });
    let spec = json!({ "name": "grid", "provider": "threefold", "account": "removed", "settings": settings });
    // Until the form has told what its fields are, none is kept.
    call(window, "create_draft_save", json!({ "spec": spec }));
    assert_eq!(call(window, "create_draft_list", json!({}))[0]["spec"]["settings"], json!(null));

    call(window, "provider_form", json!({ "spec": { "name": "grid", "provider": "threefold" } }));
    assert_eq!(call(window, "create_draft_save", json!({ "spec": spec })), json!(["Cluster token", "Flist"]));
    let draft = &call(window, "create_draft_list", json!({}))[0];
    assert_eq!(draft["spec"]["settings"], json!({ "ipRange": "10.30.0.0/16" }));
    assert_eq!(draft["missing"], json!(["Account", "Cluster token", "Flist"]));
    assert_eq!(draft["spec"]["account"], json!(null));
}
