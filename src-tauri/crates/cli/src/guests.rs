//! The commands on scoped credentials for guest clusters.

use std::path::PathBuf;

use keelyard_app::{Interaction, ROTATE_CREDENTIAL, confirmed};
use keelyard_model::text::{count, shell_quote};
use keelyard_model::{
    CredentialUser, Error, ErrorCode, GuestCredential, GuestDelivery, GuestGrant, GuestRequest, Result,
    Timestamp,
};
use serde_json::json;

use crate::arguments::{GuestCommand, IssueGuest, WhichGuest};
use crate::operations::{go_ahead, to_be_typed, typed_name};
use crate::output::{self, minute, note, or_dash, table, word};
use crate::{Cli, Failure, Outcome, input};

impl Cli {
    pub async fn guest(&self, command: GuestCommand) -> Outcome {
        self.unlock().await?;
        match command {
            GuestCommand::Issue(options) => self.issue_guest(options).await,
            GuestCommand::List => self.list_guests().await,
            GuestCommand::Kubeconfig { guest, file, force } => {
                file.iter().try_for_each(|path| input::check_free(path, force))?;
                self.export_guest(&self.which_guest(&guest).await?, file).await
            }
            GuestCommand::Rotate { guest, yes } => {
                let guest = self.which_guest(&guest).await?;
                match &guest.created {
                    Some(cluster) => self.rotate_created(cluster, yes).await,
                    None => self.rotate_guest(&guest, yes).await,
                }
            }
            GuestCommand::Revoke { guest, yes } => {
                self.revoke_guest(&self.which_guest(&guest).await?, yes).await
            }
            GuestCommand::Forget(guest) => {
                let guest = self.which_guest(&guest).await?;
                self.app.forget_guest(&guest.id).await?;
                guest.left.iter().for_each(|left| note(format!("Left as it is: {}", left.message)));
                self.out.say(&guest, format!("Forgot the credential of {}", guest.request.guest))
            }
        }
    }

    async fn issue_guest(&self, options: IssueGuest) -> Outcome {
        let terms = self
            .provider_of_account(&options.account)
            .await?
            .and_then(|info| info.guests)
            .unwrap_or_default();
        let delivery = match &options.deliver_to {
            Some(cluster) => Some(GuestDelivery {
                cluster: self.app.cluster_named(cluster).await?.id,
                namespace: options.deliver_namespace.unwrap_or(terms.manager_namespace),
            }),
            None => None,
        };
        let request = GuestRequest {
            guest: options.name,
            namespace: options.namespace,
            lifetime_seconds: options.lifetime,
            storage: !options.no_storage,
            address: options.address,
            delivery,
        };
        if request.storage && !terms.storage_warning.is_empty() {
            note(format!("warning: {} --no-storage leaves those rights out.", terms.storage_warning));
        }
        let issued =
            self.app.issue_guest(&options.account, request, Interaction::Terminal).await.map_err(at_flag)?;
        self.show_token("Issued", &issued)
    }

    async fn rotate_guest(&self, guest: &GuestCredential, yes: bool) -> Outcome {
        self.app.permit_guest_change(&guest.id).await?;
        let name = &guest.request.guest;
        let until = match guest.request.delivery {
            Some(_) => format!(
                "Its manager then restarts Kubernetes on the nodes of {name}. Until its cloud provider and \
                 storage driver have restarted too"
            ),
            None => format!("Until {name} has the new kubeconfig"),
        };
        note(format!(
            "warning: Rotating ends the old token at once. {until}, it cannot manage its load balancers and volumes."
        ));
        if !yes {
            go_ahead().await?;
        }
        self.show_token("Rotated", &self.app.rotate_guest(&guest.id, Interaction::Terminal).await?)
    }

    async fn rotate_created(&self, cluster: &CredentialUser, yes: bool) -> Outcome {
        // A forgotten cluster's name may be another's by now.
        if self.app.cluster(&cluster.id).await?.forgotten_at.is_some() {
            let message = format!("That credential belongs to the forgotten cluster \"{}\".", cluster.name);
            return Err(Error::conflict(message, "`keelyard restore` brings it back.").into());
        }
        self.act(&cluster.name, ROTATE_CREDENTIAL, yes).await
    }

    fn show_token(&self, verb: &str, guest: &GuestCredential) -> Outcome {
        let GuestCredential { request, grant, delivered_to, .. } = guest;
        grant.iter().flat_map(|grant| &grant.notes).for_each(note);
        if request.delivery.is_none() {
            note(format!(
                "Give the guest its kubeconfig, from `keelyard guest kubeconfig {}`.",
                selector(guest)
            ));
        }
        self.out.show(guest, || {
            let facts = grant.iter().flat_map(|grant| {
                [format!("Server: {}", grant.server), format!("Expires: {}", expiry(grant))]
            });
            let delivered = delivered_to.iter().map(|cluster| format!("Delivered to: {cluster}"));
            let done = format!("{verb} the credential of {} in {}", request.guest, request.namespace);
            [done].into_iter().chain(facts).chain(delivered).collect()
        })
    }

    async fn list_guests(&self) -> Outcome {
        let guests = self.app.guests().await?;
        self.out.show(&guests, || {
            if guests.is_empty() {
                note("None found.");
            }
            let header = ["GUEST", "NAMESPACE", "ACCOUNT", "STATE", "EXPIRES", "STORAGE", "DELIVERED TO"];
            table(&header, guests.iter().map(row))
        })
    }

    async fn export_guest(&self, guest: &GuestCredential, file: Option<PathBuf>) -> Outcome {
        if guest.grant.as_ref().is_some_and(has_expired) {
            note(format!(
                "warning: Its token has expired. `keelyard guest rotate {}` makes a new one.",
                selector(guest)
            ));
        }
        let Some(file) = file else {
            return self.print_kubeconfig(&self.app.guest_kubeconfig(&guest.id).await?);
        };
        let path = file.display().to_string();
        self.app.export_guest(&guest.id, file).await?;
        self.out
            .say(&json!({"path": path}), format!("Wrote the kubeconfig of {} to {path}", guest.request.guest))
    }

    async fn revoke_guest(&self, guest: &GuestCredential, yes: bool) -> Outcome {
        let name = &guest.request.guest;
        confirmed(to_be_typed(name, yes), self.app.permit_guest_change(&guest.id)).await?;
        // That of a created cluster is refused, so there is nothing to ask.
        let typed = typed_name(name, "revoke its credential", yes || guest.created.is_some()).await?;
        let revocation = self.app.revoke_guest(&guest.id, &typed, Interaction::Terminal).await?;
        if revocation.left.is_empty() {
            return self.out.say(&revocation, format!("Revoked the credential of {name}"));
        }
        self.out.show(&revocation, Vec::new)?;
        revocation.left.iter().for_each(output::error);
        Err(Error::conflict(
            format!(
                "The credential of {name} is only partly revoked: {} above.",
                count(revocation.left.len(), "problem")
            ),
            format!(
                "Revoke it again. Or remove the rest yourself, and run `keelyard guest forget {}`.",
                selector(guest)
            ),
        )
        .into())
    }

    /// Only one exact match will do, because the caller may be about to revoke it.
    async fn which_guest(&self, which: &WhichGuest) -> Result<GuestCredential, Failure> {
        let mut matches = self.app.guests().await?;
        matches.retain(|guest| {
            (guest.request.guest == which.name
                || guest.id.as_str() == which.name
                || guest.created.as_ref().is_some_and(|cluster| cluster.name == which.name))
                && which.namespace.as_ref().is_none_or(|namespace| *namespace == guest.request.namespace)
                && which.account.as_ref().is_none_or(|account| *account == guest.account)
        });
        let forgotten = self.app.forgotten().await?;
        let is_current = |guest: &GuestCredential| {
            guest.created.as_ref().is_none_or(|own| forgotten.iter().all(|cluster| cluster.id != own.id))
        };
        if matches.iter().any(is_current) {
            matches.retain(is_current);
        }
        if matches.len() > 1 {
            let choice =
                |guest: &GuestCredential| format!("`{}` (or its id, `{}`)", selector(guest), guest.id);
            let choices: Vec<_> = matches.iter().map(choice).collect();
            let message = format!("Several guests are named \"{}\".", which.name);
            return Err(Failure::Misuse(Error::invalid(
                message,
                format!("Say which: {}.", choices.join(" or ")),
            )));
        }
        matches.pop().ok_or_else(|| {
            let message = format!("There is no such credential for a guest named \"{}\".", which.name);
            Error::new(ErrorCode::NotFound, message, "`keelyard guest list` shows them.").into()
        })
    }
}

/// The words that name it on the command line, whatever others there are.
fn selector(guest: &GuestCredential) -> String {
    let [name, namespace, account] =
        [&guest.request.guest, &guest.request.namespace, &guest.account].map(|word| shell_quote(word));
    format!("{name} --namespace {namespace} --account {account}")
}

fn at_flag(error: Error) -> Error {
    let flag = match error.field.as_deref() {
        Some("lifetimeSeconds") => "lifetime",
        Some("delivery.cluster") => "deliver-to",
        Some("delivery.namespace") => "deliver-namespace",
        _ => return error,
    };
    error.at(flag)
}

fn has_expired(grant: &GuestGrant) -> bool {
    grant.expires_at.is_some_and(|end| end <= Timestamp::now())
}

fn expiry(grant: &GuestGrant) -> String {
    let passed = if has_expired(grant) { " (expired)" } else { "" };
    grant.expires_at.map_or_else(|| "never".into(), |end| minute(end) + passed)
}

fn row(guest: &GuestCredential) -> Vec<String> {
    let GuestCredential { request, created, .. } = guest;
    let holder = match (created, &request.delivery) {
        (Some(cluster), _) => Some(format!("{} (created here)", cluster.name)),
        (None, Some(_)) => Some(guest.delivered_to.clone().unwrap_or_else(|| "a forgotten cluster".into())),
        (None, None) => None,
    };
    vec![
        request.guest.clone(),
        request.namespace.clone(),
        guest.account.clone(),
        word(&guest.state),
        or_dash(guest.grant.as_ref().map(expiry)),
        if request.storage { "yes" } else { "no" }.into(),
        or_dash(holder),
    ]
}
