//! The window's size, remembered in the data folder.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tauri::utils::config::WindowConfig;
use tauri::{AppHandle, Manager, WebviewWindow};

use crate::platform;
use crate::shell::Shell;

const LARGEST: f64 = 16_000.0;
/// A window that is being maximised has its new size before its new state.
const SETTLING: Duration = Duration::from_millis(500);

/// In logical pixels. The width and the height are those that it has while not maximised.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Size {
    width: Option<u32>,
    height: Option<u32>,
    maximised: bool,
}

fn file(handle: &AppHandle) -> Option<PathBuf> {
    Some(handle.state::<Shell>().settings()?.folder.join("window.json"))
}

fn stored(handle: &AppHandle) -> Size {
    let read = || serde_json::from_slice(&fs::read(file(handle)?).ok()?).ok();
    read().unwrap_or_default()
}

pub fn restore(handle: &AppHandle, config: &mut WindowConfig) {
    let Size { width, height, maximised } = stored(handle);
    let within = |wanted: u32, least: Option<f64>| f64::from(wanted).clamp(least.unwrap_or(1.0), LARGEST);
    config.width = width.map_or(config.width, |width| within(width, config.min_width));
    config.height = height.map_or(config.height, |height| within(height, config.min_height));
    config.maximized = maximised;
}

/// On the main thread. A hidden window is no longer maximised, so it is left as it was last seen.
pub fn remember(window: &WebviewWindow) -> tauri::Result<()> {
    let handle = window.app_handle();
    let Some(file) = file(handle) else { return Ok(()) };
    if !window.is_visible()? || window.is_minimized()? || window.is_fullscreen()? {
        return Ok(());
    }
    let size = if window.is_maximized()? {
        Size { maximised: true, ..stored(handle) }
    } else {
        let size = platform::size_to_open_with(window)?;
        Size { width: Some(size.width), height: Some(size.height), maximised: false }
    };
    Ok(fs::write(file, serde_json::to_vec(&size)?)?)
}

/// Once the resizing has ended, so that it also outlasts a logout or a crash.
pub fn remember_soon(window: WebviewWindow) {
    static RESIZES: AtomicUsize = AtomicUsize::new(0);
    let this = RESIZES.fetch_add(1, Ordering::Relaxed) + 1;
    tauri::async_runtime::spawn(async move {
        tokio::time::sleep(SETTLING).await;
        if RESIZES.load(Ordering::Relaxed) == this {
            let _ = window.clone().run_on_main_thread(move || drop(remember(&window)));
        }
    });
}
