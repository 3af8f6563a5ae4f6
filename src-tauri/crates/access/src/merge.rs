//! Adds a context to a kubeconfig that is the user's, and changes nothing else in it.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use keelyard_model::{Error, ErrorCode, Result, Timestamp, text};
use serde_json::{Value, json};

use crate::MAX_KUBECONFIG_BYTES;
use crate::files::{self, shown};
use crate::yaml::{self, Node};

const LOCK_PATIENCE: Duration = Duration::from_secs(3);
const SECTIONS: [&str; 3] = ["clusters", "users", "contexts"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Merged {
    /// The context's name in the file: another than was asked for, if that was taken.
    pub context: String,
    /// A copy of the file as it was. Missing if there was no file, or nothing had to change.
    pub backup: Option<PathBuf>,
}

/// Merges the result of `Kubeconfig::export_with_plugin` into the file at `path`. Blocks.
pub fn merge_into(path: &Path, kubeconfig: &str) -> Result<Merged> {
    let addition = Addition::new(kubeconfig)?;
    let _lock = Lock::take(path)?;
    let before = match files::read_regular(path, MAX_KUBECONFIG_BYTES) {
        Err(error) if error.code == ErrorCode::NotFound => None,
        read => Some(read?),
    };
    let mut documents = parse(before.as_deref().unwrap_or_default(), &shown(path))?;
    // kubectl reads only the first document.
    let original = documents[0].clone();
    let context = addition.name_in(&original);
    documents[0] = addition.add_to(&original, &context);
    if means_the_same(&documents[0], &original) {
        return Ok(Merged { context, backup: None });
    }
    let after = documents.iter().map(yaml::write).collect::<Vec<_>>().join("---\n");
    parse(after.as_bytes(), &format!("With the context added, {}", shown(path)))?;
    let permissions = fs::metadata(path).ok().map(|found| found.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(Error::io(format!("change {}", shown(path)), &ErrorKind::PermissionDenied.into()));
    }
    let backup = before.map(|content| back_up(path, &content)).transpose()?;
    files::replace(path, after.as_bytes(), permissions)?;
    Ok(Merged { context, backup })
}

/// At least one document, of which the first is a kubeconfig.
fn parse(bytes: &[u8], origin: &str) -> Result<Vec<Node>> {
    let mut documents = yaml::read(&text::decode(bytes, origin)?).map_err(|why| why.explain(origin))?;
    documents.retain(|document| !matches!(document, Node::Null));
    if documents.is_empty() {
        documents.push((&json!({"apiVersion": "v1", "kind": "Config"})).into());
    }
    let first = &documents[0];
    let is_kubeconfig = matches!(first, Node::Map(_))
        && matches!(first.get("kind").text(), "" | "Config")
        && SECTIONS.iter().all(|section| matches!(first.get(section), Node::Null | Node::List(_)));
    if !is_kubeconfig {
        return Err(Error::invalid(
            format!("{origin} is not a kubeconfig, so it was left as it is."),
            "Mend it or move it away, then try again.",
        ));
    }
    Ok(documents)
}

struct Addition {
    name: String,
    cluster: Node,
    user: Node,
    context: Node,
}

impl Addition {
    fn new(kubeconfig: &str) -> Result<Self> {
        let document = parse(kubeconfig.as_bytes(), "The text to merge")?.swap_remove(0);
        match SECTIONS.map(|section| document.get(section)).each_ref().map(Node::items) {
            [[cluster], [user], [context]] => Ok(Self {
                name: context.get("name").text().into(),
                cluster: cluster.get("cluster"),
                user: user.get("user"),
                context: context.get("context"),
            }),
            _ => Err(Error::internal("only a kubeconfig with one context can be merged")),
        }
    }

    /// The name under which it was merged before, or else one that nothing has or refers to.
    fn name_in(&self, config: &Node) -> String {
        let [clusters, users, contexts] = SECTIONS.map(|section| bodies(config, section));
        let candidate = |number: usize| match number {
            0 => self.name.clone(),
            1 => format!("{}-keelyard", self.name),
            _ => format!("{}-keelyard-{number}", self.name),
        };
        let is_ours = |name: &String| {
            let same_server =
                |cluster: &Node| cluster.get("server").text() == self.cluster.get("server").text();
            let links_both =
                |context: &Node| ["cluster", "user"].iter().all(|key| context.get(key).text() == name);
            let unchanged = clusters.get(name).is_some_and(|cluster| means_the_same(cluster, &self.cluster));
            users.get(name).is_some_and(|user| self.is_same_user(user))
                && (unchanged || !self.user.get("exec").pairs().is_empty())
                && contexts.get(name).map_or_else(|| clusters.get(name).is_none_or(same_server), links_both)
        };
        let mut taken: HashSet<_> =
            clusters.keys().chain(users.keys()).chain(contexts.keys()).cloned().collect();
        for context in contexts.values() {
            taken.extend(["cluster", "user"].map(|key| context.get(key).text().to_owned()));
        }
        let candidates = || (0..=taken.len()).map(candidate);
        candidates()
            .find(is_ours)
            .or_else(|| candidates().find(|name| !taken.contains(name)))
            .unwrap_or_default()
    }

    /// The first two arguments, `credential` and an id, say which cluster a user stands for. The rest
    /// changes when the program, the data folder or the server moves.
    fn is_same_user(&self, user: &Node) -> bool {
        let call = |user: &Node| {
            user.get("exec").get("args").items().iter().take(2).map(Node::to_json).collect::<Vec<_>>()
        };
        let adds_nothing = user.pairs().iter().all(|(key, _)| &**key == "exec" || key.starts_with("as"));
        adds_nothing
            && call(user) == call(&self.user)
            && (!call(user).is_empty() || means_the_same(user, &self.user))
    }

    fn add_to(&self, config: &Node, name: &str) -> Node {
        let name_node = || Node::Quoted(name.into());
        // A context that is there already keeps the namespace that the user has switched to.
        let context = bodies(config, "contexts").remove(name).unwrap_or_else(|| self.context.clone());
        let context = context.with("cluster", name_node()).with("user", name_node());
        let mut config = config.clone();
        for (section, body) in SECTIONS.into_iter().zip([self.cluster.clone(), self.user.clone(), context]) {
            let mut items = config.get(section).items().to_vec();
            match items.iter_mut().find(|item| item.get("name").text() == name) {
                Some(item) => *item = item.with(singular(section), body),
                None => items.push(Node::Null.with("name", name_node()).with(singular(section), body)),
            }
            config = config.with(section, Node::List(items.into()));
        }
        if config.get("current-context").text().is_empty() {
            config = config.with("current-context", name_node());
        }
        config
    }
}

/// kubectl spells out some fields that are unset whenever it rewrites the file.
fn means_the_same(one: &Node, other: &Node) -> bool {
    fn without_unset(value: Value) -> Value {
        let is_set = |(_, value): &(String, Value)| !matches!(value, Value::Null | Value::Bool(false));
        match value {
            Value::Array(items) => items.into_iter().map(without_unset).collect(),
            Value::Object(pairs) => {
                pairs.into_iter().filter(is_set).map(|(key, value)| (key, without_unset(value))).collect()
            }
            scalar => scalar,
        }
    }
    without_unset(one.to_json()) == without_unset(other.to_json())
}

fn singular(section: &str) -> &str {
    section.trim_end_matches('s')
}

fn bodies(config: &Node, section: &str) -> HashMap<String, Node> {
    let named = |item: &Node| (item.get("name").text().to_owned(), item.get(singular(section)));
    config.get(section).items().iter().map(named).collect()
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn back_up(path: &Path, content: &[u8]) -> Result<PathBuf> {
    let stem = format!(".keelyard-backup-{}", Timestamp::now().strftime("%Y%m%d-%H%M%S"));
    let mut backup = beside(path, &stem);
    let mut number = 1;
    while backup.symlink_metadata().is_ok() {
        number += 1;
        backup = beside(path, &format!("{stem}-{number}"));
    }
    files::write_private(&backup, content)?;
    Ok(backup)
}

/// kubectl's lock: a file that exists while someone writes.
struct Lock(PathBuf);

impl Lock {
    fn take(config: &Path) -> Result<Self> {
        let path = beside(config, ".lock");
        let started = Instant::now();
        loop {
            match files::create_parent(&path).and_then(|_| File::create_new(&path)) {
                Ok(_) => return Ok(Self(path)),
                Err(cause) if cause.kind() != ErrorKind::AlreadyExists => {
                    return Err(Error::io(format!("lock {}", shown(config)), &cause));
                }
                Err(_) if started.elapsed() < LOCK_PATIENCE => std::thread::sleep(Duration::from_millis(20)),
                Err(_) => {
                    return Err(Error::conflict(
                        format!("Another program has locked {}.", shown(config)),
                        format!("Try again. If no kubectl is running, delete {}.", shown(&path)),
                    ));
                }
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}
