use std::path::Path;

use keelyard_ipc::Request;
use serde_json::json;

#[test]
fn the_committed_typescript_matches_the_commands() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../ui/src/ipc/generated.ts");
    let generated = keelyard_ipc::typescript();
    if std::env::var_os("UPDATE_IPC").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    let committed = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(committed == generated, "ui/src/ipc/generated.ts is out of date: run `cargo xtask ipc`");
}

#[test]
fn an_id_from_the_window_cannot_be_a_path() {
    let request =
        |id: &str| serde_json::from_value::<Request>(json!({"command": "cluster_get", "args": {"id": id}}));
    assert!(request("0123456789abcdef0123456789abcdef").is_ok());
    assert!(request("../../../../../../../etc/passwd1").is_err());
}
