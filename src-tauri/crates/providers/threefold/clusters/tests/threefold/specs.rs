//! The wizard, the account's facts, the estimate, and the faults that show in a spec.

use keelyard_clouds::threefold::chain::Twin;
use keelyard_clouds::threefold::{Kyc, node};
use keelyard_matrix::checks::mentions;
use keelyard_matrix::threefold::spec;
use keelyard_model::{ClusterSpec, Control, Field};
use serde_json::json;

use crate::desk::{Desk, at_desk, edited, price};

const KEY: &str = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";
const SEED: &str = "0a0b0c0d0e0f";

#[test]
fn each_fault_names_its_field_and_no_secret() {
    let cases = [
        ("settings.token", json!({"/settings/token": "hush-hush"})),
        ("settings.token", json!({"/settings/token": "hush"})),
        ("settings.sshKey", json!({"/settings/sshKey": "-----BEGIN OPENSSH PRIVATE KEY-----\nhush"})),
        ("settings.sshKey", json!({"/settings/sshKey": format!("{KEY} a,{KEY}")})),
        ("settings.sshKey", json!({"/settings/sshKey": "ssh-ed25519 hush"})),
        ("settings.flist", json!({"/settings/flist": "http://hub.example/k3s.flist"})),
        ("settings.flist", json!({"/settings/flist": "https://me:hush@hub.example/k3s.flist"})),
        ("settings.flistChecksum", json!({"/settings/flistChecksum": "f25c"})),
        ("settings.network", json!({"/settings/network": "my-net"})),
        ("settings.ipRange", json!({"/settings/ipRange": "10.20.0.0/24"})),
        ("settings.ipRange", json!({"/settings/ipRange": "10.42.0.0/16"})),
        ("settings.ipRange", json!({"/settings/ipRange": "8.8.0.0/16"})),
        ("settings.ipRange", json!({"/settings/ipRange": "10.20.0.0/16", "/settings/network": "mine"})),
        ("settings.mnemonic", json!({"/settings/mnemonic": "hush"})),
        ("version", json!({"/version": "1.34"})),
        ("location", json!({"/location": "fsn1"})),
        ("pools", json!({"/pools/0/count": 3})),
        ("pools", json!({"/pools/0/role": "worker"})),
        ("pools", json!({"/pools/1/count": u32::MAX})),
        ("pools.1.name", json!({"/pools/1/name": "master"})),
        ("pools.1.count", json!({"/pools/1/count": null})),
        ("pools.1.labels", json!({"/pools/1/labels": {"tier": "gpu"}})),
        ("pools.1.machineType", json!({"/pools/1/machineType": "cx23"})),
        ("pools.1.settings.cores", json!({"/pools/1/settings/cores": 0})),
        ("pools.1.settings.memoryGib", json!({"/pools/1/settings/memoryGib": "NaN"})),
        ("pools.0.settings.memoryGib", json!({"/pools/0/settings/memoryGib": 0.5})),
        ("pools.1.settings.diskGib", json!({"/pools/1/settings/diskGib": "20 GB"})),
        ("pools.1.settings.node", json!({"/pools/1/settings/node": "near"})),
        ("pools.0.settings.myceliumSeed", json!({"/pools/0/settings/myceliumSeed": "0a0b"})),
        ("pools.0.settings.myceliumSeed", json!({"/pools/0/settings/myceliumSeed": 101_112_131_415_u64})),
        ("pools.1.settings.myceliumSeed", json!({"/pools/1/settings/myceliumSeed": SEED})),
        (
            "pools.1.settings.myceliumSeed",
            json!({
                "/pools/0/settings/myceliumSeed": SEED,
                "/pools/1/settings/myceliumSeed": SEED.to_uppercase(),
                "/pools/1/count": 1,
            }),
        ),
        (
            "pools.0.settings.publicIpv4",
            json!({"/pools/0/settings/publicIpv4": false, "/settings/wireguard": false}),
        ),
    ];
    at_desk(async |desk| {
        let good = json!({"/settings/token": "hush42", "/settings/sshKey": format!("{KEY} me, at home")});
        assert_eq!(desk.faults(&edited(spec(2), good)).await, []);
        for (field, edits) in cases {
            let faults = desk.faults(&edited(spec(2), edits.clone())).await;
            let fields = Vec::from_iter(faults.iter().map(|fault| fault.field.as_deref()));
            assert_eq!(fields, [Some(field)], "{edits}");
            assert!(!faults[0].to_string().contains("hush"), "{}", faults[0]);
        }
    });
}

async fn fields(desk: &Desk, draft: &ClusterSpec) -> Vec<Field> {
    let account = desk.account();
    let pages = desk.rig.ask(async |provider| provider.form(draft, Some(&account)).await).await.unwrap();
    let with_inner = |field: Field| match field.control.clone() {
        Control::MachinePools { fields, .. } => [vec![field], fields].concat(),
        _ => vec![field],
    };
    pages.into_iter().flat_map(|page| page.fields).flat_map(with_inner).collect()
}

fn values(fields: &[Field], key: &str) -> Vec<String> {
    match &fields.iter().find(|field| field.key == format!("settings.{key}")).unwrap().control {
        Control::Choice { choices } => choices.iter().map(|choice| choice.value.clone()).collect(),
        _ => vec!["typed".into()],
    }
}

#[test]
fn the_form_offers_what_fits_and_outlives_the_proxy() {
    at_desk(async |desk| {
        let blank = ClusterSpec::new("lab", "threefold");
        desk.sim(|sim| sim.fail_http("/proxy", Some(503)));
        let typed = fields(&desk, &blank).await;
        assert!(["country", "farm", "node", "network"].iter().all(|key| values(&typed, key) == ["typed"]));

        desk.sim(|sim| sim.fail_http("/proxy", None));
        desk.sim(|sim| sim.seed_network("mine", "10.9.0.0/16", &[node::ACCESS, node::HIDDEN]));
        let listed = fields(&desk, &blank).await;
        assert!(typed.iter().map(|field| &field.key).eq(listed.iter().map(|field| &field.key)));
        assert_eq!(values(&listed, "country"), ["Austria", "Belgium", "Finland"]);
        assert_eq!(values(&listed, "network"), ["mine"]);
        // Neither the full, the light, the sleeping nor the dead one.
        assert_eq!(values(&listed, "node"), ["auto", "11", "12", "21", "22", "31"]);
        assert!(format!("{listed:?}").contains("Node 11, Belgium: 16 cores, 58 GiB and 980 GiB disk free"));

        let austria = fields(&desk, &edited(blank.clone(), json!({"/settings/country": "Austria"}))).await;
        assert_eq!(values(&austria, "farm"), ["2"]);
        assert_eq!(values(&austria, "node"), ["auto", "21", "22"]);
        let farm = fields(&desk, &edited(spec(0), json!({"/settings/farm": "scheldt"}))).await;
        assert_eq!(values(&farm, "node"), ["auto", "11", "12"]);
        assert_eq!(values(&fields(&desk, &spec(0)).await, "node"), ["auto", "11", "12", "21", "22"]);

        let pools = listed.iter().find_map(|field| match &field.control {
            Control::MachinePools { suggested, .. } => Some(suggested.clone()),
            _ => None,
        });
        assert_eq!(desk.faults(&ClusterSpec { pools: pools.unwrap(), ..blank }).await, []);
    });
}

#[test]
fn the_estimate_follows_the_chains_policy() {
    at_desk(async |desk| {
        let estimate = async |edits| {
            let draft = edited(spec(0), edits);
            desk.ask_cloud(async |cloud, account| cloud.estimate(&draft, account).await).await.unwrap()
        };
        // With its root disk, it has 22 GiB of SSD.
        let example =
            json!({"/pools/0/settings": {"cores": 2, "memoryGib": 4, "diskGib": 20, "publicIpv4": true}});
        desk.set_balance(420);
        let whole = estimate(example.clone()).await;
        assert_eq!(price(&whole.monthly), "10.48 USD");
        assert_eq!(Vec::from_iter(whole.items.iter().map(|it| price(&it.monthly))), ["7.60 USD", "2.88 USD"]);
        assert_eq!(whole.aside.unwrap(), "209.52 TFT a month; the balance lasts 63 days");
        assert!(
            whole.note.contains("would earn at least 20%") && whole.note.contains("0.0015 USD a GB"),
            "{}",
            whole.note
        );

        desk.sim(|sim| {
            let mut prices = sim.chain().prices();
            prices.ipu *= 2;
            sim.chain().set_prices(prices);
        });
        assert_eq!(price(&estimate(example).await.monthly), "13.36 USD");
        for half_filled in [json!({"/pools/0/settings/cores": "tw"}), json!({"/pools/0/count": null})] {
            let half = estimate(half_filled).await;
            assert_eq!((half.monthly, half.aside), (None, None));
        }
    });
}

#[test]
fn an_account_needs_a_twin_and_shows_what_stands_in_its_way() {
    at_desk(async |desk| {
        let check = async |changed: &[(&str, &str)]| {
            let account = desk.rig.now(|| desk.world.account_with(changed));
            desk.rig.ask(async |provider| provider.check_account(&account).await).await
        };
        let problems = async || {
            let facts =
                desk.ask_cloud(async |cloud, account| cloud.account_facts(account).await).await.unwrap();
            Vec::from_iter(facts.into_iter().filter(|it| it.problem.is_some()).map(|it| (it.title, it.text)))
        };
        assert_eq!(problems().await, []);
        desk.set_balance(1);
        desk.sim(|sim| (sim.set_kyc(Kyc::Pending), sim.make_pk_stale(), sim.make_relay_stale()));
        let found = problems().await;
        assert!(found.iter().map(|(title, _)| title).eq(["Balance", "KYC", "Relay", "Encryption key"]));
        assert_eq!([&found[0].1, &found[1].1], ["1 TFT", "Not verified"]);
        desk.sim(|sim| sim.set_kyc(Kyc::Down));
        assert_eq!(problems().await[1].1, "Unknown");
        check(&[]).await.unwrap();

        let seed = "11".repeat(32);
        mentions(&check(&[("mnemonic", &seed)]).await.unwrap_err(), "make a twin at");
        let account = keelyard_tfchain::Identity::parse(&seed, keelyard_tfchain::KeyType::Ed25519).unwrap();
        let twin = Twin { id: 77, account: account.account_id().0, relay: None, pk: None };
        desk.sim(|sim| sim.chain().put_twin(twin));
        let other = check(&[("mnemonic", &seed)]).await.unwrap_err();
        mentions(&other, "ed25519 key has twin 77");
        assert_eq!(other.field.unwrap(), "keyType");
    });
}
