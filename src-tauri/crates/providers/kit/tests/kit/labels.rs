use keelyard_model::{ErrorCode, Role};
use keelyard_provider_kit::labels::*;
use serde_json::json;

use crate::support::subject;

#[test]
fn labels_and_names_are_those_on_existing_resources() {
    let subject = subject();
    let more = [(MACHINE, "m"), (POOL, "p"), (ROLE, API), (INPUTS, "i")];
    assert_eq!(
        under([CLUSTER, NAME], &subject, &more),
        json!({
            "keelyard/cluster": subject.id.as_str(),
            "keelyard/name": "shop",
            "keelyard/machine": "m",
            "keelyard/pool": "p",
            "keelyard/role": "api",
            "keelyard/inputs": "i",
        })
    );
    assert_eq!(stem(&subject), format!("shop-{:.8}", subject.id.as_str()));
    for (known, label) in [(Role::ControlPlane, "control-plane"), (Role::Worker, "worker")] {
        assert_eq!((role(known), read_role(label)), (label, Some(known)));
    }
    assert_eq!(read_role(API), None);
}

#[test]
fn of_two_things_with_the_same_marks_neither_is_chosen() {
    let only = |found: &[u32]| at_most_one(found.to_vec(), |id| format!("network {id}"), "the console");
    assert_eq!((only(&[]), only(&[1])), (Ok(None), Ok(Some(1))));
    let error = only(&[1, 2]).unwrap_err();
    assert_eq!(error.code, ErrorCode::Conflict);
    assert!(error.message.starts_with("The network 1 and the network 2 "), "{error}");
}
