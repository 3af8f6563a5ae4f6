//! The two Tauri commands: one carries every request, the other every event.

use std::sync::{Mutex, PoisonError};

use keelyard_ipc::DesktopEvent;
use keelyard_model::text::{one_line, without_quote};
use keelyard_model::{AppEvent, Error, Result};
use serde_json::Value;
use tauri::State;
use tauri::async_runtime::JoinHandle;
use tauri::ipc::Channel;
use tokio::sync::broadcast::error::RecvError;

use crate::shell::Shell;

/// `typed_names` are those of the production clusters that this request may change.
#[tauri::command]
pub async fn call(
    shell: State<'_, Shell>,
    request: Value,
    typed_names: Option<Vec<String>>,
) -> Result<Value> {
    let name = request["command"].as_str().map(one_line).unwrap_or_default();
    // The parser's own message could quote a pasted secret.
    let unreadable =
        |_| Error::invalid(format!("The request \"{name}\" could not be read."), "Check what you entered.");
    let request = serde_json::from_value(request).map_err(unreadable)?;
    let work = Box::pin(keelyard_ipc::dispatch(&*shell, request));
    let reply = keelyard_app::confirmed(typed_names.unwrap_or_default(), work).await;
    reply.inspect_err(
        |error| tracing::warn!(command = name, code = ?error.code, cause = ?without_quote(&error.message), "command failed"),
    )
}

/// A page that is loaded again subscribes again, in place of its former self.
#[derive(Default)]
pub struct Subscription(Mutex<Option<JoinHandle<()>>>);

#[tauri::command]
pub async fn subscribe(
    shell: State<'_, Shell>,
    subscription: State<'_, Subscription>,
    channel: Channel<AppEvent>,
    desktop: Channel<DesktopEvent>,
) -> Result<()> {
    shell.page.connect(desktop);
    let app = shell.app().await?;
    let mut events = app.subscribe();
    shell.go_live_soon(app.clone());
    let everything = || {
        vec![
            AppEvent::VaultChanged,
            AppEvent::RegistryChanged,
            AppEvent::OperationsChanged,
            AppEvent::AttentionChanged,
            AppEvent::ForwardsChanged,
        ]
    };
    let forward = tauri::async_runtime::spawn(async move {
        // Something may have changed between the page's first reads and now.
        let mut batch = everything();
        while batch.into_iter().all(|event| channel.send(event).is_ok()) {
            batch = match events.recv().await {
                Ok(event) => vec![event],
                Err(RecvError::Lagged(_)) => everything(),
                Err(RecvError::Closed) => return,
            };
        }
    });
    if let Some(former) = subscription.0.lock().unwrap_or_else(PoisonError::into_inner).replace(forward) {
        former.abort();
    }
    Ok(())
}
