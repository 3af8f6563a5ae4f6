//! A node's error may repeat what it was sent, such as a machine's whole kernel command line.

use std::cmp::Reverse;

use keelyard_model::text::{QUOTE_LEAD, one_line};

use super::{Data, Deployment};

const MASK: &str = "[hidden]";
const MAX_SHOWN: usize = 400;
const MAX_READ: usize = 1 << 16;
/// Anything shorter would be found all over a message.
const MIN_SECRET: usize = 4;
/// A 32-byte key in base64, without its padding.
const MIN_KEY: usize = 43;
const OPEN_VARIABLES: [&str; 4] = ["K3S_DATA_DIR", "K3S_FLANNEL_IFACE", "K3S_NODE_NAME", "K3S_URL"];

/// The end of an error's message. Empty if the node said nothing.
pub fn quote(text: &str, about: Option<&Deployment>) -> String {
    if text.trim().is_empty() { String::new() } else { format!("{QUOTE_LEAD}{}", masked(text, about)) }
}

/// One short line, without the deployment's variables and without anything that looks like a key.
pub fn masked(text: &str, about: Option<&Deployment>) -> String {
    let mut secrets = about.map(variables).unwrap_or_default();
    secrets.sort_by_key(|secret| Reverse(secret.len()));
    let text: String = text.chars().take(MAX_READ).collect();
    let text = one_line(&without_keys(&without_tokens(&without(&text, &secrets))));
    let mut shown: String = text.trim().chars().take(MAX_SHOWN).collect();
    if shown.len() < text.trim().len() {
        shown.push('…');
    }
    shown
}

fn variables(deployment: &Deployment) -> Vec<&str> {
    let machines = deployment.workloads.iter().filter_map(|workload| match &workload.data {
        Data::Machine(machine) | Data::LightMachine(machine) => Some(machine),
        _ => None,
    });
    let closed =
        machines.flat_map(|machine| &machine.env).filter(|(key, _)| !OPEN_VARIABLES.contains(&key.as_str()));
    closed.flat_map(|(_, value)| value.lines()).filter(|secret| secret.len() >= MIN_SECRET).collect()
}

/// In one pass, so that a secret which is part of the mask cannot make the text grow without end.
fn without(mut text: &str, secrets: &[&str]) -> String {
    let mut kept = String::new();
    while let Some(next) = text.chars().next() {
        let secret = secrets.iter().find(|secret| text.starts_with(**secret));
        let (skipped, rest) = text.split_at(secret.map_or(next.len_utf8(), |secret| secret.len()));
        kept += if secret.is_some() { MASK } else { skipped };
        text = rest;
    }
    kept
}

/// For a token that is not known here, as in `K3S_TOKEN=abc` and `"K3S_TOKEN":"abc"`.
fn without_tokens(text: &str) -> String {
    let mut pieces = text.split("K3S_TOKEN");
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let value = piece.trim_start_matches(['=', ':', '"', '\'', '\\', ' ']);
        let rest = value.trim_start_matches(|c: char| !c.is_whitespace() && !"\"',".contains(c));
        kept += &format!("K3S_TOKEN={MASK}{rest}");
    }
    kept
}

fn without_keys(text: &str) -> String {
    let is_key_letter = |c: char| c.is_ascii_alphanumeric() || c == '+' || c == '/';
    let masked = |piece: &str| {
        let run = piece.trim_end_matches(|c| !is_key_letter(c));
        if run.len() < MIN_KEY { piece.to_owned() } else { format!("{MASK}{}", &piece[run.len()..]) }
    };
    text.split_inclusive(|c| !is_key_letter(c)).map(masked).collect()
}
