//! Joins this terminal to one on a machine or in a pod.

use std::io::Write;
use std::time::Duration;

use keelyard_model::{TerminalId, TerminalInput, TerminalSize};
use tokio::io::AsyncReadExt;

use crate::{Cli, Outcome};

const END_OF_INPUT: u8 = 4;

impl Cli {
    pub async fn ssh(&self, name: &str, machine: &str) -> Outcome {
        let id = self.app.open_terminal(&self.unlocked_cluster(name).await?.id, machine, size()).await?;
        self.join_terminal(id).await
    }

    pub async fn join_terminal(&self, id: TerminalId) -> Outcome {
        #[cfg(unix)]
        let _raw = RawMode::enter();
        let show = async {
            let mut stdout = std::io::stdout();
            while let Some(bytes) = self.app.terminal_output(&id).await?
                && stdout.write_all(&bytes).and_then(|()| stdout.flush()).is_ok()
            {}
            Ok(())
        };
        let send_keys = async {
            let (mut stdin, mut buffer) = (tokio::io::stdin(), [0; 4096]);
            while let Ok(length @ 1..) = stdin.read(&mut buffer).await {
                self.app.write_terminal(&id, TerminalInput::Keys(buffer[..length].to_vec())).await;
            }
            self.app.write_terminal(&id, TerminalInput::Keys(vec![END_OF_INPUT])).await;
        };
        let follow_size = async {
            let mut sent = size();
            loop {
                tokio::time::sleep(Duration::from_millis(250)).await;
                if std::mem::replace(&mut sent, size()) != sent {
                    self.app.write_terminal(&id, TerminalInput::Resize(sent)).await;
                }
            }
        };
        tokio::select! {
            outcome = show => outcome,
            ((), ()) = async { tokio::join!(send_keys, follow_size) } => Ok(()),
        }
    }
}

pub fn size() -> TerminalSize {
    #[cfg(unix)]
    if let Ok(size) = rustix::termios::tcgetwinsize(std::io::stdout())
        && size.ws_col > 0
    {
        return TerminalSize { columns: size.ws_col, rows: size.ws_row };
    }
    TerminalSize { columns: 80, rows: 24 }
}

/// Passes every key on as typed, until dropped.
#[cfg(unix)]
struct RawMode(rustix::termios::Termios);

#[cfg(unix)]
impl RawMode {
    fn enter() -> Option<Self> {
        let before = rustix::termios::tcgetattr(std::io::stdin()).ok()?;
        let mut raw = before.clone();
        raw.make_raw();
        Self::set(&raw);
        Some(Self(before))
    }

    fn set(mode: &rustix::termios::Termios) {
        // If the terminal has gone, there is nothing left to set.
        let _ = rustix::termios::tcsetattr(std::io::stdin(), rustix::termios::OptionalActions::Now, mode);
    }
}

#[cfg(unix)]
impl Drop for RawMode {
    fn drop(&mut self) {
        Self::set(&self.0);
    }
}
