//! Just enough of a client to drive the simulator as twin 42, which made the known answers.

use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use keelyard_clouds::threefold::chain::{KeyType, Signer};
use keelyard_clouds::threefold::rmb::{Address, E2eKey, Envelope, Kind, Payload, Request, SharedKey};
use keelyard_clouds::threefold::{Options, RelayFailure, SEED_HEX, Simulator, deployment_challenge};
use prost::Message;
use serde_json::{Value, json};

pub const TWIN: u32 = 42;
pub const VERSION: &str = "zos.system.version";

pub static VECTORS: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../../../vectors/threefold.json")).unwrap());

pub fn bytes(hex: &Value) -> Vec<u8> {
    hex::decode(hex.as_str().unwrap()).unwrap()
}

pub fn known(name: &str) -> Value {
    let cases = VECTORS["deployments"]["cases"].as_array().unwrap();
    cases.iter().find(|case| case["name"] == name).unwrap()["deployment"].clone()
}

fn secret() -> [u8; 32] {
    hex::decode(SEED_HEX).unwrap().try_into().unwrap()
}

pub fn signer() -> Signer {
    Signer::new(KeyType::Sr25519, secret())
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()
}

pub fn token(twin: u32) -> String {
    let claims = json!({"sub": twin, "iat": now(), "exp": now() + 600, "sid": "test"});
    let parts = [json!({"alg": "RS512", "typ": "JWT"}), claims];
    let signed = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let signature = [&b"s"[..], &signer().sign(signed.as_bytes())].concat();
    format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature))
}

fn hash(deployment: &Value) -> md5::Digest {
    md5::compute(deployment_challenge(deployment).unwrap())
}

pub fn contract_hash(deployment: &Value) -> [u8; 32] {
    format!("{:x}", hash(deployment)).as_bytes().try_into().unwrap()
}

pub fn signed(mut deployment: Value, contract: u64) -> Value {
    let signature = hex::encode(signer().sign(&hash(&deployment).0));
    deployment["signature_requirement"]["signatures"] =
        json!([{"twin_id": TWIN, "signature": signature, "signature_type": "sr25519"}]);
    deployment["contract_id"] = contract.into();
    deployment
}

pub fn error_of(reply: &Envelope) -> Option<&str> {
    match &reply.kind {
        Some(Kind::Error(error)) => Some(&error.message),
        _ => None,
    }
}

pub struct User {
    pub grid: Simulator,
}

impl User {
    pub fn new() -> Self {
        Self { grid: Simulator::new(Options::default()) }
    }

    fn key(&self, node: u32) -> SharedKey {
        let twin = self.grid.chain().twin(self.grid.node_twin(node)).unwrap();
        E2eKey::new(secret()).shared_with(&twin.pk.unwrap()).unwrap()
    }

    /// Signed after `change`.
    pub fn request(&self, node: u32, command: &str, change: impl FnOnce(&mut Envelope)) -> Envelope {
        let mut envelope = Envelope {
            uid: uuid::Uuid::new_v4().to_string(),
            timestamp: now(),
            expiration: 600,
            source: Some(Address { twin: TWIN, connection: Some("test".to_owned()) }),
            destination: Some(Address { twin: self.grid.node_twin(node), connection: None }),
            kind: Some(Kind::Request(Request { command: command.to_owned() })),
            schema: Some("application/json".to_owned()),
            payload: Some(Payload::Plain(b"null".to_vec())),
            ..Envelope::default()
        };
        change(&mut envelope);
        envelope.sign(KeyType::Sr25519, &signer());
        envelope
    }

    pub async fn send(&self, request: Envelope) -> Result<Envelope, RelayFailure> {
        let reply = self.grid.exchange(&token(TWIN), request.encode_to_vec(), Duration::from_secs(5)).await?;
        Ok(Envelope::decode(&reply[..]).unwrap())
    }

    pub fn is_from(&self, node: u32, reply: &Envelope) -> bool {
        reply.is_signed_by(&self.grid.chain().twin(self.grid.node_twin(node)).unwrap().account)
    }

    pub fn decrypt(&self, node: u32, reply: &Envelope) -> Option<Value> {
        let Some(Payload::Cipher(cipher)) = &reply.payload else { panic!("{reply:?} is not encrypted") };
        Some(serde_json::from_slice(&self.key(node).open(cipher)?).unwrap())
    }

    pub async fn call(&self, node: u32, command: &str, payload: Value) -> Result<Value, String> {
        let cipher = Payload::Cipher(self.key(node).seal([7; 12], payload.to_string().as_bytes()));
        let reply = self.send(self.request(node, command, |it| it.payload = Some(cipher))).await.unwrap();
        assert!(self.is_from(node, &reply));
        error_of(&reply)
            .map_or_else(|| Ok(self.decrypt(node, &reply).unwrap()), |error| Err(error.to_owned()))
    }

    pub fn contract(&self, node: u32, deployment: &Value, public_ips: u32) -> u64 {
        let data = deployment["metadata"].as_str().unwrap();
        self.grid.chain().create_contract(TWIN, node, contract_hash(deployment), data, public_ips).unwrap()
    }

    pub async fn deploy(&self, node: u32, deployment: Value, public_ips: u32) -> u64 {
        let contract = self.contract(node, &deployment, public_ips);
        self.call(node, "zos.deployment.deploy", signed(deployment, contract)).await.unwrap();
        contract
    }

    pub async fn update(&self, node: u32, deployment: Value, contract: u64) -> Result<Value, String> {
        self.grid.chain().update_contract(contract, contract_hash(&deployment));
        self.call(node, "zos.deployment.update", signed(deployment, contract)).await
    }

    /// The state and message of a workload's last change.
    pub async fn outcome(&self, node: u32, contract: u64, name: &str) -> String {
        let changes =
            self.call(node, "zos.deployment.changes", json!({"contract_id": contract})).await.unwrap();
        let result = &changes.as_array().unwrap().iter().rfind(|it| it["name"] == name).unwrap()["result"];
        format!("{} {}", result["state"].as_str().unwrap(), result["message"].as_str().unwrap())
            .trim()
            .to_owned()
    }
}

pub fn edited(mut value: Value, pointer: &str, new: impl Into<Value>) -> Value {
    *value.pointer_mut(pointer).unwrap() = new.into();
    value
}
