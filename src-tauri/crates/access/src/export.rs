//! Kubeconfigs written for kubectl.

use keelyard_model::{Error, Result, Secret};

use crate::auth::plugin;
use crate::schema::{Exec, Variable};
use crate::{Credential, Kubeconfig, address, yaml};

impl Kubeconfig {
    /// Everything that kubectl needs. A plugin stays a plugin; `issued` brings an OIDC user's tokens
    /// up to date.
    pub fn export_with_secrets(&self, context: &str, issued: Option<&Credential>) -> Result<Secret> {
        let mut exported = self.clone();
        if let (Some(oidc), Some(issued)) = (&mut exported.user.auth_provider, issued) {
            for (key, value) in [("id-token", &issued.token), ("refresh-token", &issued.refresh_token)] {
                oidc.config.extend(value.clone().map(|value| (key.to_owned(), value)));
            }
        }
        exported.to_yaml(context).map(Secret::new)
    }

    /// Holds no secret: kubectl gets the credential by running `command`.
    pub fn export_with_plugin(
        &self,
        context: &str,
        command: &str,
        args: &[String],
        env: &[(String, String)],
    ) -> Result<String> {
        if self.user.username.is_some() && !self.user.has_certificate() {
            return Err(plugin::cannot_carry_password());
        }
        let mut exported = Self { user: self.user.without_credential(), ..self.clone() };
        exported.cluster.extensions.clear();
        exported.user.exec = self.user.has_credential().then(|| Exec {
            api_version: plugin::API_VERSION.into(),
            command: command.into(),
            args: args.into(),
            env: env.iter().cloned().map(|(name, value)| Variable { name, value }).collect(),
            ..Exec::default()
        });
        let Some(warning) = self.export_warning() else { return exported.to_yaml(context) };
        exported.cluster.proxy_url = None;
        Ok(format!("# {warning}\n{}", exported.to_yaml(context)?))
    }

    /// What `export_with_plugin` has to leave out, and what to do about it.
    pub fn export_warning(&self) -> Option<String> {
        let proxy = address::proxy(self.cluster.proxy_url.as_deref()?, "").ok()?;
        address::login(&proxy).map(|_| {
            format!(
                "The proxy {} needs a password, so it is left out. Give it to kubectl in HTTPS_PROXY.",
                address::origin(&proxy)
            )
        })
    }

    fn to_yaml(&self, context: &str) -> Result<String> {
        if context.is_empty() {
            return Err(Error::invalid("The context has no name.", "Give it one."));
        }
        Ok(yaml::write(&(&self.document(context)).into()))
    }
}
