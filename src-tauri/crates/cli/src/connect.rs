//! `keelyard connect` and `keelyard sign-in`.

use std::path::Path;

use keelyard_app::{Interaction, MAX_KUBECONFIG_BYTES};
use keelyard_model::text::{count, shell_quote};
use keelyard_model::{
    Candidate, Cluster, Consent, Error, ErrorCode, ExecCommand, Import, ImportChoice, ImportTarget, Result,
    SecretRef,
};

use crate::adopting::is_adopted;
use crate::arguments::Connect;
use crate::output::{self, note};
use crate::{Cli, Failure, Outcome, input};

enum Decision {
    Save(ImportChoice),
    Unchanged(Box<Cluster>),
}

impl Cli {
    pub async fn connect(&self, mut options: Connect) -> Outcome {
        options.all |= options.members && options.context.is_none();
        if options.all && options.name.is_some() {
            return Err(Failure::Misuse(Error::invalid(
                "--name names one cluster.",
                "Choose it with --context.",
            )));
        }
        self.unlock().await?;
        let import = self.import(&options).await?;
        import.problems.iter().for_each(|problem| note(format!("warning: {}", problem.message)));
        let candidates =
            if options.all { import.contexts.iter().collect() } else { vec![choose(&import, &options)?] };

        let (mut choices, mut connected, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for candidate in &candidates {
            match self.decide(candidate, &options).await {
                Ok(Decision::Save(choice)) => choices.push(choice),
                Ok(Decision::Unchanged(cluster)) => connected.push(("Already connected:", *cluster)),
                Err(error) => failures.push((candidate.key, error)),
            }
        }
        let test = options.test || !options.all;
        for outcome in self.app.save_import(&import.id, choices, test, Interaction::Terminal).await? {
            let existing = import.contexts[outcome.key].existing.as_ref();
            connected.extend(outcome.cluster.map(|cluster| {
                let is_update = existing.is_some_and(|existing| existing.id == cluster.id)
                    || options.replace && !options.all;
                (if is_update { "Updated" } else { "Connected" }, cluster)
            }));
            failures.extend(outcome.error.map(|error| (outcome.key, error)));
        }
        if !options.all
            && let Some((_, error)) = failures.pop()
        {
            return Err(error.into());
        }
        for (_, cluster) in &mut connected {
            let mut details = cluster.details.clone();
            details.labels.extend(options.label.clone());
            if details != cluster.details {
                *cluster = self.app.edit(&cluster.id, details).await?;
            }
        }
        let clusters: Vec<_> = connected.iter().map(|(_, cluster)| cluster).collect();
        self.out.show(&clusters, || {
            connected.iter().map(|(verb, cluster)| format!("{verb} {}", cluster.details.name)).collect()
        })?;
        for (key, error) in &failures {
            output::error(&Error {
                message: format!("{}: {}", import.contexts[*key].context, error.message),
                ..error.clone()
            });
        }
        if failures.is_empty() {
            return Ok(());
        }
        let message =
            format!("{} of {} could not be connected.", failures.len(), count(candidates.len(), "context"));
        Err(Error::invalid(message, "See the reasons above. Any others are saved.").into())
    }

    pub async fn sign_in(&self, name: &str, allow_exec: bool) -> Outcome {
        let cluster = self.unlocked_cluster(name).await?;
        let unapproved = self.app.unapproved_exec(&cluster.id).await?;
        if let Some(exec) = &unapproved {
            approve_exec(name, exec, allow_exec, true).await?;
        }
        let greeting = self.app.sign_in(&cluster.id, unapproved.is_some(), Interaction::Terminal).await?;
        let user = greeting.user.as_ref().map(|user| format!(" as {user}")).unwrap_or_default();
        self.out.say(&greeting, format!("Signed in to {name}{user}"))
    }

    async fn import(&self, options: &Connect) -> Result<Import> {
        if let Some(name) = &options.from {
            let id = self.app.cluster_named(name).await?.id;
            return match options.secret.clone() {
                Some((namespace, name)) => {
                    self.app
                        .import_secrets(&id, &[SecretRef { namespace, name }], Interaction::Terminal)
                        .await
                }
                None => self.app.import_hub(&id, Interaction::Terminal).await,
            };
        }
        let path = options.file.as_deref().unwrap_or(Path::new("-"));
        // A pipe, as from `<(…)`, can be read only once and has no folder, so it counts as a paste.
        if path == Path::new("-") || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir()) {
            return self.app.import_text(input::read(path, MAX_KUBECONFIG_BYTES).await?, "The input").await;
        }
        self.app.import_files(vec![path.to_owned()], true).await
    }

    async fn decide(&self, candidate: &Candidate, options: &Connect) -> Result<Decision> {
        if let Some(problem) = &candidate.problem {
            return Err(problem.clone());
        }
        candidate
            .warnings
            .iter()
            .for_each(|warning| note(format!("warning: {}: {warning}", candidate.context)));
        let name = options.name.as_deref().map(str::trim);
        let existing =
            candidate.existing.as_ref().filter(|existing| name.is_none_or(|name| name == existing.name));
        let target = match (existing, name) {
            (Some(existing), _) => {
                let cluster = self.app.cluster(&existing.id).await?;
                if !existing.changed && candidate.exec.is_none() && !options.replace {
                    return Ok(Decision::Unchanged(cluster.into()));
                }
                if existing.changed && !options.replace && !existing.renews {
                    return Err(Error::conflict(
                        format!(
                            "\"{}\" was connected from a context of this name, but this one differs.",
                            existing.name
                        ),
                        "Add --replace to update it, or --name with another name to keep both.",
                    ));
                }
                replacing(cluster, name)?
            }
            (None, _) if options.replace && !options.all => {
                replacing(self.app.cluster_named(name.unwrap_or(&candidate.context)).await?, name)?
            }
            (None, name) => {
                let mut details = candidate.suggested.clone();
                details.name = name.map_or(details.name, str::to_owned);
                details.labels.extend(options.label.clone());
                ImportTarget::New { details: details.checked()? }
            }
        };
        let may_ask = !options.all;
        if let Some(exec) = &candidate.exec {
            approve_exec(&candidate.context, exec, options.allow_exec, may_ask).await?;
        }
        if !candidate.files.is_empty() {
            note(format!("{} reads these files, and may send them to its server:", candidate.context));
            candidate.files.iter().for_each(|file| note(format!("  {file}")));
            consent(options.allow_files, may_ask, "Reading those files", "--allow-files").await?;
        }
        let consent = Consent { exec: candidate.exec.is_some(), files: !candidate.files.is_empty() };
        Ok(Decision::Save(ImportChoice { key: candidate.key, consent, target }))
    }
}

/// A context that merely shares a created cluster's name must not cost it its admin credential.
fn replacing(cluster: Cluster, name: Option<&str>) -> Result<ImportTarget> {
    if cluster.provider.is_some() && name.is_none() {
        let message = format!(
            "\"{}\" {}, and this would replace its admin credential.",
            cluster.details.name,
            if is_adopted(&cluster) { "was connected from its cloud account" } else { "was created here" }
        );
        return Err(Error::conflict(message, "If you mean that, name it with --name."));
    }
    Ok(ImportTarget::Replace { id: cluster.id })
}

fn choose<'a>(import: &'a Import, options: &Connect) -> Result<&'a Candidate> {
    let contexts = &import.contexts;
    let (found, message) = match &options.context {
        Some(name) => (
            contexts.iter().find(|found| found.context == *name),
            format!("There is no context named \"{name}\"."),
        ),
        None => {
            let only = contexts.first().filter(|_| contexts.len() == 1);
            (
                contexts.iter().find(|found| found.current).or(only),
                "The kubeconfig has no current context.".into(),
            )
        }
    };
    found.ok_or_else(|| {
        let names: Vec<_> = contexts.iter().take(10).map(|candidate| candidate.context.as_str()).collect();
        let more = if contexts.len() > names.len() { ", …" } else { "" };
        Error::new(
            ErrorCode::NotFound,
            message,
            format!("Use --all, or --context with one of: {}{more}", names.join(", ")),
        )
    })
}

async fn approve_exec(context: &str, exec: &ExecCommand, allowed: bool, may_ask: bool) -> Result<()> {
    note(format!("{context} signs in by running this program on your computer:"));
    let variables =
        exec.env.iter().map(|(name, value)| format!("{}={}", shell_quote(name), shell_quote(value)));
    let words = variables.chain([&exec.command].into_iter().chain(&exec.args).map(|word| shell_quote(word)));
    note(format!("  {}", words.collect::<Vec<_>>().join(" ")));
    consent(allowed, may_ask, "Running that program", "--allow-exec").await
}

async fn consent(allowed: bool, may_ask: bool, deed: &str, flag: &str) -> Result<()> {
    if allowed || may_ask && input::confirm("Allow it?").await? {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::NeedsConsent,
        format!("{deed} needs your consent."),
        format!("If you trust it, add {flag}."),
    ))
}
