//! A report to attach to a bug, with secrets removed.

mod log_tail;
mod secrets;

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};
use std::time::Duration;

use keelyard_model::text::{one_line, without_quote};
use keelyard_model::{Error, Operation, Result, Timestamp, VaultMode};

use crate::{App, Redactor, Settings, blocking, within};

const MOST_OPERATIONS: usize = 10;
/// A keychain that hangs may be the very thing to report.
const VAULT_PATIENCE: Duration = Duration::from_secs(10);

/// Works without an app too, and then says why there is none. `facts` are the caller's own lines.
pub async fn diagnostics(
    settings: Option<&Settings>,
    app: Result<&App>,
    facts: Vec<String>,
) -> Result<String> {
    let mut lines = vec![
        format!("Keelyard {}", env!("CARGO_PKG_VERSION")),
        format!("Written: {}", Timestamp::now().strftime("%Y-%m-%d %H:%M UTC")),
        format!("System: {} ({OS}, {ARCH})", sysinfo::System::long_os_version().unwrap_or_default()),
    ];
    lines.extend(facts);
    let folder = settings.map(|settings| settings.folder.clone());
    lines.extend(folder.iter().map(|folder| format!("Data folder: {}", folder.display())));

    let mut redactor = Redactor::default();
    settings.iter().flat_map(|settings| &settings.passphrase).for_each(|secret| redactor.learn(secret));
    let mut ids = Vec::new();
    let described = match app {
        Ok(app) => app.describe(&mut lines, &mut redactor, &mut ids).await,
        Err(error) => Err(error),
    };
    lines.extend(described.err().map(|error| format!("Could not be read: {}", cause(&error))));

    blocking(move || {
        lines.extend([String::new(), "End of the log".into()]);
        lines.extend(folder.iter().flat_map(|folder| log_tail::read(folder)));
        let text: String = lines.iter().map(|line| one_line(line) + "\n").collect();
        // An id is long enough to be taken for a secret. Its start is enough to follow it through the log.
        let text = ids.iter().fold(text, |text, id| text.replace(id, id.get(..8).unwrap_or(id)));
        redactor.redact(&without_home(text))
    })
    .await
}

impl App {
    async fn describe(
        &self,
        lines: &mut Vec<String>,
        redactor: &mut Redactor,
        ids: &mut Vec<String>,
    ) -> Result<()> {
        lines.push(format!("Vault: {}", self.describe_vault(redactor).await?));
        let (records, accounts) = (self.store.clusters().await?, self.store.accounts().await?);
        let providers =
            records.iter().map(|record| record.cluster.provider.as_deref().unwrap_or("connected"));
        lines.push(format!("Clusters: {}", tally(providers)));
        lines.push(format!("Accounts: {}", tally(accounts.iter().map(|account| account.provider.as_str()))));

        let operations = self.operations().await?;
        lines.extend([String::new(), format!("Operations: {}", operations.len())]);
        lines.extend(operations.iter().take(MOST_OPERATIONS).flat_map(describe_operation));
        ids.extend(records.iter().map(|record| record.id().to_string()));
        ids.extend(operations.iter().flat_map(|each| [each.id.to_string(), each.cluster_id.to_string()]));
        Ok(())
    }

    /// Sets up no vault, and asks for no passphrase.
    async fn describe_vault(&self, redactor: &mut Redactor) -> Result<String> {
        let kind = match self.store.vault_mode().await? {
            None => return Ok("not set up".into()),
            Some(VaultMode::Keychain) => "keychain",
            Some(VaultMode::Passphrase) => "passphrase",
        };
        let status = within(VAULT_PATIENCE, "The vault", self.vault_status()).await;
        if !self.store.is_unlocked() {
            let problem = status.map_or_else(Some, |status| status.problem).as_ref().map(cause);
            let locked = format!("{kind}, locked, so secrets were found by their shape alone.");
            return Ok(format!("{locked} {}", problem.unwrap_or_default()).trim_end().into());
        }
        Ok(match self.teach_secrets(redactor).await? {
            0 => format!("{kind}, open"),
            unreadable => format!("{kind}, open; entries that cannot be read: {unreadable}"),
        })
    }
}

fn describe_operation(operation: &Operation) -> Vec<String> {
    let Operation { id, title, state, spec, .. } = operation;
    let started = operation.started_at.strftime("%Y-%m-%d %H:%M");
    let mut lines = vec![format!("{started} {id} {title} ({}): {state:?}", spec.provider)];
    lines.extend(operation.error.iter().map(|error| format!("  {}", cause(error))));
    for step in &operation.steps {
        lines.extend(step.run.error.iter().map(|error| format!("  {}: {}", step.title, cause(error))));
    }
    lines
}

fn cause(error: &Error) -> String {
    format!("{} ({:?})", without_quote(&error.message), error.code)
}

/// "3 (2 connected, 1 local)".
fn tally<'a>(kinds: impl Iterator<Item = &'a str>) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    kinds.for_each(|kind| *counts.entry(kind).or_default() += 1);
    let parts: Vec<_> = counts.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
    match counts.values().sum::<usize>() {
        0 => "0".into(),
        total => format!("{total} ({})", parts.join(", ")),
    }
}

/// The home folder's path holds the user's name. The log doubles backslashes in quoted text.
fn without_home(text: String) -> String {
    let Some(home) = dirs::home_dir().filter(|home| home.parent().is_some()) else { return text };
    let home = home.display().to_string();
    let home = home.trim_end_matches(std::path::is_separator);
    text.replace(home, "~").replace(&home.replace('\\', r"\\"), "~")
}
