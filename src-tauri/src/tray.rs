//! The tray icon: how many things need attention, and the first of them. The app works the same without it.

use std::time::Duration;

use keelyard_app::App;
use keelyard_model::text::count;
use keelyard_model::{Attention, Mute};
use tauri::image::Image;
use tauri::menu::{CheckMenuItem, Menu, MenuBuilder};
use tauri::tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Wry};

use crate::notifications::{as_text, digest, line};
use crate::{quit, window};

const ID: &str = "keelyard";
/// It is drawn on the window's thread, which has the fleet to paint first.
const AFTER_THE_START: Duration = Duration::from_secs(2);
const MIN_REDRAW_GAP: Duration = Duration::from_secs(1);
const MAX_LISTED: usize = 5;
const LINE_CHARS: usize = 60;
const CONCERN: &str = "concern:";

pub async fn keep(handle: AppHandle, app: App) {
    tokio::time::sleep(AFTER_THE_START).await;
    let mut changes = app.watch_attention();
    loop {
        let (handle, app, attention) = (handle.clone(), app.clone(), changes.borrow_and_update().clone());
        let drawn = tokio::task::spawn_blocking(move || draw(&handle, app, &attention)).await;
        if let Err(error) = drawn.map_err(tauri::Error::from).flatten() {
            return tracing::info!(%error, "there is no tray icon");
        }
        tokio::time::sleep(MIN_REDRAW_GAP).await;
        if changes.changed().await.is_err() {
            return;
        }
    }
}

fn draw(handle: &AppHandle, app: App, attention: &Attention) -> tauri::Result<()> {
    let tray = match handle.tray_by_id(ID) {
        Some(tray) => tray,
        None => create(handle, app.clone())?,
    };
    let concerns = &attention.concerns;
    let headline = match concerns.len() {
        0 if !app.is_watching() => "Nothing is watched until the vault is open".into(),
        0 if attention.unheard > 0 => format!("Checking {}…", count(attention.unheard, "cluster")),
        0 => "Nothing needs attention".into(),
        1 => "1 thing needs attention".into(),
        many => format!("{many} things need attention"),
    };
    let icon = handle.default_window_icon();
    tray.set_icon(icon.map(|icon| if concerns.is_empty() { icon.clone() } else { with_dot(icon) }))?;
    tray.set_menu(Some(menu(handle, &headline, attention)?))?;
    tray.set_tooltip(Some(as_text(format!("{headline}\n{}", digest(concerns, LINE_CHARS)).trim_end())))
}

fn create(handle: &AppHandle, app: App) -> tauri::Result<TrayIcon> {
    let builder = TrayIconBuilder::with_id(ID)
        .on_menu_event(move |handle, event| choose(handle, &app, event.id().as_ref()))
        .on_tray_icon_event(|tray, event| {
            if let TrayIconEvent::Click {
                button: MouseButton::Left,
                button_state: MouseButtonState::Up,
                ..
            } = event
            {
                window::show(tray.app_handle());
            }
        });
    // On macOS a title would stand beside the icon.
    if cfg!(target_os = "linux") { builder.title("Keelyard") } else { builder }.build(handle)
}

fn menu(handle: &AppHandle, headline: &str, attention: &Attention) -> tauri::Result<Menu<Wry>> {
    let mut menu = MenuBuilder::new(handle).text("list", headline);
    for concern in attention.concerns.iter().take(MAX_LISTED) {
        // A lone ampersand would mark a shortcut.
        menu = menu.text(format!("{CONCERN}{}", concern.key), line(concern, LINE_CHARS).replace('&', "&&"));
    }
    let is_muted = attention.mutes.contains(&Mute::All);
    let id = if is_muted { "unmute" } else { "mute" };
    let mute = CheckMenuItem::with_id(handle, id, "Mute notifications", true, is_muted, None::<&str>)?;
    menu.separator().text("show", "Show Keelyard").item(&mute).separator().text("quit", "Quit").build()
}

fn choose(handle: &AppHandle, app: &App, item: &str) {
    match item {
        "show" => window::show(handle),
        "list" => window::show_concern(handle, None),
        "quit" => quit::request(handle),
        "mute" | "unmute" => {
            let (app, muted) = (app.clone(), item == "mute");
            tauri::async_runtime::spawn(async move {
                if let Err(error) = app.mute(&Mute::All, muted).await {
                    tracing::warn!(%error, "a mute was not stored");
                }
            });
        }
        _ => {
            let Some(key) = item.strip_prefix(CONCERN) else { return };
            let concern = app.attention().concerns.into_iter().find(|concern| concern.key == key);
            window::show_concern(handle, concern.map(|concern| concern.link));
        }
    }
}

/// The icon with a red dot in its lower right corner.
fn with_dot(icon: &Image) -> Image<'static> {
    let (width, height) = (icon.width(), icon.height());
    let radius = width.min(height) / 4;
    let mut rgba = icon.rgba().to_vec();
    let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    for (pixel, (x, y)) in rgba.as_chunks_mut::<4>().0.iter_mut().zip(places) {
        if x.abs_diff(width - radius).pow(2) + y.abs_diff(height - radius).pow(2) < radius.pow(2) {
            *pixel = [0xE5, 0x48, 0x4D, 0xFF];
        }
    }
    Image::new_owned(rgba, width, height)
}
