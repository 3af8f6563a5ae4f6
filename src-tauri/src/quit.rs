//! Quitting: at once if that cuts nothing off, else as the user decides.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use keelyard_app::App;
use keelyard_ipc::{DesktopEvent, MenuChoice, QuitAnswer};
use keelyard_model::{Operation, Result};
use tauri::{AppHandle, Manager};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use crate::shell::Shell;
use crate::{dialogs, window};

/// How long the page has to say that it is asking.
const PAGE_PATIENCE: Duration = Duration::from_secs(5);
const DATABASE_PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(500);

#[derive(PartialEq)]
enum Phase {
    Open,
    /// The window is hidden until the operations have ended.
    Finishing,
    Exiting,
}

static PHASE: Mutex<Phase> = Mutex::new(Phase::Open);
static DECIDING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
static PAGE_IS_ASKING: Notify = Notify::const_new();

fn phase() -> MutexGuard<'static, Phase> {
    PHASE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For the close button, the menu and the tray alike.
pub fn request(handle: &AppHandle) {
    let handle = handle.clone();
    tauri::async_runtime::spawn(async move {
        let Ok(_turn) = DECIDING.try_lock() else { return };
        let shell = handle.state::<Shell>();
        let (operations, working, forwards) = match shell.started() {
            Some(app) => (titles(&app).await, is_working(&app).await, app.forwards().len()),
            None => Default::default(),
        };
        if operations.is_empty() && forwards == 0 && !shell.page.has_unsaved() {
            return exit(&handle);
        }
        window::show(&handle);
        let heard = PAGE_IS_ASKING.notified();
        let warning = warning_of_hung_page(&operations);
        shell.page.tell(DesktopEvent::QuitAsked { operations, working, forwards });
        if timeout(PAGE_PATIENCE, heard).await.is_err()
            && dialogs::confirm(&handle, "Keelyard is not answering", &warning, "Quit now", "Wait").await
        {
            exit(&handle);
        }
    });
}

fn warning_of_hung_page(operations: &[String]) -> String {
    let lost = "If you quit now, unsaved edits are lost and port forwards end.";
    if operations.is_empty() {
        return lost.into();
    }
    format!(
        "{lost} These stop, and can be resumed at the next start: {}. What they have ordered stays billed.",
        operations.join(", ")
    )
}

pub fn answer(handle: &AppHandle, answer: QuitAnswer) {
    match answer {
        QuitAnswer::Asking => PAGE_IS_ASKING.notify_waiters(),
        QuitAnswer::Finish => drop(tauri::async_runtime::spawn(finish(handle.clone()))),
        QuitAnswer::Now => exit(handle),
    }
}

async fn finish(handle: AppHandle) {
    if !advance(&Phase::Open, Phase::Finishing) {
        return;
    }
    window::hide(&handle);
    let shell = handle.state::<Shell>();
    let went_well = match shell.started() {
        Some(app) => see_through(&app).await.unwrap_or(false),
        None => true,
    };
    if went_well && advance(&Phase::Finishing, Phase::Exiting) {
        handle.exit(0);
    } else if advance(&Phase::Finishing, Phase::Open) {
        // To end in silence would pass a half-made cluster, which is billed, for a finished one.
        window::show(&handle);
        shell.page.tell(DesktopEvent::Chosen { choice: MenuChoice::Operations });
    }
}

/// Waits for the running operations, and says whether each has reached its goal.
async fn see_through(app: &App) -> Result<bool> {
    let awaited: Vec<_> = app.running_operations().await?.into_iter().map(|operation| operation.id).collect();
    while *phase() == Phase::Finishing && app.is_working().await? {
        sleep(PAUSE).await;
    }
    let needs_user = |operation: &Operation| {
        awaited.contains(&operation.id) && (operation.state.is_active() || operation.state.is_stopped())
    };
    Ok(!app.operations().await?.iter().any(needs_user))
}

fn advance(from: &Phase, to: Phase) -> bool {
    let mut phase = phase();
    (*phase == *from).then(|| *phase = to).is_some()
}

fn exit(handle: &AppHandle) {
    commit();
    window::hide(handle);
    handle.exit(0);
}

/// From here on, nothing calls it off.
pub fn commit() {
    *phase() = Phase::Exiting;
}

/// Calls off a quit that waits for operations, and says whether the app stays. `is_wanted` is not asked
/// once it is too late, and the app cannot begin to exit while it is.
pub fn stay_if(is_wanted: impl FnOnce() -> bool) -> bool {
    let mut phase = phase();
    (*phase != Phase::Exiting && is_wanted()).then(|| *phase = Phase::Open).is_some()
}

/// An operation loses nothing by being cut off, so a database that fails or hangs holds up no quit.
async fn titles(app: &App) -> Vec<String> {
    let operations = timeout(DATABASE_PATIENCE, app.running_operations()).await.ok().and_then(Result::ok);
    operations.into_iter().flatten().map(|operation| operation.title).collect()
}

async fn is_working(app: &App) -> bool {
    matches!(timeout(DATABASE_PATIENCE, app.is_working()).await, Ok(Ok(true)))
}
