//! Credentials in the environment and in the aliyun CLI's profiles. Nothing is run, and nobody is asked.

use std::path::PathBuf;

use keelyard_model::{Error, MAX_DOCUMENT_BYTES, Result, Secret, text};
use keelyard_operations::FoundAccount;
use keelyard_provider_kit::account::{read_file, variable};
use serde_json::Value;

use crate::account::{EXTERNAL_ID, KEY_ID, KEY_SECRET, REGION, ROLE, SESSION_NAME, TOKEN};

type Values<'a> = Vec<(&'static str, Option<&'a str>)>;

pub fn found() -> Result<Vec<FoundAccount>> {
    let mut found = Vec::from_iter(account_in_environment(variable));
    match profiles() {
        Ok(profiles) => found.extend(profiles),
        // A damaged file must not hide the variables.
        Err(error) if found.is_empty() => return Err(error),
        Err(_) => {}
    }
    Ok(found)
}

fn profiles() -> Result<Vec<FoundAccount>> {
    let usual = || Some(dirs::home_dir()?.join(".aliyun").join("config.json"));
    let Some(path) = variable("ALIBABA_CLOUD_CONFIG_FILE").map(PathBuf::from).or_else(usual) else {
        return Ok(Vec::new());
    };
    let Some(bytes) = read_file(&path)? else { return Ok(Vec::new()) };
    accounts_in_cli_config(&bytes, &path.display().to_string(), variable("ALIBABA_CLOUD_PROFILE").as_deref())
}

pub fn account_in_environment(variable: impl Fn(&str) -> Option<String>) -> Option<FoundAccount> {
    let names = [
        (KEY_ID, "ACCESS_KEY_ID"),
        (KEY_SECRET, "ACCESS_KEY_SECRET"),
        (TOKEN, "SECURITY_TOKEN"),
        (REGION, "REGION_ID"),
    ];
    let values = names.map(|(key, name)| (key, variable(&format!("ALIBABA_CLOUD_{name}"))));
    let values = values.iter().map(|(key, value)| (*key, value.as_deref())).collect();
    account("ALIBABA_CLOUD_ACCESS_KEY_ID".into(), "alibaba", values)
}

/// The profiles in `config.json` that hold a key, with the `chosen` or else the current one first.
pub fn accounts_in_cli_config(bytes: &[u8], what: &str, chosen: Option<&str>) -> Result<Vec<FoundAccount>> {
    let refuse = |why: &str| Error::invalid(format!("{what} {why}."), "Mend it, or type the key.");
    if bytes.len() > MAX_DOCUMENT_BYTES {
        return Err(refuse("is over 1 MiB"));
    }
    let config: Value = serde_json::from_str(&text::decode(bytes, what)?)
        .map_err(|error| refuse(&format!("cannot be read at line {}", error.line())))?;
    let profiles = config["profiles"].as_array().map_or(&[][..], Vec::as_slice);
    let current = chosen.or(word(&config, "current"));
    let mut ordered = Vec::from_iter(profiles);
    ordered.sort_by_key(|profile| word(profile, "name") != current);
    let mut found = Vec::<FoundAccount>::new();
    for profile in ordered {
        let Some(name) = word(profile, "name").map(text::one_line) else { continue };
        let account =
            values(profile, profiles).and_then(|values| account(format!("aliyun/{name}"), &name, values));
        found.extend(account.filter(|new| found.iter().all(|earlier| earlier.source != new.source)));
    }
    Ok(found)
}

/// `None` for the modes that run a program, open a browser or ask a server for the key.
fn values<'a>(profile: &'a Value, all: &'a [Value]) -> Option<Values<'a>> {
    let mode = |profile: &Value| word(profile, "mode").unwrap_or("AK").to_lowercase();
    let (holder, assumes_role) = match mode(profile).as_str() {
        "ak" | "ststoken" => (profile, false),
        "ramrolearn" => (profile, true),
        "chainableramrolearn" => {
            let name = word(profile, "source_profile")?;
            let source = all.iter().find(|other| word(other, "name") == Some(name));
            (source.filter(|source| matches!(mode(source).as_str(), "ak" | "ststoken"))?, true)
        }
        _ => return None,
    };
    // The CLI leaves the fields of a profile's earlier modes in the file.
    let mut values = vec![
        (KEY_ID, word(holder, "access_key_id")),
        (KEY_SECRET, word(holder, "access_key_secret")),
        (TOKEN, word(holder, "sts_token").filter(|_| mode(holder) == "ststoken")),
        (REGION, word(profile, "region_id").or(word(holder, "region_id"))),
    ];
    if assumes_role {
        values.push((ROLE, Some(word(profile, "ram_role_arn")?)));
        values.push((SESSION_NAME, word(profile, "ram_session_name")));
        values.push((EXTERNAL_ID, word(profile, "external_id")));
    }
    Some(values)
}

fn word<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object[key].as_str().map(str::trim).filter(|word| !word.is_empty())
}

fn account(source: String, name: &str, values: Values) -> Option<FoundAccount> {
    let fields = values.into_iter().filter_map(|(key, value)| Some((key.into(), Secret::new(value?.trim()))));
    let found = FoundAccount { source, name: name.into(), fields: fields.collect() };
    [KEY_ID, KEY_SECRET].iter().all(|key| found.fields.contains_key(*key)).then_some(found)
}
