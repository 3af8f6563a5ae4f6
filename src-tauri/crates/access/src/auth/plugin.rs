//! Runs an exec plugin and reads its answer. What it prints on standard output never reaches an error.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use jiff::SignedDuration;
use keelyard_model::text::{self, one_line};
use keelyard_model::{Error, Result, Timestamp};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::ChildStderr;
use tokio::time::timeout;

use super::{Credential, Interaction, launch, review, summary};
use crate::load::{MAX_VALUE_BYTES, checked_token};
use crate::net::tls;
use crate::pem::Pem;
use crate::process::{self, Family};
use crate::redact;
use crate::schema::{Cluster, Exec, InteractiveMode};
use crate::yaml;

/// What Keelyard speaks when it is itself kubectl's plugin.
pub(crate) const API_VERSION: &str = "client.authentication.k8s.io/v1";

const BACKGROUND_DEADLINE: Duration = Duration::from_secs(30);
const ATTENDED_DEADLINE: Duration = Duration::from_secs(300);
/// How long to read on after the plugin has exited, since a browser that it opened may hold its pipes.
const LINGER: Duration = Duration::from_millis(250);
/// kubectl asks again each time it starts, so a credential that states no expiry is not kept for ever.
const ASSUMED_LIFETIME: SignedDuration = SignedDuration::from_mins(10);
const MAX_LINE_BYTES: u64 = 8 << 10;
const MAX_LINES_SHOWN: usize = 500;
const LINES_IN_ERROR: usize = 3;

pub(crate) async fn run(
    exec: &Exec,
    cluster: &Cluster,
    interaction: Interaction,
    on_output: &(dyn Fn(String) + Send + Sync),
) -> Result<Credential> {
    let failed = |what: String, action: &str| {
        let name = redact::quoted(review::program_name(&exec.command));
        Error::invalid(format!("The sign-in program {name} {what}."), action)
    };
    let in_terminal = interaction == Interaction::Terminal;
    let interactive =
        in_terminal && io::stdin().is_terminal() && exec.interactive_mode != InteractiveMode::Never;
    if exec.interactive_mode == InteractiveMode::Always && !interactive {
        return Err(failed("needs a terminal".into(), "Sign in with the keelyard command, in a terminal."));
    }
    let mut launch = launch::prepare(exec, interaction).await?;
    (launch.command)
        .env("KUBERNETES_EXEC_INFO", request(exec, cluster, interactive).to_string())
        .stdin(if interactive { Stdio::inherit() } else { Stdio::null() })
        .stdout(Stdio::piped())
        .stderr(if in_terminal { Stdio::inherit() } else { Stdio::piped() });
    let mut family = Family::spawn(&mut launch.command, in_terminal && process::has_controlling_terminal())
        .map_err(|cause| {
        failed(format!("could not be started: {cause}"), "Check that it runs in a terminal.")
    })?;

    let deadline =
        if interaction == Interaction::Background { BACKGROUND_DEADLINE } else { ATTENDED_DEADLINE };
    let mut messages = Messages { secrets: review::secrets(exec), on_output, last: VecDeque::new() };
    let problem = match timeout(deadline, finish(&mut family, &mut messages)).await {
        Ok(Ok((status, output))) if status.success() => {
            return answer(&output, exec).map_err(|what| failed(what, "Update it, or check its arguments."));
        }
        Ok(Ok((status, _))) => match status.code() {
            Some(code) => format!("failed with exit code {code}"),
            None => "was killed".into(),
        },
        Ok(Err(cause)) => format!("was stopped: {cause}"),
        Err(_) => format!("did not finish within {} seconds", deadline.as_secs()),
    };
    Err(failed(problem + &messages.ending(), "Sign in again. If that fails, run the program in a terminal."))
}

pub(crate) fn cannot_carry_password() -> Error {
    Error::invalid(
        "This cluster has no token or client certificate, and kubectl takes nothing else from a plugin.",
        "Export the kubeconfig with its secrets instead.",
    )
}

fn request(exec: &Exec, cluster: &Cluster, interactive: bool) -> Value {
    let mut spec = json!({"interactive": interactive});
    if exec.provide_cluster_info {
        spec["cluster"] = json!(Cluster { extensions: vec![], ..cluster.clone() });
        spec["cluster"]["config"] = json!(cluster.extensions.first().map(|given| &given.extension));
    }
    json!({"kind": "ExecCredential", "apiVersion": exec.api_version, "spec": spec})
}

/// Waits for the plugin to exit, and gives its standard output.
async fn finish(family: &mut Family, messages: &mut Messages<'_>) -> io::Result<(ExitStatus, Vec<u8>)> {
    let (stdout, stderr) = (family.0.stdout.take(), family.0.stderr.take());
    let mut stdout = stdout.ok_or(io::ErrorKind::BrokenPipe)?.take(MAX_VALUE_BYTES as u64);
    let mut output = vec![];
    let status = {
        let collect = async {
            while stdout.read_buf(&mut output).await? > 0 {}
            if stdout.limit() == 0 { Err(io::Error::other("it printed more than 1 MiB")) } else { Ok(()) }
        };
        let mut reading = pin!(futures::future::try_join(collect, messages.relay(stderr)));
        tokio::select! {
            read = &mut reading => {
                read?;
                family.0.wait().await?
            }
            status = family.0.wait() => {
                timeout(LINGER, reading).await.ok().transpose()?;
                status?
            }
        }
    };
    Ok((status, output))
}

/// What the plugin prints for the user.
struct Messages<'a> {
    secrets: Vec<&'a str>,
    on_output: &'a (dyn Fn(String) + Send + Sync),
    last: VecDeque<String>,
}

impl Messages<'_> {
    async fn relay(&mut self, stderr: Option<ChildStderr>) -> io::Result<()> {
        let Some(mut stderr) = stderr.map(BufReader::new) else { return Ok(()) };
        let mut shown = 0;
        loop {
            let mut bytes = vec![];
            // A prompt has no line end, and is shown once nothing more follows.
            let mut limited = (&mut stderr).take(MAX_LINE_BYTES);
            if let Ok(read) = timeout(LINGER, limited.read_until(b'\n', &mut bytes)).await
                && read? == 0
            {
                return Ok(());
            }
            let line = one_line(redact::without(&String::from_utf8_lossy(&bytes), &self.secrets).trim_end());
            if line.is_empty() {
                continue;
            }
            if shown < MAX_LINES_SHOWN {
                shown += 1;
                (self.on_output)(line.clone());
            }
            if self.last.len() == LINES_IN_ERROR {
                self.last.pop_front();
            }
            self.last.push_back(line);
        }
    }

    fn ending(&mut self) -> String {
        let said = redact::gist(&self.last.make_contiguous().join(" "), &self.secrets);
        if said.is_empty() { said } else { format!(".{}{said}", text::QUOTE_LEAD) }
    }
}

/// An error completes "The sign-in program …".
fn answer(output: &[u8], exec: &Exec) -> Result<Credential, String> {
    let documents = text::decode(output, "").ok().and_then(|text| yaml::read(&text).ok());
    let answer = documents.unwrap_or_default().into_iter().next().unwrap_or_default();
    let status = answer.get("status");
    if status.pairs().is_empty() || !matches!(answer.get("kind").text(), "ExecCredential" | "") {
        return Err("did not print an ExecCredential with a status".into());
    }
    if ![exec.api_version.as_str(), ""].contains(&answer.get("apiVersion").text()) {
        return Err(format!(
            "answered in another version than {}, which the kubeconfig asks for",
            exec.api_version
        ));
    }
    let field = |key: &str| Some(status.get(key).text().trim().to_owned()).filter(|text| !text.is_empty());
    let token = field("token").map(|token| checked_token(&token, "token")).transpose();
    let mut credential =
        Credential { token: token.map_err(|_| "gave a token that cannot be sent")?, ..Credential::default() };
    match (field("clientCertificateData"), field("clientKeyData")) {
        (Some(certificate), Some(key)) => {
            let (certificate, key) = (Pem::new(certificate.as_bytes()), Pem::new(key.as_bytes()));
            tls::identity(&certificate, &key)
                .map_err(|_| "gave a certificate and a key that are not a pair")?;
            credential.identity = Some((certificate, key));
        }
        (None, None) if credential.token.is_some() => {}
        _ => return Err("gave neither a token nor a certificate with its key".into()),
    }
    let stated = field("expirationTimestamp").map(|text| text.parse::<Timestamp>()).transpose();
    // Go writes a time that was never set as the year 1.
    let stated = stated.map_err(|_| "gave an expiry that is not a date")?.filter(|at| at.as_second() > 0);
    let assumed = || summary::stated_expiry(&credential).unwrap_or(Timestamp::now() + ASSUMED_LIFETIME);
    Ok(Credential { expires_at: Some(stated.unwrap_or_else(assumed)), ..credential })
}
