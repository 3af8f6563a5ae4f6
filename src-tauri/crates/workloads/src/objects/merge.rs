//! Puts an edit on top of what others have changed meanwhile.

use std::collections::HashSet;

use serde_json::{Map, Value};

/// `theirs` with the changes from `base` to `mine`, and the fields that both changed, where `mine` wins.
pub(super) fn merge(base: &Value, mine: &Value, theirs: &Value) -> (Value, Vec<String>) {
    let mut conflicts = Vec::new();
    let merged = field("", [Some(base), Some(mine), Some(theirs)], &mut conflicts);
    (merged.unwrap_or_default(), conflicts)
}

fn field(path: &str, versions: [Option<&Value>; 3], conflicts: &mut Vec<String>) -> Option<Value> {
    let [base, mine, theirs] = versions;
    if mine == base {
        return theirs.cloned();
    }
    if theirs == base || theirs == mine {
        return mine.cloned();
    }
    let empty = Map::new();
    match (base.map_or(Some(&empty), Value::as_object), mine, theirs) {
        (Some(base), Some(Value::Object(mine)), Some(Value::Object(theirs))) => {
            let place = |key: &str| if path.is_empty() { key.into() } else { format!("{path}.{key}") };
            return Some(entries([base, mine, theirs], place, conflicts).into());
        }
        _ => {
            // Order counts in `env` and `initContainers`, so an edit that moves entries is not merged.
            if let [Some(base), Some(mine), Some(theirs)] = versions.map(by_name)
                && mine
                    .keys()
                    .take_while(|it| base.contains_key(*it))
                    .eq(base.keys().filter(|it| mine.contains_key(*it)))
            {
                let merged = entries([&base, &mine, &theirs], |name| format!("{path}[{name}]"), conflicts);
                return Some(merged.into_values().collect());
            }
        }
    }
    conflicts.push(path.into());
    mine.cloned()
}

fn entries(
    versions: [&Map<String, Value>; 3],
    place: impl Fn(&str) -> String,
    conflicts: &mut Vec<String>,
) -> Map<String, Value> {
    let [_, mine, theirs] = versions;
    let mut seen = HashSet::new();
    let keys = theirs.keys().chain(mine.keys()).filter(|key| seen.insert(*key));
    keys.filter_map(|key| Some((key.clone(), field(&place(key), versions.map(|it| it.get(key)), conflicts)?)))
        .collect()
}

/// A list whose entries each have a name of their own, as containers do.
fn by_name(list: Option<&Value>) -> Option<Map<String, Value>> {
    let list = list?.as_array()?;
    let named = list.iter().map(|entry| Some((entry["name"].as_str()?.to_owned(), entry.clone())));
    named.collect::<Option<Map<_, _>>>().filter(|named| named.len() == list.len())
}
