//! Runs a script as root, whatever the login shell is and whatever it prints.
//!
//! The command line is fixed. Nothing is sent until the other side asks: the password when sudo prompts,
//! and the script when a root shell announces itself. Output before that announcement is not the script's.

use std::fmt::Write;

use keelyard_model::{Error, ErrorCode, Result};
use russh::{ChannelMsg, ChannelReadHalf};
use zeroize::Zeroizing;

use crate::Session;
use crate::connect::gist;
use crate::session::Writer;

// The command spells each mark with quotes inside, so that an echo of the command is not taken for one.
const BEGIN: &[u8] = b"keelyard-begin\n";
const PROMPT: &[u8] = b"keelyard-password";
const SUDO: &[u8] = b"keelyard-sudo\n";

/// Skips to the line that announces the script, so that a password which sudo left unread is never run.
/// `read` takes no byte past its line, which leaves the rest of the input to the script.
const ROOT_SHELL: &str = concat!(
    r#"echo keelyard-"begin" >&2; echo keelyard-"begin"; l=; "#,
    r#"until [ "$l" = keelyard-script ]; do read -r l || exit; done; "#,
    r#"IFS= read -r l || exit; eval "$(printf %b "$l")""#,
);
const PREAMBLE: &str = "unset l; cd /; export LC_ALL=C \
    PATH=\"/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin${PATH:+:$PATH}\"; ";
const KEPT_NOISE: usize = 64 << 10;

#[derive(Clone, PartialEq, Eq)]
pub struct Output {
    /// 255 where a signal ended the script.
    pub code: u32,
    pub stdout: Vec<u8>,
    /// Its last 64 KiB at least.
    pub stderr: String,
}

/// Standard output may be a token or a kubeconfig.
impl std::fmt::Debug for Output {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Output")
            .field("code", &self.code)
            .field("stderr", &self.stderr)
            .finish_non_exhaustive()
    }
}

pub(crate) struct Script<'a> {
    pub session: &'a Session,
    pub text: &'a str,
    pub input: &'a [u8],
    pub max_output: usize,
}

#[derive(Default)]
struct Streams {
    stdout: Vec<u8>,
    stderr: Vec<u8>,
}

impl Script<'_> {
    pub async fn run(&self) -> Result<Output> {
        let (mut reader, writer) = self.session.channel().await?;
        writer.0.exec(true, command(self.password().is_some())).await.map_err(|_| self.session.lost())?;
        let streams = self.become_root(&mut reader, &writer).await?;
        let send = async {
            let script = Zeroizing::new(as_one_line(self.text));
            // A script may end without reading its input, so only the reading side decides the outcome.
            if writer.0.data(script.as_bytes()).await.is_ok() && writer.0.data(self.input).await.is_ok() {
                _ = writer.0.eof().await;
            }
            std::future::pending().await
        };
        tokio::select! {
            outcome = self.collect(&mut reader, streams) => outcome,
            never = send => never,
        }
    }

    fn password(&self) -> Option<&str> {
        let password = self.session.sudo_password.as_ref()?.expose().lines().next()?;
        (!password.is_empty()).then_some(password)
    }

    async fn become_root(&self, reader: &mut ChannelReadHalf, writer: &Writer) -> Result<Streams> {
        let mut streams = Streams::default();
        let mut gave_password = false;
        loop {
            match reader.wait().await {
                Some(ChannelMsg::Data { data }) => keep_tail(&mut streams.stdout, &data),
                Some(ChannelMsg::ExtendedData { data, .. }) => keep_tail(&mut streams.stderr, &data),
                Some(ChannelMsg::Failure | ChannelMsg::Close) => {
                    return Err(self.no_root(streams, gave_password));
                }
                Some(_) => {}
                None => return Err(self.session.lost()),
            }
            if cut_through(&mut streams.stdout, BEGIN) {
                return Ok(streams);
            }
            if let Some(password) = self.password()
                && cut_through(&mut streams.stderr, PROMPT)
            {
                if gave_password {
                    return Err(self.wrong_password());
                }
                gave_password = true;
                let line = Zeroizing::new([password, "\n"].concat());
                writer.0.data(line.as_bytes()).await.map_err(|_| self.session.lost())?;
            }
        }
    }

    async fn collect(&self, reader: &mut ChannelReadHalf, mut streams: Streams) -> Result<Output> {
        let mut code = None;
        while let Some(message) = reader.wait().await {
            match message {
                ChannelMsg::Data { data } => streams.stdout.extend_from_slice(&data),
                ChannelMsg::ExtendedData { data, .. } => keep_tail(&mut streams.stderr, &data),
                ChannelMsg::ExitStatus { exit_status } => code = Some(exit_status),
                ChannelMsg::ExitSignal { .. } => code = Some(255),
                // The exit code can overtake output, so only a proper close shows that all of it came.
                ChannelMsg::Close => {
                    let Some(code) = code else { break };
                    cut_through(&mut streams.stderr, BEGIN);
                    let stderr = String::from_utf8_lossy(&streams.stderr).into_owned();
                    return Ok(Output { code, stdout: streams.stdout, stderr });
                }
                _ => {}
            }
            if streams.stdout.len() > self.max_output {
                return Err(Error::invalid(
                    format!(
                        "A command on {} gave more than {} bytes.",
                        self.session.link.place, self.max_output
                    ),
                    "That is more than Keelyard takes here. Look at the machine in a terminal.",
                ));
            }
        }
        Err(self.session.lost())
    }

    fn wrong_password(&self) -> Error {
        let Session { link, user, .. } = self.session;
        let message = format!("sudo on {} did not accept the password of {user}.", link.place);
        Error::new(ErrorCode::Unauthorized, message, "Correct the account's sudo password.")
    }

    fn no_root(&self, mut streams: Streams, gave_password: bool) -> Error {
        let (place, user) = (&self.session.link.place, &self.session.user);
        let reached_sudo = cut_through(&mut streams.stderr, SUDO) || gave_password;
        if !reached_sudo {
            streams.stderr.splice(..0, streams.stdout);
        }
        let said = String::from_utf8_lossy(&streams.stderr);
        // sudo quotes the command that it refuses, which tells the user nothing.
        let said = gist(&said.replace(ROOT_SHELL, "…"));
        if gave_password && said.contains("incorrect password") {
            return self.wrong_password();
        }
        let said = if said.is_empty() { said } else { format!(" It said: {said}.") };
        let (message, action) = if !reached_sudo {
            (format!("{place} does not let {user} run commands.{said}"), "Use a user who has a shell there.")
        } else if said.contains("password is required") || said.contains("authentication is required") {
            (
                format!("{user} cannot use sudo on {place} without a password."),
                "Give the account a sudo password, or use root or a user who may run sudo without one.",
            )
        } else {
            (format!("{user} cannot become root on {place}.{said}"), "Use root, or a user who may run sudo.")
        };
        Error::new(ErrorCode::Forbidden, message, action)
    }
}

/// Holds no `!`, backslash, line break or inner single quote, so csh and fish read it as sh does.
fn command(has_password: bool) -> String {
    let options = if has_password { r#"-S -p keelyard-"password""# } else { "-n" };
    let elevate = format!(
        r#"[ "$(id -u)" = 0 ] && exec sh -c "$1"; echo keelyard-"sudo" >&2; LC_ALL=C exec sudo {options} sh -c "$1""#
    );
    format!("exec sh -c '{elevate}' sh '{ROOT_SHELL}'")
}

/// In the escapes of `printf %b`.
fn as_one_line(script: &str) -> String {
    let mut line = format!("\nkeelyard-script\n{PREAMBLE}");
    line.reserve(script.len() * 5 + 1);
    for byte in script.bytes() {
        match byte {
            b' '..=b'~' if byte != b'\\' => line.push(byte.into()),
            _ => _ = write!(line, "\\0{byte:03o}"),
        }
    }
    line.push('\n');
    line
}

fn keep_tail(kept: &mut Vec<u8>, more: &[u8]) {
    kept.drain(..kept.len().saturating_sub(KEPT_NOISE));
    kept.extend_from_slice(more);
}

/// Drops everything up to the end of the mark, if it is there.
fn cut_through(bytes: &mut Vec<u8>, mark: &[u8]) -> bool {
    let found = bytes.windows(mark.len()).position(|window| window == mark);
    found.map(|start| bytes.drain(..start + mark.len())).is_some()
}
