//! Everything is found by name, whatever its number.

use std::time::Duration;

use keelyard_clouds::threefold::chain::{self as simulated, Layout, PublicConfig, TFT};
use keelyard_model::{ErrorCode, Timestamp};
use keelyard_tfchain::{Call, ContractState, Done, MAX_BATCH, NodeContract, Prices};
use serde_json::Value;
use tokio::time::sleep;

use crate::support::{Line, NODE, SUBMIT, cases, create, created, hash, text, user, vectors, write};

fn real() -> Option<Layout> {
    Some(Layout::Real(std::fs::read(keelyard_testbed::specification("tfchain-metadata.scale")?).unwrap()))
}

#[tokio::test(start_paused = true)]
async fn calls_and_storage_keys_are_the_official_clients() {
    let Some(layout) = real() else { return };
    let (line, vectors, user) = (Line::new(layout), vectors("chain"), user());
    let chain = line.client();
    for case in cases(&vectors["calls"]) {
        let (args, mut expected) = (&case["args"], text(&case["scale"]).to_owned());
        let (word, number) = (|key| text(&args[key]).to_owned(), |key| Value::as_u64(&args[key]).unwrap());
        let calls = match text(&case["call"]) {
            "SmartContractModule.create_node_contract" => vec![Call::CreateContract {
                node_id: number("node_id") as u32,
                hash: word("deployment_hash_ascii"),
                data: word("deployment_data"),
                public_ips: number("public_ips") as u32,
            }],
            "SmartContractModule.update_node_contract" => vec![Call::UpdateContract {
                id: number("contract_id"),
                hash: word("deployment_hash_ascii"),
                data: word("deployment_data"),
            }],
            "SmartContractModule.cancel_contract" => vec![Call::CancelContract { id: number("contract_id") }],
            "TfgridModule.update_twin" => {
                vec![Call::UpdateTwin { relay: word("relay"), pk: hex::decode(word("pk_hex")).unwrap() }]
            }
            "Utility.batch_all" => {
                // Keelyard sends force_batch, which differs only in its index.
                expected.replace_range(..4, "0304");
                [1234, 1235].map(|id| Call::CancelContract { id }).into()
            }
            other => panic!("{other}"),
        };
        write(&chain, &user, &calls).await.0.unwrap();
        assert!(line.asked(SUBMIT).last().unwrap().ends_with(&expected), "{}", case["call"]);
    }

    let block = chain.finalized().await.unwrap();
    block.balance(user.account_id()).await.unwrap();
    block.twin_of(user.account_id()).await.unwrap();
    block.twin(42).await.unwrap();
    block.node(11).await.unwrap();
    block.contract(1234).await.unwrap();
    block.contract_id(11, "f14fd47321481fecdbeb7ba7ead915a8").await.unwrap();
    for case in cases(&vectors["storage_keys"]) {
        let key = format!("0x{}", text(&case["key"]));
        assert!(line.asked("state_getStorage").contains(&key), "{}", case["item"]);
    }
}

#[tokio::test(start_paused = true)]
async fn records_are_read_under_each_set_of_metadata() {
    for layout in [Layout::First, Layout::Second].into_iter().chain(real()) {
        let (line, user) = (Line::new(layout), user());
        let (chain, simulator) = (line.client(), &line.simulator);
        let (ipv4, gw4) = ("203.0.113.2/24".to_owned(), "203.0.113.1".into());
        let config = PublicConfig { ipv4: ipv4.clone(), gw4, ipv6: None, domain: None };
        simulator.change_node(NODE, |node| node.public_config = Some(config));
        simulator.set_prices(simulated::Prices { average_tft: 5, min_tft: 10, ..Default::default() });
        let block = chain.finalized().await.unwrap();
        assert_eq!(block.balance(user.account_id()).await.unwrap().free, 100 * TFT);
        assert_eq!(block.twin_of(user.account_id()).await.unwrap().unwrap().pk, None);

        let calls = [
            Call::CreateContract { node_id: NODE, hash: hash(1), data: String::new(), public_ips: 1 },
            create(2),
            Call::UpdateTwin { relay: "a.example_b.example".into(), pk: user.e2e_public().into() },
        ];
        let outcomes = write(&chain, &user, &calls).await.0.unwrap();
        let ids = [created(&outcomes[0]), created(&outcomes[1])];
        simulator.start_grace_period(ids[1]);

        let block = chain.finalized().await.unwrap();
        let twin = block.twin_of(user.account_id()).await.unwrap().unwrap();
        assert_eq!((twin.account, twin.pk.as_deref()), (user.account_id(), Some(&user.e2e_public()[..])));
        assert!(twin.names_relay("b.example") && !twin.names_relay("example"));
        let [Some(first), Some(unpaid), None] = &block.contracts(&[ids[0], ids[1], 9999]).await.unwrap()[..]
        else {
            panic!("the contracts are not as written")
        };
        let addresses = vec!["203.0.113.5/24".into()];
        let node =
            NodeContract { node_id: NODE, hash: hash(1), data: String::new(), public_ips: 1, addresses };
        assert_eq!(
            (first.twin_id, &first.state, &first.node),
            (twin.id, &ContractState::Created, &Some(node))
        );
        assert!(matches!(unpaid.state, ContractState::GracePeriod { since_block } if since_block > 0));
        assert_eq!(block.contract_id(NODE, &hash(2)).await.unwrap(), Some(ids[1]));
        assert_eq!(block.contract_id(NODE, &hash(3)).await.unwrap(), None);
        assert_eq!(block.active_contracts(NODE).await.unwrap(), ids);
        let node = block.node(NODE).await.unwrap().unwrap();
        assert_eq!((node.farm_id, node.public_ipv4, node.public_ipv6), (1, Some(ipv4), None));
        assert_eq!(block.twin(node.twin_id).await.unwrap().unwrap().account.0, [7; 32]);
        let prices = Prices { cu: 100_000, su: 50_000, nu: 15_000, ipu: 40_000, tft_millis: 10 };
        assert_eq!(block.prices().await.unwrap(), prices);
        assert!(block.time().await.unwrap().duration_since(Timestamp::now()).as_hours() == 0);
        let nobody = keelyard_tfchain::AccountId([9; 32]);
        assert_eq!(
            (block.twin_of(nobody).await.unwrap(), block.balance(nobody).await.unwrap().free),
            (None, 0)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_outlasts_an_upgrade_that_is_not_yet_final() {
    let line = Line::new(Layout::First);
    let chain = line.client();
    let fetches = || line.asked("state_call").iter().filter(|it| *it == "Metadata_metadata_versions").count();
    let id = created(&write(&chain, &user(), &[create(1)]).await.0.unwrap()[0]);
    chain.finalized().await.unwrap();
    assert_eq!(fetches(), 1);

    line.simulator.upgrade(Layout::Second);
    sleep(Duration::from_secs(6)).await;
    let outcomes = write(&chain, &user(), &[Call::CancelContract { id }, Call::CancelContract { id }]).await;
    let [first, second] = outcomes.0.unwrap().try_into().unwrap();
    assert_eq!((first, &*second.unwrap_err().name), (Ok(Done::Applied), "ContractNotExists"));
    assert_eq!((fetches(), line.simulator.contracts().len()), (2, 0));
}

#[tokio::test(start_paused = true)]
async fn a_long_list_is_split_and_keeps_its_order() {
    let line = Line::new(Layout::Second);
    let mut calls: Vec<_> = (0..MAX_BATCH as u32).map(create).collect();
    calls.push(create(0));
    let (outcomes, tickets) = write(&line.client(), &user(), &calls).await;
    let mut outcomes = outcomes.unwrap();
    let repeated = outcomes.pop().unwrap().unwrap_err();
    assert_eq!((&*repeated.name, repeated.error.code), ("ContractIsNotUnique", ErrorCode::Conflict));
    assert_eq!((tickets.len(), outcomes.len()), (2, MAX_BATCH));
    for (serial, outcome) in (0..).zip(&outcomes) {
        assert_eq!(line.simulator.contract(created(outcome)).unwrap().hash, hash(serial).as_bytes());
    }
}
