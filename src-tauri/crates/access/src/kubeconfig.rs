//! A self-contained kubeconfig with one context.

use std::fmt;

use keelyard_model::{Endpoint, Error, ErrorCode, ExecCommand, Result, Secret, Timestamp};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::auth::{oidc, plugin, review, summary};
use crate::pem::{self, Pem};
use crate::schema::{self, Cluster, Impersonation, User};
use crate::{Credential, Interaction, address};

#[derive(Clone, PartialEq)]
pub struct Kubeconfig {
    pub(crate) cluster: Cluster,
    pub(crate) user: User,
    pub(crate) namespace: Option<String>,
}

impl Kubeconfig {
    /// An ordinary kubeconfig, as JSON.
    pub fn to_stored(&self) -> Secret {
        Secret::new(self.document("default").to_string())
    }

    pub fn from_stored(stored: &Secret) -> Result<Self> {
        #[derive(Deserialize)]
        struct Stored {
            clusters: [Named<Cluster>; 1],
            users: [Named<User>; 1],
            contexts: [Named<Context>; 1],
        }
        #[derive(Deserialize)]
        struct Named<T> {
            #[serde(alias = "cluster", alias = "user", alias = "context")]
            entry: T,
        }
        #[derive(Deserialize)]
        struct Context {
            namespace: Option<String>,
        }
        let Stored { clusters: [cluster], users: [user], contexts: [context] } =
            parse_stored(stored, "kubeconfig")?;
        Ok(Self { cluster: cluster.entry, user: user.entry, namespace: context.entry.namespace })
    }

    /// With context, cluster and user all called `name`.
    pub(crate) fn document(&self, name: &str) -> Value {
        let mut context = json!({"cluster": name, "user": name});
        if let Some(namespace) = &self.namespace {
            context["namespace"] = json!(namespace);
        }
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "clusters": [{"name": name, "cluster": self.cluster}],
            "users": [{"name": name, "user": self.user}],
            "contexts": [{"name": name, "context": context}],
        })
    }

    pub fn endpoint(&self) -> Endpoint {
        summary::endpoint(&self.cluster, &self.user, self.namespace.as_deref())
    }

    /// When the cluster's CA ends. While one is rotated, a bundle holds the old and the new, and the new counts.
    pub fn authority_expiry(&self) -> Option<Timestamp> {
        let ends =
            self.cluster.certificate_authority_data.as_ref()?.blocks("CERTIFICATE").filter_map(|der| {
                Timestamp::from_second(pem::parse_certificate(&der)?.validity().not_after.timestamp()).ok()
            });
        ends.max()
    }

    pub fn exec(&self) -> Option<ExecCommand> {
        self.user.exec.as_ref().map(review::shown)
    }

    /// Over the plugin's command, arguments and environment, masked values included.
    pub fn exec_digest(&self) -> Option<String> {
        self.user.exec.as_ref().map(|exec| schema::digest(&(&exec.command, &exec.args, &exec.env)))
    }

    /// Equal where two clusters share one credential.
    pub fn user_digest(&self) -> String {
        let user = User { impersonation: Impersonation::default(), ..self.user.clone() };
        // A plugin that is told the cluster may answer differently for each.
        let told = user.exec.as_ref().is_some_and(|exec| exec.provide_cluster_info);
        schema::digest(&(user, told.then_some(&self.cluster)))
    }

    /// Whether it names the same server with the same trust and, as far as can be seen, the same user.
    pub fn is_renewal_of(&self, earlier: &Self) -> bool {
        let [now, before] = [self, earlier].map(|kubeconfig| kubeconfig.endpoint().credential);
        self.has_same_server(earlier) && (now.kind, now.subject) == (before.kind, before.subject)
    }

    /// The same address, reached the same way and with the same trust.
    pub fn has_same_server(&self, other: &Self) -> bool {
        self.cluster == other.cluster
    }

    /// The server's address, if another computer can use it as it is. `authority` is the only PEM bundle
    /// that the other would trust, where that is known.
    pub fn address_for_others(&self, authority: Option<&str>) -> Option<String> {
        let cluster = &self.cluster;
        let url = address::server(&cluster.server, "https").ok()?;
        let trusted = cluster.certificate_authority_data.as_ref()?.certificates();
        let is_shared = |theirs: &str| {
            Pem::new(theirs.as_bytes()).certificates().iter().any(|theirs| trusted.contains(theirs))
        };
        let is_plain = url.path() == "/" && cluster.proxy_url.is_none() && cluster.tls_server_name.is_none();
        let is_local = address::is_loopback(&url) || matches!(address::host(&url), "0.0.0.0" | "::");
        (is_plain && !is_local && authority.is_none_or(is_shared)).then(|| address::origin(&url))
    }

    /// `None` where `sign_in` is needed.
    pub fn fixed_credential(&self) -> Option<Credential> {
        (!self.user.signs_in()).then(|| Credential::written_in(&self.user))
    }

    /// Runs the plugin or renews the OIDC token. `previous` is the credential that expired or was
    /// rejected, and `on_output` gets each line that a plugin prints for the user. Dropping the future
    /// kills the plugin.
    ///
    /// A failure has the code `NeedsSignIn`, except that an issuer that cannot be reached is transient.
    pub async fn sign_in(
        &self,
        previous: Option<&Credential>,
        interaction: Interaction,
        on_output: &(dyn Fn(String) + Send + Sync),
    ) -> Result<Credential> {
        let written = Credential::written_in(&self.user);
        let issued = match (&self.user.exec, &self.user.auth_provider) {
            (Some(exec), _) => plugin::run(exec, &self.cluster, interaction, on_output).await,
            (None, Some(provider)) => oidc::sign_in(provider, written, previous).await,
            (None, None) => Ok(written),
        };
        issued.map_err(|error| {
            if error.is_transient() { error } else { Error { code: ErrorCode::NeedsSignIn, ..error } }
        })
    }
}

/// The parser's own message is dropped, because it may quote a value.
pub(crate) fn parse_stored<T: DeserializeOwned>(stored: &Secret, what: &str) -> Result<T> {
    serde_json::from_str(stored.expose()).map_err(|_| {
        Error::new(
            ErrorCode::Storage,
            format!("The stored {what} cannot be read."),
            "Replace the cluster's kubeconfig, or restore a backup.",
        )
    })
}

impl fmt::Debug for Kubeconfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kubeconfig").field("server", &self.cluster.server).finish_non_exhaustive()
    }
}
