//! Reads the specs of `plan` and `apply`: any number of files, each with any number of YAML documents.

use std::path::PathBuf;

use keelyard_model::text::{decode, one_line};
use keelyard_model::{ClusterSpec, Error, MAX_DOCUMENT_BYTES, Result};

use crate::input;
use crate::output::about;

const MAX_SPECS_IN_A_FILE: usize = 100;

pub async fn read(files: &[PathBuf]) -> Result<Vec<ClusterSpec>> {
    let mut specs: Vec<ClusterSpec> = Vec::new();
    for file in files {
        let parsed = parse(&input::read(file, MAX_DOCUMENT_BYTES).await?);
        let located = |error| if files.len() > 1 { about(&file.display().to_string(), error) } else { error };
        for spec in parsed.map_err(located)? {
            if specs.iter().any(|earlier| earlier.name == spec.name) {
                let message =
                    format!("Two specs are named \"{}\", so nothing was done.", one_line(&spec.name));
                return Err(Error::invalid(message, "Give each cluster its own name, and each file once."));
            }
            specs.push(spec);
        }
    }
    Ok(specs)
}

fn parse(bytes: &[u8]) -> Result<Vec<ClusterSpec>> {
    let as_one = match ClusterSpec::parse(bytes) {
        Ok(spec) => return Ok(vec![spec]),
        Err(error) => error,
    };
    if bytes.len() > MAX_DOCUMENT_BYTES {
        return Err(as_one);
    }
    let documents = documents(&decode(bytes, "The spec")?);
    let are_several = documents.len() > 1;
    if documents.is_empty() {
        return Err(as_one);
    }
    if documents.len() > MAX_SPECS_IN_A_FILE {
        let message = format!("The file holds more than {MAX_SPECS_IN_A_FILE} specs.");
        return Err(Error::invalid(message, "Apply fewer at a time."));
    }
    let parse = |((lines_before, text), number): ((usize, String), usize)| {
        // So that an error gives its line in the file.
        let placed = "\n".repeat(lines_before) + &text;
        let located = |error| if are_several { about(&format!("spec {number}"), error) } else { error };
        ClusterSpec::parse(placed.as_bytes()).map_err(located)
    };
    documents.into_iter().zip(1..).map(parse).collect()
}

/// Those that say something, each with the number of lines before it. In YAML no value can hold a line
/// that starts with a marker.
fn documents(text: &str) -> Vec<(usize, String)> {
    let mut documents: Vec<(usize, String)> = Vec::new();
    for (position, line) in text.split_inclusive('\n').enumerate() {
        match documents.last_mut() {
            Some((_, document)) if after_marker(line).is_none() => document.push_str(line),
            _ => documents.push((position, line.into())),
        }
    }
    let says_something = |line: &str| {
        let content = after_marker(line).unwrap_or(line).trim();
        !content.is_empty() && !content.starts_with(['#', '%'])
    };
    documents.retain(|(_, document)| document.lines().any(says_something));
    documents
}

fn after_marker(line: &str) -> Option<&str> {
    line.strip_prefix("---").filter(|rest| rest.chars().next().is_none_or(char::is_whitespace))
}
