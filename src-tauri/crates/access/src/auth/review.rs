//! A plugin as it is shown for approval: secrets are masked, but never anything that says what will run.

use keelyard_model::ExecCommand;
use keelyard_model::text::is_disruptive;

use crate::redact::MASK;
use crate::schema::Exec;

const INTERPRETERS: &[&str] = &[
    "ash",
    "awk",
    "bash",
    "bun",
    "cmd",
    "csh",
    "dash",
    "deno",
    "env",
    "fish",
    "ksh",
    "lua",
    "node",
    "osascript",
    "perl",
    "php",
    "powershell",
    "pwsh",
    "python",
    "ruby",
    "sh",
    "ssh",
    "tcsh",
    "zsh",
];

pub(crate) fn shown(exec: &Exec) -> ExecCommand {
    let has_script = has_script(exec);
    // A script can run any of its arguments, and any variable that it names.
    let script = if has_script { exec.args.join(" ") } else { String::new() };
    ExecCommand {
        command: visible(&exec.command),
        args: arguments(exec).map(|(text, secret)| show(text, secret.filter(|_| !has_script))).collect(),
        env: (exec.env.iter())
            .map(|variable| {
                let secret =
                    secret_in(&variable.name, &variable.value).filter(|_| !script.contains(&variable.name));
                (visible(&variable.name), show(&variable.value, secret))
            })
            .collect(),
    }
}

/// The values to keep out of whatever the plugin prints.
pub(crate) fn secrets(exec: &Exec) -> Vec<&str> {
    let in_variables = exec.env.iter().filter_map(|variable| {
        is_secret_name(&variable.name)
            .then_some(variable.value.as_str())
            .or_else(|| url_password(&variable.value))
    });
    arguments(exec).filter_map(|(_, secret)| secret).chain(in_variables).collect()
}

/// Whether it is the plugin that Keelyard writes for kubectl.
pub(crate) fn is_keelyard(exec: &Exec) -> bool {
    program_name(&exec.command).to_lowercase().starts_with("keelyard")
        && exec.args.iter().any(|argument| argument == "credential")
}

pub(crate) fn program_name(command: &str) -> &str {
    command.rsplit(['/', '\\']).next().unwrap_or(command)
}

/// Each argument, with the part of it that is secret.
fn arguments(exec: &Exec) -> impl Iterator<Item = (&str, Option<&str>)> {
    let before = std::iter::once("").chain(exec.args.iter().map(String::as_str));
    exec.args.iter().zip(before).map(|(argument, before)| {
        let follows_flag = before.starts_with('-') && !before.contains('=') && !argument.starts_with('-');
        let after_flag = secret_in(if follows_flag { before } else { "" }, argument);
        let assigned = || argument.split_once('=').and_then(|(name, value)| secret_in(name, value));
        (argument.as_str(), after_flag.or_else(assigned))
    })
}

fn secret_in<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    // Any part of these lists may be a place that code is loaded from.
    if name.ends_with("PATH") || name.starts_with("LD_") || name.starts_with("DYLD_") {
        return None;
    }
    let is_path =
        value.starts_with(['/', '.', '~', '\\']) || value.get(1..3) == Some(":\\") || value.contains("://");
    let secret = if is_secret_name(name) && !is_path { Some(value) } else { url_password(value) };
    let could_run =
        |text: &str| text.contains(|c: char| c.is_whitespace() || "`;|<>".contains(c)) || text.contains("$(");
    secret.filter(|secret| !secret.is_empty() && !could_run(secret))
}

fn is_secret_name(name: &str) -> bool {
    if !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)) {
        return false;
    }
    let name = name.to_lowercase();
    let last_word = name.rsplit(['-', '_', '.']).next().unwrap_or_default();
    matches!(last_word, "key" | "apikey" | "pass" | "pat" | "pin")
        || ["secret", "token", "password", "passwd", "passphrase"]
            .iter()
            .any(|word| last_word.ends_with(word))
}

fn url_password(text: &str) -> Option<&str> {
    let authority = text.split_once("://")?.1.split(['/', '?', '#', '\\']).next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
}

fn has_script(exec: &Exec) -> bool {
    let is_interpreter = |word: &String| {
        let name = program_name(word).to_lowercase();
        INTERPRETERS.contains(
            &name.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'),
        )
    };
    let is_code = |argument: &String| argument.contains(|c: char| c.is_whitespace() || "$%(;`".contains(c));
    std::iter::once(&exec.command).chain(&exec.args).any(is_interpreter) && exec.args.iter().any(is_code)
}

/// `secret` is a slice of `text`. Only that place is masked, even if a host name reads the same.
fn show(text: &str, secret: Option<&str>) -> String {
    let Some(secret) = secret else { return visible(text) };
    let start = secret.as_ptr().addr() - text.as_ptr().addr();
    visible(&format!("{}{MASK}{}", &text[..start], &text[start + secret.len()..]))
}

/// Spells out characters that could push or paint part of a command out of sight.
fn visible(text: &str) -> String {
    text.chars().map(|c| if is_disruptive(c) { c.escape_default().to_string() } else { c.into() }).collect()
}
