//! A change to a cluster's document. SKE takes only whole documents, so edits are planned, and then made to
//! the document as it is when the step runs. All else in it goes back untouched.

use keelyard_model::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::cluster::NodePool;
use crate::version::Version;

type Body = Map<String, Value>;

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "edit", rename_all = "kebab-case")]
pub enum Edit {
    /// Does nothing if SKE has meanwhile gone as far by itself.
    Upgrade {
        to: String,
    },
    AddPool {
        pool: Value,
    },
    RemovePool {
        name: String,
    },
    /// Of a pool, or else of the cluster. Null stands for a missing value.
    Set {
        pool: Option<String>,
        path: Vec<String>,
        from: Value,
        to: Value,
    },
}

impl Edit {
    /// Fails if someone has changed the same thing since the plan was agreed to.
    pub fn make(&self, body: &mut Body) -> Result<()> {
        match self {
            Self::Upgrade { to } => {
                let path = ["kubernetes".to_owned(), "version".to_owned()];
                if get(body, &path).as_str().and_then(Version::parse) < Version::parse(to) {
                    set(body, &path, to.as_str().into());
                }
            }
            Self::AddPool { pool } => {
                let pools = pools(body)?;
                match pools.iter().find(|other| other["name"] == pool["name"]) {
                    Some(other) if is_alike(other, pool) => {}
                    Some(_) => return Err(outdated()),
                    None => pools.push(pool.clone()),
                }
            }
            Self::RemovePool { name } => pools(body)?.retain(|pool| pool["name"] != **name),
            Self::Set { pool, path, from, to } => {
                let owner = owner(body, pool.as_deref())?;
                match get(owner, path) {
                    now if has(now, to) => {}
                    now if has(now, from) => set(owner, path, to.clone()),
                    _ => return Err(outdated()),
                }
            }
        }
        Ok(())
    }

    /// Leaves what someone else has changed since. The other edits are in steps that are never undone.
    pub fn take_back(&self, body: &mut Body) {
        match self {
            Self::AddPool { pool } => {
                if let Ok(pools) = pools(body) {
                    pools.retain(|other| other["name"] != pool["name"] || !is_alike(other, pool));
                }
            }
            Self::Set { pool, path, from, to } => {
                if let Some(owner) = owner(body, pool.as_deref()).ok().filter(|it| has(get(it, path), to)) {
                    set(owner, path, from.clone());
                }
            }
            Self::Upgrade { .. } | Self::RemovePool { .. } => {}
        }
    }
}

/// `NotFound` makes the next apply plan afresh.
pub fn outdated() -> Error {
    let message = "The cluster is no longer as it was when this was planned.";
    Error::new(ErrorCode::NotFound, message, "Apply the spec again, for a new plan.")
}

/// SKE fills in defaults, so a pool does not come back as it was sent.
fn is_alike(one: &Value, other: &Value) -> bool {
    let gist = |pool| (NodePool(pool).machine_type(), NodePool(pool).size(), NodePool(pool).zones());
    gist(one) == gist(other)
}

/// SKE may leave out what is zero or empty.
fn has(now: &Value, value: &Value) -> bool {
    let is_blank = |value: &Value| match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        plain => plain.is_null() || *plain == 0,
    };
    now == value || is_blank(now) && is_blank(value)
}

fn pools(body: &mut Body) -> Result<&mut Vec<Value>> {
    body.get_mut("nodepools").and_then(Value::as_array_mut).ok_or_else(outdated)
}

fn owner<'a>(body: &'a mut Body, pool: Option<&str>) -> Result<&'a mut Body> {
    let Some(name) = pool else { return Ok(body) };
    pools(body)?
        .iter_mut()
        .find(|pool| pool["name"] == name)
        .and_then(Value::as_object_mut)
        .ok_or_else(outdated)
}

pub fn get<'a>(owner: &'a Body, path: &[String]) -> &'a Value {
    let first = path.first().and_then(|key| owner.get(key)).unwrap_or(&Value::Null);
    path.iter().skip(1).fold(first, |value, key| &value[key])
}

fn set(owner: &mut Body, path: &[String], value: Value) {
    match path {
        [] => {}
        [key] if value.is_null() => drop(owner.shift_remove(key)),
        [key] => drop(owner.insert(key.clone(), value)),
        [key, rest @ ..] => {
            let mut inner = owner.get(key).and_then(Value::as_object).cloned().unwrap_or_default();
            set(&mut inner, rest, value);
            owner.insert(key.clone(), inner.into());
        }
    }
}
