//! A project's token, as typed or as Hetzner's own tools keep it.

use std::env;

use std::path::{Path, PathBuf};

use keelyard_model::{Control, Error, Field, MAX_DOCUMENT_BYTES, Result, Secret, text};
use keelyard_operations::{AccountFields, FoundAccount};
use keelyard_provider_kit::account::{ENDPOINT, endpoint, read_file, value, variable};
use serde::Deserialize;
use serde_json::Value;

pub const TOKEN: &str = "token";

const PUBLIC_ENDPOINT: &str = "https://api.hetzner.cloud/v1";

pub struct Account {
    pub token: Secret,
    /// With no slash at its end.
    pub endpoint: String,
}

impl Account {
    pub fn of(fields: Option<&AccountFields>) -> Result<Self> {
        let copy = "Copy it again from the Hetzner Console, under Security, API tokens.";
        let token = value(fields, TOKEN)
            .ok_or_else(|| Error::invalid("The account has no token.", copy).at(TOKEN))?;
        if token.len() > 1024 || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::invalid(
                "That is not a token: it has spaces or other stray characters.",
                copy,
            )
            .at(TOKEN));
        }
        Ok(Self {
            token: Secret::new(token),
            endpoint: endpoint(fields)?.unwrap_or_else(|| PUBLIC_ENDPOINT.into()),
        })
    }
}

pub fn fields() -> Vec<Field> {
    let field = |key: &str, label: &str, help: &str, control| Field {
        key: key.into(),
        label: label.into(),
        help: Some(help.into()),
        required: key == TOKEN,
        default: Value::Null,
        control,
    };
    let help =
        "From the Hetzner Console: your project, Security, API tokens. Creating clusters needs Read & Write.";
    let address = Control::Text { placeholder: Some(PUBLIC_ENDPOINT.into()) };
    vec![
        field(TOKEN, "API token", help, Control::Secret),
        field(ENDPOINT, "API address", "Only if you reach the API at another address.", address),
    ]
}

pub fn found() -> Result<Vec<FoundAccount>> {
    let endpoint = variable("HCLOUD_ENDPOINT");
    let mut found = Vec::from_iter(
        variable("HCLOUD_TOKEN")
            .map(|token| account("HCLOUD_TOKEN".into(), "hetzner", token, endpoint.clone())),
    );
    match config_path().map_or(Ok(Vec::new()), |path| contexts(&path, endpoint.as_deref())) {
        Ok(contexts) => found.extend(contexts),
        // A damaged file must not hide the variable.
        Err(error) if found.is_empty() => return Err(error),
        Err(_) => {}
    }
    Ok(found)
}

fn config_path() -> Option<PathBuf> {
    let folder =
        if cfg!(windows) { dirs::config_dir() } else { dirs::home_dir().map(|home| home.join(".config")) };
    let named = env::var_os("HCLOUD_CONFIG").filter(|path| !path.is_empty());
    named.map(PathBuf::from).or_else(|| Some(folder?.join("hcloud").join("cli.toml")))
}

fn contexts(path: &Path, endpoint: Option<&str>) -> Result<Vec<FoundAccount>> {
    read_file(path)?
        .map_or(Ok(Vec::new()), |bytes| accounts_in_cli_config(&bytes, &path.display().to_string(), endpoint))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CliConfig {
    active_context: String,
    contexts: Vec<Context>,
    preferences: Preferences,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Context {
    name: String,
    token: String,
    preferences: Preferences,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Preferences {
    endpoint: Option<String>,
}

/// The contexts of the hcloud CLI's `cli.toml`, the active one first. `endpoint` overrides the file's.
pub fn accounts_in_cli_config(bytes: &[u8], what: &str, endpoint: Option<&str>) -> Result<Vec<FoundAccount>> {
    let refuse = |why: &str| Error::invalid(format!("{what} {why}."), "Mend it, or type the token.");
    if bytes.len() > MAX_DOCUMENT_BYTES {
        return Err(refuse("is over 1 MiB"));
    }
    let written = text::decode(bytes, what)?;
    // The parser's own message quotes the line, which may hold a token.
    let CliConfig { active_context, mut contexts, preferences } =
        toml::from_str(&written).map_err(|error| {
            let before = error.span().and_then(|span| written.get(..span.start)).unwrap_or_default();
            refuse(&format!("cannot be read at line {}", before.split('\n').count()))
        })?;
    contexts.retain(|context| !context.token.trim().is_empty());
    contexts.sort_by_key(|context| context.name != active_context);
    let found = contexts.into_iter().map(|context| {
        let name = text::one_line(&context.name);
        let endpoint =
            endpoint.map(Into::into).or(context.preferences.endpoint).or(preferences.endpoint.clone());
        account(format!("hcloud/{name}"), &name, context.token, endpoint)
    });
    Ok(found.collect())
}

fn account(source: String, name: &str, token: String, endpoint: Option<String>) -> FoundAccount {
    let values = [(TOKEN, Some(token)), (ENDPOINT, endpoint)].into_iter();
    let fields = values.filter_map(|(key, value)| Some((key.into(), Secret::new(value?.trim())))).collect();
    FoundAccount { source, name: name.into(), fields }
}
