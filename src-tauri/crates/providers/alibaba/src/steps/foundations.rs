//! Makes and removes the cluster's own VPC, vSwitch and key pair.

use std::time::Duration;

use aws_lc_rs::digest::{SHA256, digest};
use keelyard_model::{Error, Result};
use keelyard_provider_kit::labels::stem;
use keelyard_provider_kit::retry::{Failure, Retries};
use keelyard_provider_kit::wait::{Look, poll};
use serde_json::{Value, json};

use super::ordering::only;
use super::{Work, login_key, out_of_date};
use crate::api::{Call, Refusal};
use crate::foundations::{Foundation, Kind};
use crate::objects::OWNER_TAG;

const VPC_RANGE: &str = "192.168.0.0/16";
const VSWITCH_RANGE: &str = "192.168.0.0/19";
/// What a deleted cluster had in its network takes some minutes to let go of it.
const PATIENCE: Duration = Duration::from_secs(10 * 60);
const INTERVAL: Duration = Duration::from_secs(10);

impl Work<'_> {
    pub(super) async fn make(&self, kind: Kind) -> Result<()> {
        let (what, zone) = (kind.noun(), self.subject().spec.location.as_deref().unwrap_or_default());
        let look = || self.api.foundations(kind, &self.subject().id);
        let mut found = only(what, self.sight(what, look).await?)?;
        // A creation that failed may be tried again in another zone.
        if found.take_if(|found| kind == Kind::Vswitch && found.zone != zone).is_some() {
            self.discard_failed(self.clusters().await?).await?;
            self.remove(kind).await?;
        }
        if found.is_none() {
            let (vpc, key) = match kind {
                Kind::Vpc => (String::new(), ""),
                Kind::Vswitch => (self.foundation(Kind::Vpc).await?.id, ""),
                Kind::KeyPair => (String::new(), login_key::public().await?),
            };
            self.note(|record| record.has_key_pair |= kind == Kind::KeyPair).await?;
            let (vpc, name) = (&vpc, &self.stem());
            let send = |token: String| async move {
                let token = if kind == Kind::Vswitch { token_in_zone(&token, zone) } else { token };
                let (action, own) = match kind {
                    Kind::Vpc => ("CreateVpc", vec![("CidrBlock", VPC_RANGE), ("ClientToken", &token)]),
                    Kind::Vswitch => (
                        "CreateVSwitch",
                        vec![
                            ("CidrBlock", VSWITCH_RANGE),
                            ("ClientToken", &token),
                            ("VpcId", vpc),
                            ("ZoneId", zone),
                        ],
                    ),
                    Kind::KeyPair => ("ImportKeyPair", vec![("PublicKeyBody", key)]),
                };
                self.send_create(kind, action, name, &own).await
            };
            found = Some(self.order(what, look, send).await?.0);
        }
        if found.is_some_and(|found| !found.is_pending) {
            return Ok(());
        }
        poll(PATIENCE, INTERVAL, || async {
            let is_pending = self.foundation(kind).await?.is_pending;
            Ok(if is_pending {
                Look::NotYet(format!("The {what} is still pending."))
            } else {
                Look::Done(())
            })
        })
        .await
    }

    pub(super) async fn foundation(&self, kind: Kind) -> Result<Foundation> {
        only(kind.noun(), self.api.foundations(kind, &self.subject().id).await?)?
            .ok_or_else(|| out_of_date(&format!("The cluster's {} has gone", kind.noun())))
    }

    pub(super) async fn remove(&self, kind: Kind) -> Result<()> {
        let (what, (product, word)) = (kind.noun(), kind.in_api());
        let look = || self.api.foundations(kind, &self.subject().id);
        self.sight(what, look).await?;
        poll(PATIENCE, INTERVAL, || async {
            for found in look().await? {
                let (action, key, value) = match kind {
                    Kind::KeyPair => {
                        ("DeleteKeyPairs".into(), "KeyPairNames".into(), json!([found.id]).to_string())
                    }
                    _ => (format!("Delete{word}"), format!("{word}Id"), found.id.clone()),
                };
                let query = [("RegionId", self.api.region.as_str()), (&key, &value)];
                match self.api.find(Call::rpc(product, &action, &query)).await {
                    Err(refusal) if refusal.is_busy() => {
                        return Ok(Look::NotYet(format!(
                            "The {what} {} is still in use. {}",
                            found.id, refusal.error.message
                        )));
                    }
                    reply => drop(reply.map_err(Error::from)?),
                }
            }
            Ok(if look().await?.is_empty() {
                Look::Done(())
            } else {
                Look::NotYet(format!("The {what} is still listed."))
            })
        })
        .await?;
        self.close_order(what).await
    }

    /// It starts with a letter, as a key pair's name must, and a part of the id keeps it from being taken.
    fn stem(&self) -> String {
        format!("keelyard-{}", stem(self.subject()))
    }

    async fn send_create(
        &self,
        kind: Kind,
        action: &str,
        name: &str,
        own: &[(&str, &str)],
    ) -> Result<Value, Refusal> {
        let (product, word) = kind.in_api();
        let name_key = format!("{word}Name");
        let common = [
            ("RegionId", self.api.region.as_str()),
            (&name_key, name),
            ("Tag.1.Key", OWNER_TAG),
            ("Tag.1.Value", self.subject().id.as_str()),
        ];
        let (query, mut retries) = ([own, &common].concat(), Retries::default());
        loop {
            match self.api.call(Call::rpc(product, action, &query)).await {
                Err(refusal) if refusal.is_busy() => {
                    if !retries.allow(Failure::TurnedAway).await {
                        return Err(refusal);
                    }
                }
                reply => return reply,
            }
        }
    }
}

/// A token stands for one request, and the zone may be edited while the order is open.
fn token_in_zone(token: &str, zone: &str) -> String {
    hex::encode(&digest(&SHA256, format!("{token}/{zone}").as_bytes()).as_ref()[..16])
}
