//! The licences of the crates, npm packages and font that the programs include.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::checkout::{CLI, Checkout, DESKTOP};
use crate::files;
use crate::shell::output_of;

pub const FILE: &str = "THIRD-PARTY-NOTICES";

const INTRODUCTION: &str = "\
Keelyard includes the Rust standard library (MIT OR Apache-2.0, https://github.com/rust-lang/rust)
and the works below, unchanged. Each line gives a work, its licence and where its source is. The
texts that come with them follow, each once, under the works that carry it.
";
/// How the names of licence files begin, in lower case.
const LICENCE_NAMES: [&str; 6] = ["licence", "license", "copying", "copyright", "notice", "unlicense"];

struct Work {
    title: String,
    licence: String,
    source: String,
    authors: Vec<String>,
    folder: PathBuf,
}

pub fn collect(checkout: &Checkout) -> Result<String> {
    let mut notices = format!("{INTRODUCTION}\n");
    let mut carriers = BTreeMap::<String, BTreeSet<String>>::new();
    for work in crates(checkout)?.into_iter().chain(npm_packages(checkout)?) {
        writeln!(notices, "{}; {}; {}", work.title, work.licence, work.source)?;
        let texts = licence_texts(&work.folder)?;
        if texts.is_empty() && !work.authors.is_empty() {
            writeln!(notices, "    Copyright {}", work.authors.join(", "))?;
        }
        for text in texts {
            carriers.entry(text).or_default().insert(work.title.clone());
        }
    }
    for (text, titles) in carriers {
        let (rule, titles) = ("=".repeat(80), Vec::from_iter(titles).join("\n"));
        writeln!(notices, "\n{rule}\n{titles}\n{rule}\n\n{text}")?;
    }
    Ok(notices)
}

/// Those that are linked into the programs on this system. Cargo's metadata alone would add the tests' crates.
fn crates(checkout: &Checkout) -> Result<Vec<Work>> {
    let mut tree = checkout.cargo();
    tree.args(["tree", "--locked", "--package", CLI, "--package", DESKTOP]);
    let tree = output_of(tree.args(["--edges", "normal,no-proc-macro", "--prefix", "none"]))?;
    let linked: BTreeSet<_> = tree.lines().map(|line| line.split(" (").next().unwrap_or(line)).collect();
    let metadata = checkout.metadata()?;
    let mut works = Vec::new();
    for package in metadata["packages"].as_array().into_iter().flatten() {
        let (name, version) = (text(&package["name"]), text(&package["version"]));
        if package["source"].is_null() || !linked.contains(format!("{name} v{version}").as_str()) {
            continue;
        }
        let authors = package["authors"].as_array().into_iter().flatten();
        works.push(Work {
            title: format!("{name} {version}"),
            licence: licence(name, package)?,
            source: format!("https://crates.io/crates/{name}/{version}"),
            authors: authors.map(|author| text(author).into()).collect(),
            folder: Path::new(text(&package["manifest_path"])).with_file_name(""),
        });
    }
    ensure!(!works.is_empty(), "cargo named no crate that the programs link to");
    Ok(works)
}

/// All that are not only for building and testing.
fn npm_packages(checkout: &Checkout) -> Result<Vec<Work>> {
    let ui = checkout.root().join("ui");
    let lock: Value = serde_json::from_str(&files::read(&ui.join("package-lock.json"))?)
        .context("ui/package-lock.json is not JSON")?;
    let mut works = Vec::new();
    for (path, package) in lock["packages"].as_object().into_iter().flatten() {
        let is_shipped = package["dev"] != true && package["devOptional"] != true;
        let Some((_, name)) = path.rsplit_once("node_modules/").filter(|_| is_shipped) else { continue };
        let version = text(&package["version"]);
        works.push(Work {
            title: format!("{name} {version}"),
            licence: licence(name, package)?,
            source: format!("https://www.npmjs.com/package/{name}/v/{version}"),
            authors: Vec::new(),
            folder: ui.join(path),
        });
    }
    Ok(works)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn licence(name: &str, package: &Value) -> Result<String> {
    Ok(package["license"].as_str().with_context(|| format!("{name} names no licence"))?.into())
}

fn licence_texts(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in files::list(folder)? {
        let name = entry.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if LICENCE_NAMES.iter().any(|start| name.starts_with(start)) {
            for file in files::under(&entry)? {
                texts.push(files::read(&file)?.replace("\r\n", "\n").trim().into());
            }
        }
    }
    Ok(texts)
}
