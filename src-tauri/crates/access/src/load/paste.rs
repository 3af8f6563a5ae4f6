//! Finds the kubeconfig in text that came through a clipboard, a chat or a CI variable.

use keelyard_model::{Error, Result, text};

use crate::pem::decode_base64;
use crate::yaml::{self, Node, Unreadable};

/// The documents that are kubeconfigs.
pub(super) struct Found {
    pub documents: Vec<Node>,
    /// Why one of several documents was left out.
    pub broken: Option<Unreadable>,
}

/// Finds at least one. Text that is a kubeconfig as it stands is not altered.
pub(super) fn read(bytes: &[u8], origin: &str) -> Result<Found> {
    let text = text::decode(bytes, origin)?;
    if text.trim().is_empty() {
        return Err(Error::invalid(format!("{origin} is empty."), "Choose or paste a kubeconfig."));
    }
    let unwrapped = unwrap_base64(&text);
    let text = unwrapped.as_deref().unwrap_or(&text);
    let mut found = Found::new(text).map_err(|limit| limit.explain(origin))?;
    if !found.is_whole() || has_foreign_indentation(text) {
        let tidied = Some(tidy(text)).filter(|tidied| tidied.trim_end() != text.trim_end());
        let repaired = tidied.and_then(|tidied| Found::new(&tidied).ok());
        // Where both fail, the error that is left after the repair is the one worth showing.
        let is_better =
            |repaired: &Found| repaired.is_whole() || (found.documents.is_empty() && found.broken.is_some());
        found = repaired.filter(is_better).unwrap_or(found);
    }
    match &found.broken {
        _ if !found.documents.is_empty() => Ok(found),
        Some(broken) => Err(broken.explain(origin)),
        None => Err(Error::invalid(
            format!("{origin} is not a kubeconfig: it has no clusters, users or contexts."),
            "Use the output of \"kubectl config view --raw\", or the file that your provider gave you.",
        )),
    }
}

impl Found {
    fn new(text: &str) -> Result<Self, Unreadable> {
        let (mut documents, broken) = yaml::salvage(text)?;
        documents.retain(|document| {
            document.get("kind").text() == "Config"
                || !document.get("current-context").text().is_empty()
                || ["clusters", "contexts", "users"]
                    .iter()
                    .any(|list| matches!(document.get(list), Node::List(_)))
        });
        Ok(Self { documents, broken })
    }

    fn is_whole(&self) -> bool {
        self.broken.is_none() && !self.documents.is_empty()
    }
}

fn unwrap_base64(text: &str) -> Option<String> {
    let blob = text.trim().trim_matches(['"', '\'']);
    // This stops at the first colon or bracket, however long the text is.
    if !blob.chars().all(|c| c.is_ascii_alphanumeric() || c.is_whitespace() || "+/=-_".contains(c)) {
        return None;
    }
    let decoded = text::decode(&decode_base64(blob)?, "").ok()?;
    decoded.contains("clusters").then_some(decoded)
}

/// Web pages indent with no-break spaces, which YAML reads as part of a key.
fn has_foreign_indentation(text: &str) -> bool {
    text.contains("\n\u{A0}") || text.contains("\n \u{A0}")
}

/// Undoes code fences, "//" comment lines, odd spaces and added indentation. Line numbers stay as they are.
fn tidy(text: &str) -> String {
    let text = text.replace(['\u{A0}', '\u{202F}'], " ").replace(['\u{200B}', '\u{FEFF}', '\u{1A}'], "");
    let is_foreign = |line: &str| ["```", "// "].iter().any(|mark| line.trim_start().starts_with(mark));
    let lines: Vec<_> = text.lines().map(|line| if is_foreign(line) { "" } else { line }).collect();
    let margin_of = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let has_content = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    // A selection often starts at the first letter, so the first line's margin says nothing.
    let first = lines.iter().position(has_content).unwrap_or_default();
    let margin = lines.iter().copied().skip(first + 1).filter(has_content).map(margin_of).min().unwrap_or(0);
    let mut tidied = String::with_capacity(text.len());
    for (index, line) in lines.iter().enumerate() {
        let cut = if index == first { margin_of(line) } else { margin.min(margin_of(line)) };
        tidied.extend([&line[cut..], "\n"]);
    }
    tidied
}
