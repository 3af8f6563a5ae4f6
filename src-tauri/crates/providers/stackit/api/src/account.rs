//! A project, a region and a service account's key, as typed or as STACKIT's own tools keep them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use keelyard_model::{Control, Error, Field, Result, Secret, read_document, text};
use keelyard_operations::{AccountFields, FoundAccount};
use keelyard_provider_kit::account::{ENDPOINT, endpoint, read_file, value, variable};
use keelyard_provider_kit::form::field;
use serde_json::Value;

pub const PROJECT: &str = "projectId";
pub const REGION: &str = "region";
pub const KEY: &str = "serviceAccountKey";
pub const PRIVATE_KEY: &str = "privateKey";
const DEFAULT_REGION: &str = "eu01";

pub struct Account {
    /// A UUID, in lower case.
    pub project: String,
    pub region: String,
    /// The key's JSON.
    pub key: Secret,
    /// Wins over one that is in the JSON.
    pub private_key: Option<Secret>,
    /// Stands in for all of STACKIT's hosts, with a folder for each service.
    pub endpoint: Option<String>,
}

impl Account {
    pub fn of(fields: Option<&AccountFields>) -> Result<Self> {
        let project =
            value(fields, PROJECT).and_then(|id| uuid::Uuid::try_parse(id).ok()).ok_or_else(|| {
                Error::invalid(
                    "That is not a project id.",
                    "Copy the UUID from the project's page in the STACKIT Portal.",
                )
                .at(PROJECT)
            })?;
        let region = value(fields, REGION).unwrap_or(DEFAULT_REGION).to_lowercase();
        if region.len() > 32 || !region.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(Error::invalid(
                "That is not a region.",
                "Write one such as eu01, without a zone's ending.",
            )
            .at(REGION));
        }
        let key = value(fields, KEY)
            .ok_or_else(|| Error::invalid("The account has no key.", "Give its JSON file.").at(KEY))?;
        Ok(Self {
            project: project.to_string(),
            region,
            key: Secret::new(key),
            private_key: value(fields, PRIVATE_KEY).map(Secret::new),
            endpoint: endpoint(fields)?,
        })
    }
}

pub fn fields() -> Vec<Field> {
    let typed = |placeholder: Option<&str>| Control::Text { placeholder: placeholder.map(Into::into) };
    let key = "The JSON file from the STACKIT Portal: Service accounts, Keys. The service account needs the Editor role.";
    vec![
        Field {
            required: true,
            ..field(PROJECT, "Project id", "The key does not name it.", Value::Null, typed(None))
        },
        field(REGION, "Region", "An account is for one region.", DEFAULT_REGION, typed(Some(DEFAULT_REGION))),
        Field { required: true, ..field(KEY, "Service account key", key, Value::Null, Control::SecretFile) },
        field(
            PRIVATE_KEY,
            "Private key",
            "Only if you made the key pair yourself.",
            Value::Null,
            Control::SecretFile,
        ),
        field(
            ENDPOINT,
            "API address",
            "Only if you reach STACKIT through a gateway.",
            Value::Null,
            typed(None),
        ),
    ]
}

/// From STACKIT's variables, or else its credentials file. That names no project, so one is offered only
/// with `STACKIT_PROJECT_ID`. It blocks.
pub fn found() -> Result<Vec<FoundAccount>> {
    let Some(project) = variable("STACKIT_PROJECT_ID") else { return Ok(Vec::new()) };
    let in_home = || Some(dirs::home_dir()?.join(".stackit").join("credentials.json"));
    let path = variable("STACKIT_CREDENTIALS_PATH").map(PathBuf::from).or_else(in_home);
    let file = path.as_deref().map(read_file).transpose()?.flatten();
    let file: Option<BTreeMap<String, Value>> =
        file.map(|bytes| read_document(&bytes, "STACKIT's credentials file")).transpose()?;
    let setting = |name: &str| {
        variable(name)
            .or_else(|| Some(file.as_ref()?.get(name)?.as_str()?.to_owned()))
            .filter(|text| !text.is_empty())
    };
    let content = |name: &str| match (setting(name), setting(&format!("{name}_PATH"))) {
        (None, Some(path)) => {
            read_file(Path::new(&path))?.map(|bytes| text::decode(&bytes, &path)).transpose()
        }
        (content, _) => Ok(content),
    };
    let Some(key) = content("STACKIT_SERVICE_ACCOUNT_KEY")? else { return Ok(Vec::new()) };
    let values = [
        (PROJECT, Some(project)),
        (REGION, variable("STACKIT_REGION")),
        (KEY, Some(key)),
        (PRIVATE_KEY, content("STACKIT_PRIVATE_KEY")?),
    ];
    let fields =
        values.into_iter().filter_map(|(key, value)| Some((key.into(), Secret::new(value?)))).collect();
    Ok(vec![FoundAccount { source: "STACKIT_SERVICE_ACCOUNT_KEY".into(), name: "stackit".into(), fields }])
}
