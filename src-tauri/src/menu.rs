//! The native menu and its shortcuts.

use keelyard_ipc::{DesktopEvent, MenuChoice, Shortcut};
use tauri::menu::{Menu, MenuItem, SubmenuBuilder};
use tauri::{AppHandle, Manager, Wry};

use crate::shell::Shell;
use crate::{platform, quit};

#[derive(Clone, Copy)]
enum Action {
    /// Changes the screen, so it needs the vault open and no dialog in the way.
    Go(MenuChoice),
    /// Opens a dialog over whatever is there.
    Show(MenuChoice),
    OpenLogs,
    Quit,
}

/// Its title is also its id, which none of the tray's items has.
struct Item {
    title: &'static str,
    keys: Option<&'static str>,
    action: Action,
}

const fn go(title: &'static str, keys: &'static str, choice: MenuChoice) -> Item {
    Item { title, keys: Some(keys), action: Action::Go(choice) }
}

const CLUSTERS: &[Item] = &[
    go("Connect a cluster…", "CmdOrCtrl+O", MenuChoice::Connect),
    go("Create a cluster…", "CmdOrCtrl+N", MenuChoice::Create),
];
const LOCK: &[Item] = &[go("Lock the vault", "CmdOrCtrl+Shift+L", MenuChoice::Lock)];
const QUIT: &[Item] = &[Item { title: "Quit Keelyard", keys: Some("CmdOrCtrl+Q"), action: Action::Quit }];
const JUMP: &[Item] = &[go("Jump to…", "CmdOrCtrl+K", MenuChoice::Jump)];
const SCREENS: &[Item] = &[
    go("Fleet", "CmdOrCtrl+1", MenuChoice::Fleet),
    go("Needs attention", "CmdOrCtrl+2", MenuChoice::Attention),
    go("Resources", "CmdOrCtrl+3", MenuChoice::Resources),
    go("Port forwards", "CmdOrCtrl+4", MenuChoice::Forwards),
    go("Operations", "CmdOrCtrl+5", MenuChoice::Operations),
    go("Accounts", "CmdOrCtrl+6", MenuChoice::Accounts),
    go("Vault", "CmdOrCtrl+7", MenuChoice::Vault),
];
const HELP: &[Item] = &[
    Item { title: "Keyboard shortcuts", keys: Some("F1"), action: Action::Show(MenuChoice::Shortcuts) },
    Item { title: "Copy diagnostics…", keys: None, action: Action::Show(MenuChoice::Diagnostics) },
    Item { title: "Open the log folder", keys: None, action: Action::OpenLogs },
];
const ABOUT: &[Item] =
    &[Item { title: "About Keelyard", keys: None, action: Action::Show(MenuChoice::About) }];

fn items() -> impl Iterator<Item = &'static Item> {
    [JUMP, CLUSTERS, LOCK, QUIT, HELP, SCREENS, ABOUT].into_iter().flatten()
}

/// The items whose action is `Go`.
struct Navigating(Vec<MenuItem<Wry>>);

pub fn install(handle: &AppHandle) -> tauri::Result<()> {
    let mut navigating = Vec::new();
    let mut submenu = |title: &str, groups: &[&[Item]]| {
        let mut submenu = SubmenuBuilder::new(handle, title);
        for (index, group) in groups.iter().enumerate() {
            if index > 0 {
                submenu = submenu.separator();
            }
            for Item { title, keys, action } in *group {
                let navigates = matches!(action, Action::Go(_));
                let item = MenuItem::with_id(handle, *title, *title, !navigates, *keys)?;
                submenu = submenu.item(&item);
                navigating.extend(navigates.then_some(item));
            }
        }
        submenu.build()
    };

    let go = submenu("&Go", &[JUMP, SCREENS])?;
    let menu = if platform::HAS_APP_MENU {
        let (app, file) = (submenu("Keelyard", &[ABOUT, QUIT])?, submenu("File", &[CLUSTERS, LOCK])?);
        let menu = Menu::with_items(handle, &[&app, &file, &go, &submenu("Help", &[HELP])?])?;
        platform::add_standard_items(handle, &menu, &app)?;
        menu
    } else {
        let file = submenu("&File", &[CLUSTERS, LOCK, QUIT])?;
        Menu::with_items(handle, &[&file, &go, &submenu("&Help", &[HELP, ABOUT])?])?
    };
    handle.manage(Navigating(navigating));
    handle.on_menu_event(|handle, event| choose(handle, event.id().as_ref()));
    handle.set_menu(menu).map(drop)
}

fn choose(handle: &AppHandle, id: &str) {
    let Some(item) = items().find(|item| item.title == id) else { return };
    let shell = handle.state::<Shell>();
    match item.action {
        Action::Go(choice) | Action::Show(choice) => shell.page.tell(DesktopEvent::Chosen { choice }),
        Action::OpenLogs => {
            if let Err(error) = shell.open_logs() {
                shell.page.tell(DesktopEvent::Failed { error });
            }
        }
        Action::Quit => quit::request(handle),
    }
}

pub fn allow_navigating(handle: &AppHandle, is_allowed: bool) -> tauri::Result<()> {
    let items = handle.try_state::<Navigating>().map(|items| items.0.clone()).unwrap_or_default();
    handle.run_on_main_thread(move || items.iter().for_each(|item| drop(item.set_enabled(is_allowed))))
}

pub fn shortcuts() -> Vec<Shortcut> {
    let shortcut = |item: &Item| {
        let keys = item.keys?.replace("CmdOrCtrl", platform::COMMAND_KEY);
        Some(Shortcut { title: item.title.trim_end_matches('…').into(), keys })
    };
    items().filter_map(shortcut).collect()
}
