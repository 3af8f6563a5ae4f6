//! One context with its cluster and user, before any file that it names is read.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_model::{Endpoint, Error, ExecCommand, Result, Timestamp, text};

use crate::auth::{review, summary};
use crate::load::{MAX_VALUE_BYTES, checked_token};
use crate::net::tls;
use crate::pem::Pem;
use crate::schema::{self, AuthProvider, Cluster, User};
use crate::{Kubeconfig, address, files};

#[derive(Clone)]
pub struct Entry {
    cluster: Arc<Cluster>,
    user: Arc<User>,
    namespace: Option<String>,
    notes: Vec<String>,
}

impl Entry {
    /// Settles what depends on both cluster and user. Afterwards the server's address has a scheme
    /// and no password, and there is no credential unless it is reached over TLS.
    pub(crate) fn new(
        mut cluster: Arc<Cluster>,
        mut user: Arc<User>,
        namespace: Option<String>,
    ) -> Result<Self> {
        if user.exec.as_ref().is_some_and(review::is_keelyard) {
            return Err(Error::conflict(
                "Keelyard wrote this context for kubectl, so its cluster is already connected.",
                "Find it in the list of clusters. To move it to another computer, use a backup.",
            ));
        }
        let has_authority =
            cluster.certificate_authority.is_some() || cluster.certificate_authority_data.is_some();
        let means_tls = has_authority || cluster.insecure_skip_tls_verify || user.has_certificate();
        let url = address::server(&cluster.server, if means_tls { "https" } else { "http" })?;
        if !cluster.server.starts_with(&format!("{}://", url.scheme()))
            || cluster.server.contains(['@', '?', '#'])
        {
            Arc::make_mut(&mut cluster).server = address::base(&url);
        }
        cluster.proxy_url.as_deref().map(|proxy| address::proxy(proxy, "\"proxy-url\"")).transpose()?;
        if let Some((name, password)) = address::login(&url)
            && !(user.has_token() || user.signs_in() || user.username.is_some())
        {
            let user = Arc::make_mut(&mut user);
            (user.username, user.password) = (Some(name), Some(password));
        }
        if !cluster.uses_tls() {
            user = Arc::new(user.without_credential());
            let cluster = Arc::make_mut(&mut cluster);
            (cluster.certificate_authority, cluster.certificate_authority_data) = (None, None);
        } else if has_authority && cluster.insecure_skip_tls_verify {
            return Err(Error::invalid(
                "The cluster has both a certificate authority and \"insecure-skip-tls-verify\".",
                "Remove \"insecure-skip-tls-verify\", so that the server's certificate is checked.",
            ));
        }
        Ok(Self { cluster, user, namespace, notes: vec![] })
    }

    pub(crate) fn noting(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    pub fn endpoint(&self) -> Endpoint {
        summary::endpoint(&self.cluster, &self.user, self.namespace.as_deref())
    }

    /// What the user should know before connecting, in full sentences.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.notes.clone();
        if !self.cluster.uses_tls() {
            warnings.push("It is reached over plain HTTP, so no credential is sent.".into());
        } else if self.cluster.insecure_skip_tls_verify {
            warnings.push("The server's certificate is not checked, so others could pose as it.".into());
        }
        if let Some(expiry) = self.endpoint().credential.expires_at.filter(|at| *at < Timestamp::now()) {
            warnings.push(format!("Its credential expired on {}.", summary::moment(expiry)));
        }
        if self.user.auth_provider.as_ref().is_some_and(|oidc| oidc.get("refresh-token").is_some()) {
            warnings.push(
                "If its issuer lets a refresh token be used only once, the original kubeconfig will stop \
                 working when Keelyard renews the sign-in."
                    .into(),
            );
        }
        warnings
    }

    pub fn exec(&self) -> Option<ExecCommand> {
        self.user.exec.as_ref().map(review::shown)
    }

    /// What `inline` would read.
    pub fn files(&self) -> Vec<PathBuf> {
        let (cluster, user) = (&self.cluster, &self.user);
        let named =
            [&cluster.certificate_authority, &user.client_certificate, &user.client_key, &user.token_file];
        let issuer = user.auth_provider.as_ref().and_then(|oidc| oidc.get(AuthProvider::AUTHORITY_FILE));
        let mut files: Vec<_> = named.into_iter().flatten().cloned().chain(issuer.map(Into::into)).collect();
        files.dedup();
        files
    }

    /// Of the entry as written, not of the content of its `files`.
    pub fn digest(&self) -> String {
        schema::digest(&(&self.cluster, &self.user, &self.namespace))
    }

    /// Reads its `files`, and checks the certificates and the key. Blocks.
    pub fn inline(&self) -> Result<Kubeconfig> {
        let (mut cluster, mut user) = (Cluster::clone(&self.cluster), User::clone(&self.user));
        for (path, data) in [
            (&mut cluster.certificate_authority, &mut cluster.certificate_authority_data),
            (&mut user.client_certificate, &mut user.client_certificate_data),
            (&mut user.client_key, &mut user.client_key_data),
        ] {
            if let Some(path) = path.take() {
                *data = Some(Pem::new(&files::read_regular(&path, MAX_VALUE_BYTES)?));
            }
        }
        if let Some(path) = user.token_file.take() {
            // As in kubectl, the file wins, and the inline token stands in when it cannot be read.
            user.token = Some(read_token(&path).or_else(|error| user.token.take().ok_or(error))?);
        }
        if let Some(oidc) = &mut user.auth_provider
            && let Some(path) = oidc.config.remove(AuthProvider::AUTHORITY_FILE)
        {
            let bundle = files::read_regular(Path::new(&path), MAX_VALUE_BYTES)?;
            oidc.config.insert(AuthProvider::AUTHORITY_DATA.into(), BASE64_STANDARD.encode(bundle));
        }
        cluster.certificate_authority_data.as_ref().map(tls::Authorities::new).transpose()?;
        if let (Some(certificate), Some(key)) = (&user.client_certificate_data, &user.client_key_data) {
            tls::identity(certificate, key)?;
        }
        Ok(Kubeconfig { cluster, user, namespace: self.namespace.clone() })
    }
}

fn read_token(path: &Path) -> Result<String> {
    let content = text::decode(&files::read_regular(path, MAX_VALUE_BYTES)?, &files::shown(path))?;
    checked_token(&content, "tokenFile")
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry").field("server", &self.cluster.server).finish_non_exhaustive()
    }
}
