//! Open terminals. Output is pulled, so a flood waits for the reader and none is lost.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use keelyard_model::{ClusterId, Result, TerminalId, TerminalInput, TerminalSize};
use tokio::sync::mpsc;

use crate::{App, locked};

const BATCH_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Terminals(Mutex<HashMap<TerminalId, Open>>);

struct Open {
    input: mpsc::Sender<TerminalInput>,
    output: Arc<tokio::sync::Mutex<mpsc::Receiver<Vec<u8>>>>,
}

impl Terminals {
    pub(crate) fn close_all(&self) {
        locked(&self.0).clear();
    }
}

impl App {
    pub async fn open_terminal(
        &self,
        cluster: &ClusterId,
        machine: &str,
        size: TerminalSize,
    ) -> Result<TerminalId> {
        let (provider, subject) = self.journal.subject(&self.store.cluster(cluster).await?).await?;
        let terminal = provider.open_terminal(&subject, machine, size).await?;
        let id = TerminalId::random();
        let open = Open { input: terminal.input, output: Arc::new(terminal.output.into()) };
        locked(&self.terminals.0).insert(id.clone(), open);
        tracing::info!(%cluster, "terminal opened");
        Ok(id)
    }

    /// Waits for output. `None` once the session has ended.
    pub async fn read_terminal(&self, id: &TerminalId) -> Option<Vec<u8>> {
        let output = Arc::clone(&locked(&self.terminals.0).get(id)?.output);
        let mut output = output.lock().await;
        let Some(mut batch) = output.recv().await else {
            self.close_terminal(id);
            return None;
        };
        while batch.len() < BATCH_BYTES
            && let Ok(more) = output.try_recv()
        {
            batch.extend(more);
        }
        Some(batch)
    }

    /// Input to a session that has ended is dropped; its reader is the one to learn of the end.
    pub async fn write_terminal(&self, id: &TerminalId, input: TerminalInput) {
        let sender = locked(&self.terminals.0).get(id).map(|open| open.input.clone());
        if let Some(sender) = sender {
            let _ = sender.send(input).await;
        }
    }

    pub fn close_terminal(&self, id: &TerminalId) {
        locked(&self.terminals.0).remove(id);
    }
}
