//! Desktop notifications for new concerns. Where the desktop shows none, nothing else is affected.

use std::collections::VecDeque;

use keelyard_app::App;
use keelyard_model::text::without_quote;
use keelyard_model::{Concern, ConcernLink};
use notify_rust::Notification;
use tauri::AppHandle;
use tokio::sync::broadcast::error::RecvError;

const MAX_LINES: usize = 4;
const MAX_LINE_CHARS: usize = 200;
/// Each holds a connection for as long as it waits for a click.
const MAX_CLICKABLE: usize = 8;

pub async fn deliver(handle: AppHandle, app: App) {
    let mut alerts = app.alerts();
    let mut shown = VecDeque::new();
    loop {
        let concerns = match alerts.recv().await {
            Ok(concerns) => concerns,
            Err(RecvError::Lagged(_)) => continue,
            Err(RecvError::Closed) => return,
        };
        let link = if let [only] = concerns.as_slice() { Some(only.link.clone()) } else { None };
        let handle = handle.clone();
        shown.push_back(tokio::spawn(async move {
            if let Err(error) = show(compose(&concerns), handle, link).await {
                tracing::warn!(%error, "a notification was not shown");
            }
        }));
        if shown.len() > MAX_CLICKABLE {
            shown.pop_front().inspect(|oldest| oldest.abort());
        }
    }
}

fn compose(concerns: &[Concern]) -> Notification {
    let (summary, body) = match concerns {
        // A title is not markup by the specification, so it takes no escapes; yet some servers render it.
        [only] => (
            format!("{} needs attention", only.place.replace('<', "‹")),
            shortened(&only.what, MAX_LINE_CHARS),
        ),
        many => (format!("{} things need attention", many.len()), digest(many, MAX_LINE_CHARS / 2)),
    };
    let mut notification = Notification::new();
    notification.appname("Keelyard").summary(&summary).body(&as_text(&body));
    notification
}

/// The first few, a line each.
pub fn digest(concerns: &[Concern], width: usize) -> String {
    let mut lines: Vec<_> = concerns.iter().take(MAX_LINES).map(|concern| line(concern, width)).collect();
    if concerns.len() > MAX_LINES {
        lines.push(format!("and {} more", concerns.len() - MAX_LINES));
    }
    lines.join("\n")
}

pub fn line(concern: &Concern, width: usize) -> String {
    format!("{}: {}", shortened(&concern.place, width / 3), shortened(&concern.what, width))
}

/// Desktops keep notifications and show them on the lock screen, so what a foreign program said is left out.
fn shortened(text: &str, width: usize) -> String {
    let mut letters = without_quote(text).chars();
    let start: String = letters.by_ref().take(width).collect();
    if letters.next().is_some() { start + "…" } else { start }
}

/// Free desktops read a notification's body and a tray's tooltip as markup.
pub fn as_text(text: &str) -> String {
    if cfg!(target_os = "linux") {
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    } else {
        text.into()
    }
}

#[cfg(target_os = "linux")]
async fn show(
    mut notification: Notification,
    handle: AppHandle,
    link: Option<ConcernLink>,
) -> Result<(), String> {
    const PATIENCE: std::time::Duration = std::time::Duration::from_secs(10);
    notification.icon("dialog-warning").action("default", "Show");
    let answer = tokio::time::timeout(PATIENCE, notification.show_async()).await;
    let shown = answer.map_err(|late| late.to_string())?.map_err(|error| error.to_string())?;
    let on_response = |response: &notify_rust::NotificationResponse| {
        if matches!(response, notify_rust::NotificationResponse::Default) {
            crate::window::show_concern(&handle, link);
        }
    };
    shown.wait_for_action_async(on_response).await;
    Ok(())
}

#[cfg(not(target_os = "linux"))]
async fn show(notification: Notification, _: AppHandle, _: Option<ConcernLink>) -> Result<(), String> {
    let show = move || notification.show().map(drop).map_err(|error| error.to_string());
    tokio::task::spawn_blocking(show).await.map_err(|error| error.to_string())?
}
