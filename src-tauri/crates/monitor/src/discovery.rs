//! Finds the resource that a user means by `po`, `Deployment` or `widgets.example.com`, as kubectl does.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::{StreamExt, stream};
use keelyard_access::Connection;
use keelyard_model::{ClusterId, Error, ErrorCode, Kind, Kinds, ObjectRef, Result, text};
use serde::Deserialize;

use crate::object::{Identity, nullable};
use crate::read::{self, JSON, escape};
use crate::view::awaits_sign_in;

/// Servers before 1.27 know neither aggregated form, and answer with only the groups' names.
const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,\
                          application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,\
                          application/json";
const PARALLEL_GROUPS: usize = 8;
const GROUP_DEADLINE: Duration = Duration::from_secs(8);
const MAX_KIND_LENGTH: usize = 400;

#[derive(Clone)]
pub struct Resource {
    /// Such as `/api/v1` or `/apis/apps/v1`.
    pub base_path: String,
    /// Such as `v1` or `apps/v1`.
    pub api_version: String,
    pub plural: String,
    pub namespaced: bool,
    pub listable: bool,
    pub watchable: bool,
}

/// One version of one group.
struct Api {
    group: String,
    version: String,
    /// `None` if it is broken, as when an aggregated API server is down.
    entries: Option<Vec<Entry>>,
}

/// A resource in either discovery format.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    #[serde(alias = "resource")]
    name: String,
    #[serde(alias = "singularResource")]
    singular_name: String,
    #[serde(deserialize_with = "nullable")]
    short_names: Vec<String>,
    #[serde(deserialize_with = "nullable")]
    verbs: Vec<String>,
    kind: String,
    response_kind: Option<ResponseKind>,
    namespaced: bool,
    scope: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ResponseKind {
    kind: String,
}

/// The answer from `/api` or `/apis`: `items` if aggregated, else `versions` or `groups`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Index {
    #[serde(deserialize_with = "nullable")]
    items: Vec<Group>,
    #[serde(deserialize_with = "nullable")]
    groups: Vec<Group>,
    versions: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Group {
    metadata: Identity,
    name: String,
    #[serde(deserialize_with = "nullable")]
    versions: Vec<Version>,
    preferred_version: Version,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Version {
    version: String,
    #[serde(deserialize_with = "nullable")]
    resources: Vec<Entry>,
    freshness: String,
}

/// Every kind that can be listed, by name, and the APIs that were skipped.
pub async fn kinds(connection: &Connection) -> Result<Kinds> {
    let (mut apis, groups) = tokio::try_join!(discover(connection, "/api"), discover(connection, "/apis"))?;
    apis.extend(groups);
    let mut kinds = BTreeMap::new();
    for api in &apis {
        let is_listed = |entry: &&Entry| !entry.name.contains('/') && entry.allows("list");
        for entry in api.entries.iter().flatten().filter(is_listed) {
            let name = text::one_line(format!("{}.{}", entry.name, api.group).trim_end_matches('.'));
            kinds.entry(name.clone()).or_insert_with(|| Kind {
                name,
                kind: text::one_line(entry.kind()),
                api_version: text::one_line(&api.name()),
                namespaced: entry.is_namespaced(),
                short_names: entry.short_names.iter().map(|short| text::one_line(short)).collect(),
            });
        }
    }
    Ok(Kinds { kinds: kinds.into_values().collect(), broken: broken(&apis) })
}

/// The object that `kubectl get KIND NAME` would mean. It need not exist.
pub async fn object_named(
    connection: &Connection,
    cluster: &ClusterId,
    kind: &str,
    namespace: Option<&str>,
    name: &str,
) -> Result<ObjectRef> {
    let Resource { api_version, plural, namespaced, .. } = resolve(connection, kind).await?;
    let namespace = namespaced.then(|| namespace.unwrap_or(connection.namespace()).trim().to_owned());
    namespace.as_deref().map(crate::namespace::segment).transpose()?;
    Ok(ObjectRef { cluster: cluster.clone(), api_version, plural, namespace, name: name.into(), uid: None })
}

pub async fn resolve(connection: &Connection, kind: &str) -> Result<Resource> {
    let kind = kind.trim();
    let plain = |c: char| c.is_ascii_alphanumeric() || c == '.' || c == '-';
    if kind.is_empty() || kind.len() > MAX_KIND_LENGTH || !kind.chars().all(plain) {
        let start: String = kind.chars().take(80).collect();
        return Err(Error::invalid(
            format!("\"{}\" is not the name of one kind of resource.", text::one_line(&start)),
            "Name one kind, as in pods, deploy or widgets.example.com.",
        ));
    }
    let wanted = kind.to_ascii_lowercase();
    let (name, place) = wanted.split_once('.').unwrap_or((&wanted, ""));

    // The core group wins every tie, so the usual kinds need no more than this.
    let mut apis = discover(connection, "/api").await?;
    if let Some(resource) = find(&apis, |api| api.is_at(place), |entry| entry.is_named(name)) {
        return Ok(resource);
    }
    apis.extend(discover(connection, "/apis").await?);
    let is_called = |entry: &Entry| entry.is_named(name) || entry.is_shortened(name);
    find(&apis, |api| api.is_at(place), |entry| entry.is_named(name))
        .or_else(|| find(&apis, |api| api.is_at(place), |entry| entry.is_shortened(name)))
        .or_else(|| find(&apis, |api| api.group.starts_with(place), is_called))
        .ok_or_else(|| unknown(kind, &apis))
}

/// The first match; servers list groups and versions in order of preference.
fn find(apis: &[Api], in_api: impl Fn(&Api) -> bool, matches: impl Fn(&Entry) -> bool) -> Option<Resource> {
    apis.iter().filter(|api| in_api(api)).find_map(|api| {
        let entry = api.entries.iter().flatten().find(|entry| !entry.name.contains('/') && matches(entry))?;
        Some(Resource {
            base_path: api.path(),
            api_version: api.name(),
            plural: entry.name.clone(),
            namespaced: entry.is_namespaced(),
            listable: entry.allows("list"),
            watchable: entry.allows("watch"),
        })
    })
}

fn broken(apis: &[Api]) -> Vec<String> {
    apis.iter().filter(|api| api.entries.is_none()).map(|api| text::one_line(&api.name())).collect()
}

fn unknown(kind: &str, apis: &[Api]) -> Error {
    let broken = broken(apis);
    let mut message = format!("The cluster has no kind of resource called \"{kind}\".");
    if !broken.is_empty() {
        message += &format!(" These APIs did not answer, and may have it: {}.", broken.join(", "));
    }
    Error::new(ErrorCode::NotFound, message, "Check the spelling; `kubectl api-resources` lists the kinds.")
}

async fn discover(connection: &Connection, root: &str) -> Result<Vec<Api>> {
    let index: Index = match read::get(connection, root, AGGREGATED).await {
        Ok(Index { items, .. }) if !items.is_empty() => {
            return Ok(items.into_iter().flat_map(aggregated).collect());
        }
        Ok(index) if !index.groups.is_empty() || !index.versions.is_empty() => index,
        Err(error) if !matches!(error.code, ErrorCode::Unavailable | ErrorCode::Invalid) => {
            return Err(error);
        }
        _ => read::get(connection, root, JSON).await?,
    };
    let mut names: Vec<_> = index.versions.into_iter().map(|version| (String::new(), version)).collect();
    for mut group in index.groups {
        group.versions.sort_by_key(|version| version.version != group.preferred_version.version);
        names.extend(group.versions.into_iter().map(|version| (group.name.clone(), version.version)));
    }
    let reads = stream::iter(names).map(|(group, version)| read_api(connection, group, version));
    reads.buffered(PARALLEL_GROUPS).collect::<Vec<_>>().await.into_iter().collect()
}

fn aggregated(group: Group) -> impl Iterator<Item = Api> {
    group.versions.into_iter().map(move |version| Api {
        group: group.metadata.name.clone(),
        version: version.version,
        entries: (version.freshness != "Stale").then_some(version.resources),
    })
}

async fn read_api(connection: &Connection, group: String, version: String) -> Result<Api> {
    let mut api = Api { group, version, entries: None };
    match read::within(GROUP_DEADLINE, read::get::<Version>(connection, &api.path(), JSON)).await {
        Ok(listed) => api.entries = Some(listed.resources),
        Err(error) if api.group.is_empty() || awaits_sign_in(&error) => return Err(error),
        Err(error) => tracing::debug!(api = api.path(), cause = error.message, "skipped a broken API"),
    }
    Ok(api)
}

impl Api {
    fn name(&self) -> String {
        if self.group.is_empty() { self.version.clone() } else { format!("{}/{}", self.group, self.version) }
    }

    fn path(&self) -> String {
        match self.group.as_str() {
            "" => format!("/api/{}", escape(&self.version)),
            group => format!("/apis/{}/{}", escape(group), escape(&self.version)),
        }
    }

    /// `place` is what follows the name: nothing, `GROUP` or `VERSION.GROUP`.
    fn is_at(&self, place: &str) -> bool {
        place.is_empty() || place == self.group || place.split_once('.') == Some((&self.version, &self.group))
    }
}

impl Entry {
    fn kind(&self) -> &String {
        self.response_kind.as_ref().map_or(&self.kind, |response| &response.kind)
    }

    fn is_namespaced(&self) -> bool {
        self.namespaced || self.scope == "Namespaced"
    }

    fn allows(&self, verb: &str) -> bool {
        self.verbs.iter().any(|allowed| allowed == verb)
    }

    fn is_named(&self, name: &str) -> bool {
        !name.is_empty()
            && [&self.name, &self.singular_name, self.kind()].iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    fn is_shortened(&self, name: &str) -> bool {
        self.short_names.iter().any(|short| short == name)
    }
}
