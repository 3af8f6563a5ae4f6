//! One kubeconfig document, with each entry read on its own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use keelyard_model::{Error, Result};

use super::fields::{Fields, both_set, checked_token, missing, wrong_shape};
use crate::address;
use crate::redact::quoted;
use crate::schema::{
    AuthProvider, Cluster, EXEC_EXTENSION, Exec, Extension, Impersonation, InteractiveMode, User, Variable,
};
use crate::yaml::Node;

pub(super) type Named<T> = HashMap<String, Result<Arc<T>>>;

pub(super) struct Document {
    pub origin: String,
    pub path: Option<PathBuf>,
    pub current_context: String,
    pub clusters: Named<Cluster>,
    pub users: Named<User>,
    pub contexts: Vec<(String, Result<References>)>,
}

pub(super) struct References {
    pub cluster: String,
    pub user: String,
    pub namespace: Option<String>,
}

impl Document {
    pub fn new(node: &Node, origin: &str, path: Option<&Path>) -> Self {
        let root = Fields { node: node.clone(), folder: path.and_then(Path::parent) };
        Self {
            origin: origin.into(),
            path: path.map(Into::into),
            current_context: node.get("current-context").text().into(),
            clusters: by_name(entries(&root, "cluster", cluster), "cluster"),
            users: by_name(entries(&root, "user", user), "user"),
            contexts: entries(&root, "context", references),
        }
    }
}

fn entries<T>(root: &Fields, kind: &str, read: fn(&Fields) -> Result<T>) -> Vec<(String, Result<T>)> {
    let items = root.items(&root.node.get(&format!("{kind}s")));
    let read_item = |item: &Fields| {
        let name = item.node.get("name").text().to_owned();
        let empty = Fields { node: Node::Null, folder: None };
        let entry = item.section(kind).and_then(|fields| read(&fields.unwrap_or(empty)));
        let place = |error: Error| Error {
            message: format!("The {kind} {} cannot be used. {}", quoted(&name), error.message),
            ..error
        };
        let entry = entry.map_err(place);
        (name, entry)
    };
    items.iter().filter(|item| !item.node.pairs().is_empty()).map(read_item).collect()
}

fn by_name<T: PartialEq>(entries: Vec<(String, Result<T>)>, kind: &str) -> Named<T> {
    let mut named = Named::new();
    for (name, entry) in entries {
        let mut entry = entry.map(Arc::new);
        if named.get(&name).is_some_and(|earlier| *earlier != entry) {
            entry = Err(Error::invalid(
                format!("There are two different {kind}s named {}.", quoted(&name)),
                "Rename or remove one of them.",
            ));
        }
        named.insert(name, entry);
    }
    named
}

fn references(fields: &Fields) -> Result<References> {
    Ok(References {
        cluster: fields.exact("cluster")?,
        user: fields.exact("user")?,
        namespace: fields.text("namespace")?,
    })
}

fn cluster(fields: &Fields) -> Result<Cluster> {
    let (certificate_authority, certificate_authority_data) = fields.file_or_data("certificate-authority")?;
    let extensions = fields.list("extensions")?;
    let for_plugin = extensions.iter().rfind(|item| item.node.get("name").text() == EXEC_EXTENSION);
    let cluster = Cluster {
        server: fields.text("server")?.ok_or_else(|| missing("server", "so its address is not known"))?,
        certificate_authority,
        certificate_authority_data,
        insecure_skip_tls_verify: fields.flag("insecure-skip-tls-verify")?,
        tls_server_name: fields.text("tls-server-name")?,
        proxy_url: fields.text("proxy-url")?,
        disable_compression: fields.flag("disable-compression")?,
        extensions: Vec::from_iter(for_plugin.map(|item| Extension {
            name: EXEC_EXTENSION.into(),
            extension: item.node.get("extension").to_json(),
        })),
    };
    address::server(&cluster.server, "https")?;
    Ok(cluster)
}

fn user(fields: &Fields) -> Result<User> {
    let (client_certificate, client_certificate_data) = fields.file_or_data("client-certificate")?;
    let mut user = User {
        client_certificate,
        client_certificate_data,
        token: fields.text("token")?.map(|token| checked_token(&token, "token")).transpose()?,
        token_file: fields.file("tokenFile", "token")?,
        username: fields.text("username")?,
        impersonation: impersonation(fields)?,
        ..User::default()
    };
    if user.has_certificate() {
        (user.client_key, user.client_key_data) = fields.file_or_data("client-key")?;
        if user.client_key.is_none() && user.client_key_data.is_none() {
            return Err(missing("client-key-data", "and a client certificate is no use without its key"));
        }
    }
    if user.username.is_some() {
        user.password = Some(fields.exact("password")?).filter(|password| !password.is_empty());
    }
    if user.has_token() && user.username.is_some() {
        return Err(both_set("token", "username"));
    }
    // As in kubectl, a credential that is written out makes signing in needless.
    match (fields.section("exec")?, fields.section("auth-provider")?) {
        (Some(_), Some(_)) => return Err(both_set("exec", "auth-provider")),
        (Some(plugin), None) if !user.has_credential() => user.exec = Some(exec(&plugin)?),
        (None, Some(provider)) if !user.has_token() && user.username.is_none() => {
            user.auth_provider = Some(auth_provider(&provider)?);
        }
        _ => {}
    }
    Ok(user)
}

fn impersonation(fields: &Fields) -> Result<Impersonation> {
    let mut wanted = Impersonation {
        user: fields.text("as")?,
        uid: fields.text("as-uid")?,
        groups: fields.texts("as-groups")?,
        ..Impersonation::default()
    };
    if let Some(extra) = fields.section("as-user-extra")? {
        for (key, values) in extra.each() {
            wanted.extra.insert(key.into(), values.texts(key)?);
        }
    }
    if wanted.user.is_none() && wanted != Impersonation::default() {
        return Err(missing("as", "though groups, a UID or extras are to be impersonated"));
    }
    crate::connection::impersonation_headers(&wanted)?;
    Ok(wanted)
}

fn exec(fields: &Fields) -> Result<Exec> {
    let mut command =
        fields.text("command")?.ok_or_else(|| missing("command", "so there is no plugin to run"))?;
    // The command is named in errors and lists, where an argument must not appear.
    if command.split_whitespace().skip(1).any(|word| word.starts_with('-') && word.len() > 1) {
        return Err(Error::invalid(
            "Its plugin's \"command\" has arguments in it.",
            "Leave only the program there, and list the arguments under \"args\".",
        ));
    }
    if command.contains(std::path::is_separator) {
        command = fields.path("command")?.unwrap_or_default().to_string_lossy().into_owned();
    }
    let api_version = fields.exact("apiVersion")?;
    if !matches!(api_version.strip_prefix("client.authentication.k8s.io/"), Some("v1" | "v1beta1")) {
        return Err(Error::invalid(
            "Its plugin's \"apiVersion\" is neither client.authentication.k8s.io/v1 nor v1beta1.",
            "Update the plugin, and let it write the kubeconfig again.",
        ));
    }
    let variable = |item: &Fields| {
        let name = item.text("name")?.ok_or_else(|| missing("name", "in one of the plugin's variables"))?;
        Ok(Variable { name, value: item.exact("value")? })
    };
    Ok(Exec {
        api_version,
        command,
        args: fields.texts("args")?,
        env: fields.list("env")?.iter().map(variable).collect::<Result<_>>()?,
        install_hint: fields.text("installHint")?,
        provide_cluster_info: fields.flag("provideClusterInfo")?,
        interactive_mode: match fields.text("interactiveMode")?.as_deref() {
            Some("Never") => InteractiveMode::Never,
            Some("IfAvailable") | None => InteractiveMode::IfAvailable,
            Some("Always") => InteractiveMode::Always,
            Some(_) => return Err(wrong_shape("interactiveMode", "Never, IfAvailable or Always")),
        },
    })
}

fn auth_provider(fields: &Fields) -> Result<AuthProvider> {
    let name = fields.exact("name")?;
    if name != "oidc" {
        let action = match name.as_str() {
            "gcp" => {
                "Install gke-gcloud-auth-plugin, then run \"gcloud container clusters get-credentials\"."
            }
            "azure" => "Install Azure's kubelogin, then run \"kubelogin convert-kubeconfig\".",
            _ => "Ask your provider for a kubeconfig with an exec plugin.",
        };
        let message =
            format!("It signs in with the auth-provider {}, which kubectl no longer has.", quoted(&name));
        return Err(Error::invalid(message, action));
    }
    let settings = fields.section("config")?.ok_or_else(|| missing("config", "which OIDC needs"))?;
    let mut provider = AuthProvider { name, config: Default::default() };
    for (key, setting) in settings.each() {
        provider.config.extend(setting.text(key)?.map(|value| (key.to_owned(), value)));
    }
    if let Some(key) = ["idp-issuer-url", "client-id"].iter().find(|key| provider.get(key).is_none()) {
        return Err(missing(key, "which OIDC needs"));
    }
    provider.get("id-token").map(|token| checked_token(token, "id-token")).transpose()?;
    provider.config.remove(AuthProvider::AUTHORITY_FILE);
    if settings.data(AuthProvider::AUTHORITY_DATA)?.is_none()
        && let Some(path) = settings.path(AuthProvider::AUTHORITY_FILE)?
    {
        provider.config.insert(AuthProvider::AUTHORITY_FILE.into(), path.to_string_lossy().into_owned());
    }
    Ok(provider)
}
