use fastrand::Rng;
use keelyard_zos::envelope::Envelope;
use keelyard_zos::{Deployment, Mesh, cipher};
use prost::Message;
use serde_json::{Value, from_value, json, to_value};

use crate::support::{TOKEN, bytes, cases, site, vector_json};

#[test]
fn null_lists_and_unknown_types_are_kept() {
    let zdb = json!({"version": 0, "name": "db", "type": "zdb", "data": {"size": 1, "password": "x"},
        "metadata": "", "description": ""});
    let mut json = vector_json("network_single_node");
    let hash = from_value::<Deployment>(json.clone()).unwrap().hash().unwrap();
    json["workloads"][0]["data"]["peers"] = Value::Null;
    json["signature_requirement"]["signatures"] = Value::Null;
    assert_eq!(from_value::<Deployment>(json.clone()).unwrap().hash().unwrap(), hash);

    json["workloads"].as_array_mut().unwrap().push(zdb.clone());
    let deployment: Deployment = from_value(json).unwrap();
    assert_eq!(to_value(&deployment).unwrap()["workloads"][1], zdb);
    assert!(deployment.hash().unwrap_err().message.contains("zdb"));
}

#[test]
fn a_machine_that_cannot_be_read_is_an_error_without_its_values() {
    let mut json = vector_json("k3s_master");
    json["workloads"][2]["data"]["env"] = json!(TOKEN);
    assert!(!from_value::<Deployment>(json).unwrap_err().to_string().contains(TOKEN));
}

fn spoil(value: &mut Value, random: &mut Rng) {
    let children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    for child in children {
        if random.u8(..40) > 0 {
            spoil(child, random);
            continue;
        }
        let odd = json!([
            null,
            "",
            "é\n",
            "0.0.0.0/0",
            "::/0",
            "10.20.255.0/24",
            "[hidden]",
            -1,
            0,
            u64::MAX,
            u32::MAX,
            [],
            {},
            [null],
            true
        ]);
        *child = random.choice(odd.as_array().unwrap()).unwrap().clone();
    }
}

#[test]
fn spoiled_deployments_are_refused_or_survive_a_round_trip() {
    let mut read = 0;
    for seed in 0..2000 {
        let mut random = Rng::with_seed(seed);
        let mut json = random.choice(cases("deployments")).unwrap()["deployment"].clone();
        spoil(&mut json, &mut random);
        let Ok(deployment) = from_value::<Deployment>(json) else { continue };
        read += 1;
        let again: Deployment = from_value(to_value(&deployment).unwrap()).unwrap();
        assert_eq!(
            (again.hash(), again.progress()),
            (deployment.hash(), deployment.progress()),
            "seed {seed}"
        );
        assert!(deployment.members().len() <= deployment.workloads.len());
        if let Ok(mesh) = Mesh::rebuild(&[(site(11, Some("203.0.113.10")), deployment)]) {
            assert!(mesh.workload(11).is_ok(), "seed {seed}");
        }
    }
    assert!(read > 200, "only {read} were readable");
}

#[test]
fn spoiled_envelopes_are_refused_or_survive_a_round_trip() {
    for seed in 0..5000 {
        let mut random = Rng::with_seed(seed);
        let mut frame = bytes(&random.choice(cases("envelopes")).unwrap()["encoded_ed25519"]);
        for _ in 0..random.usize(1..20) {
            let at = random.usize(..frame.len());
            frame[at] = random.u8(..);
        }
        frame.truncate(random.usize(..frame.len() * 2));
        assert_eq!(cipher::open(&[7; 32], &frame), None);
        if let Ok(envelope) = Envelope::decode(&frame[..]) {
            let again = Envelope::decode(&envelope.encode_to_vec()[..]).unwrap();
            assert_eq!(again.challenge(), envelope.challenge(), "seed {seed}");
        }
    }
}
