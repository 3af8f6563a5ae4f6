//! One logged-in connection to a machine.

use std::sync::Arc;
use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result, Secret, TerminalInput, TerminalSize};
use russh::client::Msg;
use russh::{ChannelReadHalf, ChannelWriteHalf};
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::connect::{self, Link, lost};
use crate::script::Script;
use crate::{Output, Route, terminal};

/// Closes when dropped. A silent machine is given up after about 40 seconds.
pub struct Session {
    pub(crate) link: Link,
    pub(crate) user: String,
    pub(crate) sudo_password: Option<Secret>,
}

impl Session {
    /// Each hop's host key is checked before that hop is offered a credential. Fails with `Unavailable`,
    /// `TimedOut`, `Unauthorized`, `Untrusted`, or `Forbidden` from a jump host that does not forward.
    pub async fn open(route: &Route) -> Result<Self> {
        let link = connect::open(connect::open_jumps(&route.jumps).await?, &route.target).await?;
        Ok(Self { link, user: route.target.user.clone(), sudo_password: route.sudo_password.clone() })
    }

    /// Runs a POSIX sh script as root, through sudo where needed, in `/`, with the C locale and the usual
    /// folders on `PATH`. Script and input travel on standard input only; the script reads just `input`.
    ///
    /// An exit code other than 0 is no error. Lacking root's rights is `Forbidden`, a wrong sudo password
    /// `Unauthorized`, and more than `max_output` bytes on standard output `Invalid`. When the deadline
    /// passes or the future is dropped, the script's input ends early and the script may run on.
    pub async fn run_as_root(
        &self,
        script: &str,
        input: &[u8],
        deadline: Duration,
        max_output: usize,
    ) -> Result<Output> {
        let script = Script { session: self, text: script, input, max_output };
        self.within(deadline, script.run()).await
    }

    /// The user's own login shell. Dropping the sender ends it; the receiver closes when it ends.
    pub async fn terminal(
        self,
        size: TerminalSize,
    ) -> Result<(mpsc::Sender<TerminalInput>, mpsc::Receiver<Vec<u8>>)> {
        terminal::open(self, size).await
    }

    pub(crate) async fn within<T>(
        &self,
        deadline: Duration,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        timeout(deadline, work).await.unwrap_or_else(|_| {
            let message = format!("A command on {} did not finish within {deadline:?}.", self.link.place);
            Err(Error::new(
                ErrorCode::TimedOut,
                message,
                "Check the machine's load and network, then try again.",
            ))
        })
    }

    pub(crate) async fn channel(&self) -> Result<(ChannelReadHalf, Writer)> {
        let opened = self.link.handle.channel_open_session().await.map_err(|cause| match cause {
            russh::Error::ChannelOpenFailure(_) => Error::new(
                ErrorCode::Unavailable,
                format!("{} refused to start another command.", self.link.place),
                "Wait for the running ones to end, or raise MaxSessions in its sshd_config.",
            ),
            _ => self.lost(),
        });
        let (reader, writer) = opened?.split();
        Ok((reader, Writer(Arc::new(writer))))
    }

    pub(crate) fn lost(&self) -> Error {
        lost(&self.link.place)
    }
}

/// Closes its channel when dropped, since a server allows a connection only a few.
pub(crate) struct Writer(pub Arc<ChannelWriteHalf<Msg>>);

impl Drop for Writer {
    fn drop(&mut self) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            let channel = self.0.clone();
            runtime.spawn(async move { channel.close().await });
        }
    }
}
