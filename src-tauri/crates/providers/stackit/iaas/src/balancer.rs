//! The load balancer in front of the Kubernetes API. Its targets are addresses and it needs at least
//! one, so it comes with the first control-plane machine, follows each change, and goes with the last.
//! Its public IP is a foundation, and outlives it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use http::Method;
use keelyard_k3s::Slot;
use keelyard_model::{ClusterSpec, Error, Result, Role};
use keelyard_operations::StepContext;
use keelyard_provider_kit::wait::{Look, poll};
use keelyard_stackit_api::Refusal;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::estate::Estate;
use crate::labels;
use crate::objects::{Kind, Object};
use crate::project::{INTERVAL, Project, failure};
use crate::settings::{self, ApiAccess};

pub const PLAN: &str = "p10";
const PORT: u16 = 6443;
const POOL: &str = "api";
const READY_LIMIT: Duration = Duration::from_secs(45 * 60);
const BUSY_LIMIT: Duration = Duration::from_secs(10 * 60);
/// An update replaces the whole balancer, so these are sent back as they are.
const KEPT: [&str; 8] = [
    "name",
    "version",
    "planId",
    "labels",
    "networks",
    "externalAddress",
    "options",
    "disableTargetSecurityGroupAssignment",
];

/// Held from reading the machines to writing the targets, or a slower step would undo a faster one's.
#[derive(Default)]
struct Turn(Mutex<()>);

struct Wanted {
    /// Names by address.
    targets: BTreeMap<String, String>,
    /// Empty is anywhere.
    sources: BTreeSet<String>,
}

impl Wanted {
    /// `None` where there is to be no balancer.
    fn of(estate: &Estate, spec: &ClusterSpec) -> Result<Option<Self>> {
        let servers = estate.machines.iter().filter(|(slot, _)| slot.role == Role::ControlPlane);
        let targets: BTreeMap<_, _> = servers
            .filter_map(|(slot, server)| Some((server.private_address()?.into(), slot.name.clone())))
            .collect();
        if targets.is_empty() || settings::api_access(spec)? != ApiAccess::Balancer {
            return Ok(None);
        }
        let mut sources = BTreeSet::new();
        if let Some(ranges) = settings::allowed_ranges(spec)? {
            // Workers join through it, from their own public address or from that of the network's router.
            let own = estate.machines.iter().filter_map(|(_, server)| server.public_address());
            let router = estate.network.as_ref().and_then(|network| network.word("/ipv4/publicIp"));
            sources.extend(own.chain(router).map(|address| format!("{address}/32")));
            sources.extend(ranges.iter().map(ToString::to_string));
        }
        Ok(Some(Self { targets, sources }))
    }

    /// Each completes "The balancer …".
    fn lacks(&self, found: &Object) -> Vec<&'static str> {
        let listens =
            found.items("/listeners").iter().any(|it| it["port"] == PORT && it["targetPool"] == POOL);
        let pool =
            found.items("/targetPools").iter().find(|it| it["name"] == POOL && it["targetPort"] == PORT);
        let targets = pool.and_then(|pool| pool["targets"].as_array()).into_iter().flatten();
        let targets: BTreeSet<_> = targets.filter_map(|target| target["ip"].as_str()).collect();
        let sources: BTreeSet<_> = found.words("/options/accessControl/allowedSourceRanges").collect();
        let checks = [
            (listens, "does not listen on port 6443"),
            (
                targets.into_iter().eq(self.targets.keys()),
                "does not lead to exactly the control-plane machines",
            ),
            (sources.into_iter().eq(&self.sources), "admits other addresses than the spec"),
        ];
        checks.into_iter().filter(|(holds, _)| !holds).map(|(_, lack)| lack).collect()
    }

    fn written_into(&self, mut body: Value) -> Value {
        // kubectl's watches and logs are quiet for longer than the default of five minutes.
        let tcp = json!({"idleTimeout": "3600s"});
        body["listeners"] = json!([{"displayName": POOL, "port": PORT, "protocol": "PROTOCOL_TCP", "targetPool": POOL, "tcp": tcp}]);
        let targets: Value =
            self.targets.iter().map(|(ip, name)| json!({"displayName": name, "ip": ip})).collect();
        body["targetPools"] = json!([{"name": POOL, "targetPort": PORT, "targets": targets}]);
        if !body["options"].is_object() {
            body["options"] = json!({});
        }
        body["options"]["accessControl"] = json!({"allowedSourceRanges": self.sources});
        body
    }
}

/// How it differs from the spec, a sentence each.
pub fn complaints(estate: &Estate, spec: &ClusterSpec) -> Vec<String> {
    let has_address = estate.foundation(Kind::PublicIp).is_some();
    let Some(wanted) = Wanted::of(estate, spec).ok().flatten().filter(|_| has_address) else {
        return Vec::new();
    };
    match estate.foundation(Kind::Balancer) {
        Some(found) => wanted.lacks(found).iter().map(|lack| format!("The {found} {lack}.")).collect(),
        None => vec!["The load balancer is missing.".into()],
    }
}

/// Whether it has to know of the machine.
pub fn concerns(spec: &ClusterSpec, slot: Option<&Slot>) -> bool {
    settings::api_access(spec) == Ok(ApiAccess::Balancer)
        && (slot.is_none_or(|slot| slot.role == Role::ControlPlane)
            || settings::allowed_ranges(spec) != Ok(None))
}

/// Finds it or makes it, makes it match the machines, and waits until it is ready.
pub async fn acquire(project: &Project, context: &dyn StepContext) -> Result<()> {
    let (subject, turn) = (context.subject(), context.memory().get::<Turn>());
    let _alone = turn.0.lock().await;
    let estate = Estate::read(project, subject).await?;
    let Some(wanted) = Wanted::of(&estate, &subject.spec)? else { return Ok(()) };
    if let Some(found) = estate.foundation(Kind::Balancer) {
        update(project, found, &wanted).await?;
        let action = "Mend that, or delete it in the STACKIT Portal and apply again. Its address stays.";
        return await_ready(project, found).await?.map_or(Ok(()), |said| Err(failure(found, &said, action)));
    }
    let (address, network) =
        estate.foundation(Kind::PublicIp).zip(estate.network.as_ref()).ok_or_else(|| {
            Error::conflict("The cluster's network or the API's public IP is gone.", "Apply the spec again.")
        })?;
    let body = json!({
        "name": labels::stem(subject) + "-api",
        "labels": labels::of(subject, &[(labels::ROLE, labels::API)]),
        "planId": PLAN,
        "externalAddress": address.text("/ip"),
        "networks": [{"networkId": network.id(), "role": "ROLE_LISTENERS_AND_TARGETS"}],
    });
    let made = project.create(Kind::Balancer, &wanted.written_into(body)).await?;
    let Some(said) = await_ready(project, &made).await? else { return Ok(()) };
    project.delete(&made).await?;
    Err(failure(&made, &said, "Retry, so that it is made anew."))
}

/// After a machine has gone. It makes nothing.
pub async fn let_go(project: &Project, context: &dyn StepContext) -> Result<()> {
    let (subject, turn) = (context.subject(), context.memory().get::<Turn>());
    let _alone = turn.0.lock().await;
    let estate = Estate::read(project, subject).await?;
    let Some(found) = estate.foundation(Kind::Balancer) else { return Ok(()) };
    match Wanted::of(&estate, &subject.spec)? {
        Some(wanted) => update(project, found, &wanted).await,
        None => project.delete(found).await,
    }
}

async fn update(project: &Project, balancer: &Object, wanted: &Wanted) -> Result<()> {
    poll(BUSY_LIMIT, INTERVAL, || async {
        let now = project.afresh(balancer).await?;
        let is_due = |now: &Object| now.status() != "STATUS_TERMINATING" && !wanted.lacks(now).is_empty();
        let Some(now) = now.filter(is_due) else { return Ok(Look::Done(())) };
        let kept =
            KEPT.into_iter().map(|key| (key, now.json[key].clone())).filter(|(_, value)| !value.is_null());
        match project.call("update", &now, (Method::PUT, ""), &wanted.written_into(kept.collect())).await {
            Err(Refusal { status: Some(409), error }) => Ok(Look::NotYet(error.message)),
            outcome => Ok(outcome.map(|_| Look::Done(()))?),
        }
    })
    .await
}

/// Why it will not be ready, if it will not. A target that is not up yet is no fault of its own.
async fn await_ready(project: &Project, balancer: &Object) -> Result<Option<String>> {
    poll(READY_LIMIT, INTERVAL, || async {
        let Some(now) = project.afresh(balancer).await? else {
            return Ok(Look::Done(Some("it has vanished".into())));
        };
        let errors = now.items("/errors");
        let awaits_targets =
            !errors.is_empty() && errors.iter().all(|it| it["type"] == "TYPE_TARGET_NOT_ACTIVE");
        let said = errors.iter().flat_map(|it| [&it["description"], &it["type"]]).filter_map(Value::as_str);
        Ok(match now.status() {
            "STATUS_READY" => Look::Done(None),
            "STATUS_ERROR" => Look::Done((!awaits_targets).then(|| said.collect::<Vec<_>>().join(" "))),
            _ => Look::NotYet(format!("The {now} is not ready yet.")),
        })
    })
    .await
}
