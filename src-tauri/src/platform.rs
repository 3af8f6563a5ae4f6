//! Where the window differs between Linux, macOS and Windows.

use tauri::menu::{Menu, PredefinedMenuItem, Submenu, SubmenuBuilder};
use tauri::{AppHandle, RunEvent, Url, Wry};

pub use self::toolkit::*;

/// On macOS, About and Quit are in a menu with the app's name.
pub const HAS_APP_MENU: bool = cfg!(target_os = "macos");
pub const COMMAND_KEY: &str = if cfg!(target_os = "macos") { "⌘" } else { "Ctrl" };

/// GTK would panic without one.
pub fn missing_display() -> Option<&'static str> {
    let is_unset = |name| std::env::var_os(name).is_none_or(|value| value.is_empty());
    (cfg!(target_os = "linux") && is_unset("DISPLAY") && is_unset("WAYLAND_DISPLAY")).then_some(
        "There is no display to open a window on. The `keelyard` command does the same job without one.",
    )
}

pub fn is_own_page(url: &Url) -> bool {
    if cfg!(windows) { url.host_str() == Some("tauri.localhost") } else { url.scheme() == "tauri" }
}

/// macOS starts no second process: it tells the first.
#[cfg(target_os = "macos")]
pub fn is_reopening(event: &RunEvent) -> bool {
    matches!(event, RunEvent::Reopen { .. })
}

#[cfg(not(target_os = "macos"))]
pub fn is_reopening(_: &RunEvent) -> bool {
    false
}

/// What every macOS app has. Copy and paste work there only through the Edit menu.
pub fn add_standard_items(handle: &AppHandle, menu: &Menu<Wry>, app: &Submenu<Wry>) -> tauri::Result<()> {
    let (hide, others) =
        (PredefinedMenuItem::hide(handle, None)?, PredefinedMenuItem::hide_others(handle, None)?);
    app.insert_items(&[&hide, &others, &PredefinedMenuItem::separator(handle)?], 2)?;
    let edit =
        SubmenuBuilder::new(handle, "Edit").undo().redo().separator().cut().copy().paste().select_all();
    menu.insert(&edit.build()?, 2)?;
    let window = SubmenuBuilder::new(handle, "Window").minimize().maximize().fullscreen().close_window();
    menu.insert(&window.build()?, 4)
}

/// For diagnostics.
pub fn describe() -> Vec<String> {
    let web_view = tauri::webview_version().unwrap_or_else(|_| "unknown".into());
    let session: Vec<_> =
        ["XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE"].into_iter().flat_map(std::env::var).collect();
    let desktop = (!session.is_empty()).then(|| format!("Desktop: {}", session.join(", ")));
    [format!("Web view: {web_view}")].into_iter().chain(desktop).collect()
}

/// These must be called on the main thread.
#[cfg(target_os = "linux")]
mod toolkit {
    use gtk::gdk::ModifierType;
    use gtk::gdk::keys::constants::F1;
    use gtk::glib::Propagation;
    use gtk::prelude::*;
    use tauri::{LogicalSize, WebviewWindow};

    /// GTK gives a key to the menu first, which would take Ctrl+Q, Alt+F or F10 from a terminal. This turns
    /// that round. The web view takes every key, and sends one that the page had no use for here once more.
    pub fn offer_keys_to_the_page_first(window: &WebviewWindow) -> tauri::Result<()> {
        window.gtk_window()?.connect_key_press_event(|window, key| {
            let is_shortcut = key.state().intersects(ModifierType::CONTROL_MASK | ModifierType::MOD1_MASK);
            if is_shortcut || key.keyval() == F1 {
                let _ = window.propagate_key_event(key) || window.activate_key(key);
                // GTK's own handler would offer it to the page again, without end.
                return Propagation::Stop;
            }
            let menu_key =
                gtk::Settings::default().and_then(|it| it.property::<Option<String>>("gtk-menu-bar-accel"));
            let opens_menu =
                key.keyval().name().is_some_and(|name| Some(name.as_str()) == menu_key.as_deref());
            let is_plain = !key.state().intersects(gtk::accelerator_get_default_mod_mask());
            if opens_menu && is_plain && window.propagate_key_event(key) {
                Propagation::Stop
            } else {
                Propagation::Proceed
            }
        });
        Ok(())
    }

    /// Tauri's own figure includes the shadows that GTK draws on Wayland, so the window would grow at each start.
    pub fn size_to_open_with(window: &WebviewWindow) -> tauri::Result<LogicalSize<u32>> {
        let (width, height) = window.gtk_window()?.size();
        Ok(LogicalSize::new(width.unsigned_abs(), height.unsigned_abs()))
    }
}

#[cfg(not(target_os = "linux"))]
mod toolkit {
    use tauri::{LogicalSize, WebviewWindow};

    /// The web view has them first already.
    pub fn offer_keys_to_the_page_first(_: &WebviewWindow) -> tauri::Result<()> {
        Ok(())
    }

    pub fn size_to_open_with(window: &WebviewWindow) -> tauri::Result<LogicalSize<u32>> {
        Ok(window.inner_size()?.to_logical(window.scale_factor()?))
    }
}
