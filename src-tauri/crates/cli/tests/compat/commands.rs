//! Every command, found by walking the help.

use std::fs;
use std::sync::LazyLock;

use crate::transcript::assert_snapshot;
use crate::user::{User, entries_of, in_crate, in_docs};

/// They give a terminal or a script, or only download. `schema` has its own file.
const WITHOUT_JSON_SNAPSHOT: [&str; 5] = ["ssh", "pod shell", "completions", "tools install", "schema"];

/// Each command's words and its help, parents first.
static HELP: LazyLock<Vec<(String, String)>> = LazyLock::new(|| walk(&User::new(), ""));

fn walk(user: &User, command: &str) -> Vec<(String, String)> {
    let help = user.ok(&format!("{command} --help"));
    let below: Vec<_> =
        children(&help).flat_map(|child| walk(user, format!("{command} {child}").trim())).collect();
    [(command.to_owned(), help)].into_iter().chain(below).collect()
}

fn children(help: &str) -> impl Iterator<Item = &str> {
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help")
}

fn leaves() -> impl Iterator<Item = &'static str> {
    HELP.iter().filter(|(_, help)| children(help).next().is_none()).map(|(command, _)| command.as_str())
}

#[test]
fn the_help_of_every_command() {
    let pages = HELP.iter().map(|(command, help)| {
        let lines = String::from_iter(help.lines().map(|line| format!("{}\n", line.trim_end())));
        format!("$ {} --help\n{lines}\n", format!("keelyard {command}").trim_end())
    });
    assert_snapshot("help", &String::from_iter(pages));
}

#[test]
fn every_command_has_its_json_in_a_snapshot() {
    let mut files = entries_of(&in_crate("tests/compat/snapshots"));
    files.retain(|file| {
        let name = file.file_name().unwrap().to_str().unwrap();
        name.starts_with("json_") && name.ends_with(".snap")
    });
    let text =
        String::from_iter(files.iter().map(|file| fs::read_to_string(file).unwrap().replace('\n', " ")));
    let is_missing = |command: &&str| {
        !WITHOUT_JSON_SNAPSHOT.contains(command) && !text.contains(&format!("$ keelyard {command} "))
    };
    assert_eq!(Vec::from_iter(leaves().filter(is_missing)), [""; 0]);
}

#[test]
fn the_manual_names_every_command_and_only_flags_that_exist() {
    let manual = fs::read_to_string(in_docs("cli.md")).unwrap();
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '-';
    let has_words = |line: &str, command: &str| {
        command.split(' ').all(|wanted| line.split(|letter| !is_in_word(letter)).any(|word| word == wanted))
    };
    let is_missing = |command: &&str| !manual.lines().any(|line| has_words(line, command));
    assert_eq!(Vec::from_iter(leaves().filter(is_missing)), [""; 0]);

    for usage in manual.lines().filter_map(|line| line.strip_prefix("keelyard ")) {
        let usage = usage.split(" # ").next().unwrap();
        let command = usage.split(' ').next().unwrap();
        let pages = HELP.iter().filter(|(words, _)| words.split(' ').next() == Some(command));
        let help = String::from_iter(pages.map(|(_, help)| help.as_str()));
        assert!(!help.is_empty(), "there is no command {command}");
        for flag in usage.split(|letter| !is_in_word(letter)).filter(|word| word.starts_with("--")) {
            assert!(has_words(&help, flag), "{command} has no {flag}");
        }
    }
}
