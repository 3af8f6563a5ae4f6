//! Open terminals, on machines and in pods. Output is pulled, so a flood waits for the reader and none is
//! lost.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use keelyard_access::Interaction;
use keelyard_model::{ClusterId, Error, ObjectRef, Result, TerminalId, TerminalInput, TerminalSize, text};
use keelyard_operations::Terminal;
use keelyard_workloads::PodShell;
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio_util::task::AbortOnDropHandle;

use crate::marks::refuse_read_only;
use crate::sign_in::Purpose;
use crate::{App, locked};

const BATCH_BYTES: usize = 64 << 10;
const QUEUE: usize = 16;

#[derive(Default)]
pub(crate) struct Terminals(Mutex<HashMap<TerminalId, Open>>);

struct Open {
    input: Sender<TerminalInput>,
    output: Arc<tokio::sync::Mutex<Receiver<Vec<u8>>>>,
    /// Why it was cut off. Set before the output closes.
    failure: Arc<OnceLock<Error>>,
    _session: AbortOnDropHandle<()>,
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
        self.permit(cluster).await?;
        let (provider, subject) = self.journal.subject(&self.store.cluster(cluster).await?).await?;
        let terminal = provider.open_terminal(&subject, machine, size).await?;
        Ok(self.keep_terminal(cluster, |input, output| relay(terminal, input, output)))
    }

    /// Without a container, in the pod's default one.
    pub async fn open_shell(
        &self,
        pod: &ObjectRef,
        container: Option<&str>,
        size: TerminalSize,
        interaction: Interaction,
    ) -> Result<TerminalId> {
        self.permit(&pod.cluster).await?;
        let open = |connection| async move { PodShell::open(&connection, pod, container, size).await };
        let shell = self.ask(&pod.cluster, Purpose::Asked(interaction), open).await?;
        Ok(self.keep_terminal(&pod.cluster, |input, output| async move { shell.run(input, &output).await }))
    }

    /// Runs the session while its cluster may be changed. No key gets through after that has ended.
    fn keep_terminal<Session: Future<Output = Result<()>> + Send + 'static>(
        &self,
        cluster: &ClusterId,
        session: impl FnOnce(Receiver<TerminalInput>, Sender<Vec<u8>>) -> Session,
    ) -> TerminalId {
        let ((input, mut typed), (checked, session_input)) = (mpsc::channel(QUEUE), mpsc::channel(1));
        let (shown, output) = mpsc::channel(QUEUE);
        let session = session(session_input, shown.clone());
        let failure = Arc::new(OnceLock::new());
        let (app, id, failed) = (self.clone(), cluster.clone(), Arc::clone(&failure));
        let task = tokio::spawn(async move {
            let check_input = async {
                while let Some(input) = typed.recv().await {
                    refuse_read_only(&app.surely_open(&id).await?.cluster)?;
                    let _ = checked.send(input).await;
                }
                Ok(())
            };
            let outcome = tokio::select! {
                outcome = session => outcome,
                outcome = check_input => outcome,
                error = app.until_closed(&id, |record| refuse_read_only(&record.cluster)) => Err(error),
            };
            if let Err(error) = outcome {
                let _ = failed.set(error);
            }
            drop(shown);
        });
        let id = TerminalId::random();
        let open =
            Open { input, output: Arc::new(output.into()), failure, _session: AbortOnDropHandle::new(task) };
        locked(&self.terminals.0).insert(id.clone(), open);
        tracing::info!(%cluster, "terminal opened");
        id
    }

    /// Waits for output. `None` once the session has ended. If it was cut off, its last output says why.
    pub async fn read_terminal(&self, id: &TerminalId) -> Option<Vec<u8>> {
        self.terminal_output(id).await.unwrap_or_else(|error| {
            Some(format!("\r\n{}\r\n", text::one_line(&error.to_string())).into_bytes())
        })
    }

    /// As `read_terminal`, but being cut off is an error.
    pub async fn terminal_output(&self, id: &TerminalId) -> Result<Option<Vec<u8>>> {
        let output = locked(&self.terminals.0).get(id).map(|open| Arc::clone(&open.output));
        let Some(output) = output else { return Ok(None) };
        let mut output = output.lock().await;
        let Some(mut batch) = output.recv().await else {
            let closed = locked(&self.terminals.0).remove(id);
            return closed.and_then(|closed| closed.failure.get().cloned()).map_or(Ok(None), Err);
        };
        while batch.len() < BATCH_BYTES
            && let Ok(more) = output.try_recv()
        {
            batch.extend(more);
        }
        Ok(Some(batch))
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

async fn relay(
    mut machine: Terminal,
    mut input: Receiver<TerminalInput>,
    output: Sender<Vec<u8>>,
) -> Result<()> {
    let send = async {
        while let Some(input) = input.recv().await {
            let _ = machine.input.send(input).await;
        }
    };
    let show = async {
        while let Some(bytes) = machine.output.recv().await
            && output.send(bytes).await.is_ok()
        {}
    };
    tokio::select! {
        () = send => Ok(()),
        () = show => Ok(()),
    }
}
