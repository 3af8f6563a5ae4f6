//! What a simulator tells of its contents.

use std::collections::BTreeMap;

use serde_json::Value;

/// Something that exists in an account, whether or not lists show it yet.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource<Id = String> {
    /// In the vendor's words, such as `server` or `VirtualMachine`.
    pub kind: &'static str,
    pub id: Id,
    pub name: String,
    pub labels: BTreeMap<String, String>,
    pub billed: bool,
    /// As the API shows it.
    pub json: Value,
}
