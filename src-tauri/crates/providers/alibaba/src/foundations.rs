//! The VPC, vSwitch and key pair that Keelyard makes for a cluster, found by their tag.

use keelyard_model::{ClusterId, Resource, Result, Timestamp, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::api::{Api, Call, Product};
use crate::objects::{OWNER_TAG, Tag, made_as};
use crate::reading::{list_at, numbered_pages};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Vpc,
    Vswitch,
    KeyPair,
}

impl Kind {
    /// In the order in which they are made.
    pub const ALL: [Self; 3] = [Self::Vpc, Self::Vswitch, Self::KeyPair];

    pub fn noun(self) -> &'static str {
        match self {
            Self::Vpc => "VPC",
            Self::Vswitch => "vSwitch",
            Self::KeyPair => "key pair",
        }
    }

    /// Its product, and the word of which the names of its calls and fields are made.
    pub fn in_api(self) -> (Product, &'static str) {
        match self {
            Self::Vpc => (Product::Vpc, "Vpc"),
            Self::Vswitch => (Product::Vpc, "VSwitch"),
            Self::KeyPair => (Product::Ecs, "KeyPair"),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Foundation {
    pub kind: Kind,
    /// A key pair's is its name.
    pub id: String,
    pub name: String,
    pub is_pending: bool,
    pub zone: String,
    pub range: String,
    pub created_at: Option<Timestamp>,
}

impl Foundation {
    pub fn resource(&self) -> Resource {
        let (kind, name) = (self.kind.noun().into(), text::one_line(&self.name));
        Resource { kind, id: self.id.clone(), name, billed: false, holds_data: false }
    }
}

impl Api {
    pub async fn foundations(&self, kind: Kind, owner: &ClusterId) -> Result<Vec<Foundation>> {
        let (product, word) = kind.in_api();
        let (action, items_at) =
            (&format!("Describe{word}{}", plural(word)), format!("/{word}{}/{word}", plural(word)));
        let page = |number: String| async move {
            let query = [
                ("RegionId", self.region.as_str()),
                ("Tag.1.Key", OWNER_TAG),
                ("Tag.1.Value", owner.as_str()),
                ("PageNumber", &number),
                ("PageSize", "50"),
            ];
            Ok(self.call(Call::rpc(product, action, &query)).await?)
        };
        let mut found = Vec::new();
        for item in numbered_pages::<Value, _>([&items_at, "/TotalCount"], page).await? {
            let field = |key: &str| item[key].as_str().unwrap_or_default().to_owned();
            let name = field(&format!("{word}Name"));
            // What is found here may be deleted, so the server's filter is not taken on trust.
            if made_as(&list_at::<Tag>(&item, "/Tags/Tag")?).as_ref() == Some(owner) {
                found.push(Foundation {
                    kind,
                    id: if kind == Kind::KeyPair { name.clone() } else { field(&format!("{word}Id")) },
                    name,
                    is_pending: item["Status"] == "Pending",
                    zone: field("ZoneId"),
                    range: field("CidrBlock"),
                    created_at: field("CreationTime").parse().ok(),
                });
            }
        }
        Ok(found)
    }
}

fn plural(word: &str) -> &'static str {
    if word.ends_with("ch") { "es" } else { "s" }
}
