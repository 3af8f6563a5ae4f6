//! Commands with what they printed, to be compared with a snapshot.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::user::User;

/// Their keys are data, or the provider's own business.
const OPEN_MAPS: [&str; 5] = ["labels", "annotations", "facts", "settings", "input"];

pub struct Transcript {
    pub user: User,
    text: String,
    /// Each shape, with the first command that gave it.
    shapes: BTreeMap<String, String>,
    /// What differs from run to run, and the word that stands for it.
    aliases: Vec<(String, &'static str)>,
}

impl Transcript {
    pub fn of(user: User) -> Self {
        let home = user.computer.home.path().display().to_string();
        let program = user.program.canonicalize().unwrap().display().to_string();
        let aliases = vec![(home, "HOME"), (program, "KEELYARD")];
        Self { user, text: String::new(), shapes: BTreeMap::new(), aliases }
    }

    /// A later one is replaced first, so it may hold an earlier one.
    pub fn alias(&mut self, text: impl ToString, word: &'static str) {
        self.aliases.insert(0, (text.to_string(), word));
    }

    pub fn add(&mut self, line: &str, result: &str) {
        self.text += &format!("$ keelyard {line}\n{}\n\n", result.trim_end());
    }

    /// The whole JSON, with an array's items on a line each.
    #[track_caller]
    pub fn value(&mut self, line: &str) {
        let value = self.user.json(line);
        self.add_value(line, &value);
    }

    pub fn add_value(&mut self, line: &str, value: &Value) {
        let text = match value.as_array() {
            Some(items) => format!("[\n{}]", String::from_iter(items.iter().map(|it| format!("  {it}\n")))),
            None => format!("{value:#}"),
        };
        self.add(line, &text);
    }

    /// The JSON's field names and types.
    #[track_caller]
    pub fn shape(&mut self, line: &str) -> Value {
        self.shape_with(line, "")
    }

    #[track_caller]
    pub fn shape_with(&mut self, line: &str, input: impl ToString) -> Value {
        let printed = self.user.pipe(&format!("{line} -o json"), input).ok();
        self.add_shape(line, &printed)
    }

    #[track_caller]
    pub fn add_shape(&mut self, line: &str, printed: &str) -> Value {
        let (value, mut types) = (serde_json::from_str(printed).unwrap(), BTreeMap::new());
        collect_types(&value, "", &mut types);
        let describe = |(path, types): (String, BTreeSet<&str>)| {
            // Whether some value is still missing can depend on timing.
            let shown = types.iter().copied().filter(|name| *name != "null" || types.len() == 1);
            format!("{}: {}\n", if path.is_empty() { "." } else { &path }, Vec::from_iter(shown).join(" or "))
        };
        let shape = String::from_iter(types.into_iter().map(describe));
        let first = self.shapes.entry(shape.clone()).or_insert_with(|| line.into()).clone();
        self.add(line, &if first == line { shape } else { format!("as `{first}`") });
        value
    }

    #[track_caller]
    pub fn assert_is_snapshot(&self, name: &str) {
        let text = self.aliases.iter().fold(self.text.clone(), |text, (from, to)| text.replace(from, to));
        assert_snapshot(name, &text);
    }
}

#[track_caller]
pub fn assert_snapshot(name: &str, text: &str) {
    insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text.trim_end());
    });
}

fn collect_types(value: &Value, path: &str, types: &mut BTreeMap<String, BTreeSet<&'static str>>) {
    let name = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| collect_types(item, &format!("{path}[]"), types));
            "array"
        }
        Value::Object(fields) => {
            if !OPEN_MAPS.iter().any(|key| path.ends_with(&format!(".{key}"))) {
                fields.iter().for_each(|(key, field)| collect_types(field, &format!("{path}.{key}"), types));
            }
            "object"
        }
    };
    types.entry(path.into()).or_default().insert(name);
}
