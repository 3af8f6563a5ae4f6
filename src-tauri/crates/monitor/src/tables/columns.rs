//! The columns that one server gives a kind.

use keelyard_model::text;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Definition {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    priority: i32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// Text, even where it looks like a number.
    Name,
    /// The time since the object was made, as a rule.
    Age,
    /// The time since some other moment.
    Since,
    /// It grows until the job is complete.
    JobDuration,
    Duration,
    Restarts,
    Other,
}

#[derive(PartialEq)]
pub struct Column {
    pub title: String,
    pub is_wide: bool,
    pub meaning: Meaning,
}

#[derive(Default, PartialEq)]
pub struct Columns {
    pub all: Vec<Column>,
    /// The API renders no table, so the name and the age are shown.
    pub are_made_up: bool,
}

impl Columns {
    pub fn new(definitions: &[Definition]) -> Self {
        if definitions.is_empty() {
            let column =
                |(title, meaning): (&str, _)| Column { title: title.into(), is_wide: false, meaning };
            let all = [("NAME", Meaning::Name), ("AGE", Meaning::Age)].map(column).into();
            return Self { all, are_made_up: true };
        }
        let are_of_jobs = definitions.iter().map(|it| &it.name).take(3).eq(["Name", "Status", "Completions"]);
        let column = |definition: &Definition| {
            let title = text::one_line(&definition.name.to_uppercase());
            // The built-in kinds declare their times as strings.
            let meaning = match title.as_str() {
                "NAME" => Meaning::Name,
                "AGE" => Meaning::Age,
                "LAST SEEN" | "FIRST SEEN" | "LAST SCHEDULE" => Meaning::Since,
                _ if definition.kind == "date" => Meaning::Since,
                "DURATION" if are_of_jobs => Meaning::JobDuration,
                "DURATION" | "REQUESTEDDURATION" => Meaning::Duration,
                "RESTARTS" => Meaning::Restarts,
                _ => Meaning::Other,
            };
            Column { title, is_wide: definition.priority != 0, meaning }
        };
        Self { all: definitions.iter().map(column).collect(), are_made_up: false }
    }
}
