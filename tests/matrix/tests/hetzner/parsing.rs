//! Seeded property tests of what reads the user's text: ranges, ports, user data and hcloud's file.

use std::net::Ipv4Addr;
use std::process::Command;

use fastrand::Rng;
use keelyard_k3s::{Slot, UserData};
use keelyard_model::{ClusterSpec, Role};
use serde_json::{Value, json};

use crate::access::open_ports;
use crate::support::*;

fn jumble(random: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(..=most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

/// Whether the spec is accepted. If not, only that field is blamed, in words that are safe to print.
async fn accepts(lab: &Lab, spec: &ClusterSpec, field: &str) -> bool {
    let faults = lab.faults(spec).await;
    for fault in &faults {
        assert_eq!(fault.field.as_deref(), Some(field), "{spec:?}");
        assert!(!fault.to_string().contains(|c: char| c.is_control() && c != '\n'), "{fault:?}");
    }
    faults.is_empty()
}

#[test]
fn the_firewall_admits_exactly_the_ranges_and_ports_that_were_asked_for() {
    in_project(async |lab| {
        let mut random = Rng::with_seed(5);
        lab.apply(&spec(1, 0)).await;
        for _ in 0..20 {
            let prefix = random.u32(8..=32);
            let size = 1 << (32 - prefix);
            let first = random.u32(0x0100_0000..0x7f00_0000) & !(size - 1);
            let ports: Vec<_> = (0..random.usize(..4)).map(|_| random.u16(7000..)).collect();
            let ranges = json!([format!("{}/{prefix}", Ipv4Addr::from(first)), "203.0.113.7/32"]);
            lab.apply(&with(
                json!({"allowedRanges": ranges}),
                with(json!({"publicPorts": ports}), spec(1, 0)),
            ))
            .await;
            for (address, is_in) in
                [(first - 1, false), (first, true), (first + size - 1, true), (first + size, false)]
            {
                let own = [22, 6443].into_iter().filter(|_| is_in);
                assert_eq!(open_ports(&lab, address.into()), sorted(own.chain(ports.clone())));
            }
        }
    });
}

#[test]
fn ranges_and_ports_are_refused_with_their_field_or_else_the_cloud_takes_them() {
    let ranges = [
        "10.0.0.0", "0.0.0.0", "10.0.0.1", "fd00::", "/", "/0", "/8", "/32", "/33", ".", " ", ",", "é",
        "\u{1b}",
    ];
    let ports = ["0", "1", "22", "65535", "-", "+", " ", ",", ":", "é", "\u{1b}", "99999999999999999999"];
    in_project(async |lab| {
        let mut random = Rng::with_seed(5);
        lab.apply(&spec(1, 0)).await;
        for (key, pieces) in [("allowedRanges", &ranges[..]), ("publicPorts", &ports)] {
            let mut accepted = Vec::new();
            for _ in 0..600 {
                let text = jumble(&mut random, pieces, 3);
                if accepts(&lab, &with(json!({key: [text]}), spec(1, 0)), &format!("settings.{key}")).await {
                    accepted.push(text);
                }
            }
            accepted = sorted(accepted);
            accepted.dedup();
            assert!((5..200).contains(&accepted.len()), "{accepted:?}");
            for some in accepted.chunks(20) {
                let mut values = some.to_vec();
                values.extend((key == "allowedRanges").then(|| "203.0.113.7".into()));
                lab.apply(&with(json!({key: values}), spec(1, 0))).await;
            }
        }
    });
}

#[test]
fn no_user_data_that_is_accepted_swallows_or_overrides_ours() {
    let pieces = [
        "packages: [htop]\n",
        "runcmd:\n",
        "  - echo\n",
        "text: |\n",
        "  indented: 1\n",
        "# comment\n",
        "---\n",
        "...\n",
        "ssh_pwauth: true\n",
        "\"ssh_keys\": {}\n",
        "quoted: \"",
        "flow: {",
        "}\n",
        "a: &a {b: 1}\n",
        "<<: {ssh_keys: 1}\n",
        "keelyard: 1\n",
        "? key\n",
        "\t",
        "\r\n",
        "é",
        "\u{1b}",
    ];
    in_project(async |lab| {
        let mut random = Rng::with_seed(5);
        lab.apply(&spec(1, 0)).await;
        let slot =
            Slot { name: "spare".into(), pool: "workers".into(), role: Role::Worker, request: "cx23".into() };
        let mut accepted = 0;
        for _ in 0..600 {
            let own = format!("#cloud-config\n{}", jumble(&mut random, &pieces, 4));
            if !accepts(
                &lab,
                &pool_with(1, json!({"userData": own}), spec(1, 1)),
                "pools.1.settings.userData",
            )
            .await
            {
                continue;
            }
            accepted += 1;
            let data = UserData::new(&own, false).unwrap();
            let written =
                lab.rig.call("lab", async |_, subject| data.write(subject, &slot).await).await.unwrap();
            let config: Value =
                serde_saphyr::from_str(written.expose()).unwrap_or_else(|e| panic!("{own:?}: {e}"));
            assert!(config["ssh_keys"]["ed25519_private"].is_string(), "{own:?}");
            assert_eq!(
                (&config["ssh_pwauth"], &config["ssh_deletekeys"]),
                (&json!(false), &json!(true)),
                "{own:?}"
            );
        }
        assert!((50..550).contains(&accepted), "{accepted} were accepted");
    });
}

/// A process cannot safely change its own environment, so the test runs again in one that has it.
#[test]
fn each_context_of_hclouds_file_is_found_and_no_damage_to_it_shows_a_token() {
    const FILE: &str = "KEELYARD_TEST_CLI_TOML";
    let Some(file) = std::env::var_os(FILE) else {
        let home = tempfile::tempdir().unwrap();
        let file = home.path().join("cli.toml");
        let mut again = Command::new(std::env::current_exe().unwrap());
        again.args(["--exact", std::thread::current().name().unwrap()]).env_clear();
        let output =
            again.env("HOME", home.path()).env(FILE, &file).env("HCLOUD_CONFIG", &file).output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains("1 passed"), "{report}");
    };
    in_project(async |lab| {
        let find =
            async || lab.rig.ask(async |provider| provider.cloud().unwrap().found_accounts().await).await;
        assert_eq!(find().await.unwrap().len(), 0, "there is no file yet");
        let mut random = Rng::with_seed(5);
        for _ in 0..200 {
            let tokens: Vec<_> =
                (0..random.usize(..4)).map(|_| format!("Secret{:x}", random.u128(..))).collect();
            let mut text = "active_context = \"none\"\n[preferences]\ndebug = true\n".to_owned();
            for (number, token) in tokens.iter().enumerate() {
                let name = json!(format!(
                    "{}{number}",
                    jumble(&mut random, &["a", "B", " ", "é", "\"", "\u{1b}"], 4)
                ));
                text += &format!("[[contexts]]\n  name = {name}\n  token = \"{token}\"\n");
            }
            std::fs::write(&file, &text).unwrap();
            let found = find().await.unwrap();
            assert_eq!(Vec::from_iter(found.iter().map(|it| it.fields["token"].expose())), tokens, "{text}");
            let mut sources = sorted(found.iter().map(|it| &it.source));
            sources.dedup();
            assert_eq!(sources.len(), tokens.len());

            let mut damaged = text.into_bytes();
            let at = random.usize(..damaged.len());
            damaged[at] = random.choice(*b"\"=[]\n\xff\0 ").unwrap();
            std::fs::write(&file, damaged).unwrap();
            let shown = match find().await {
                Ok(found) => found.iter().map(|it| format!("{}{}", it.source, it.name)).collect(),
                Err(error) => error.to_string(),
            };
            assert!(!shown.contains("Secret") && !shown.contains('\u{1b}'), "{shown:?}");
        }
        assert_eq!(lab.requests().len(), 0);
    });
}
