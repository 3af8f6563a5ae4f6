//! The habits of a desktop app: its menu, one instance, drops, links, drafts, diagnostics and quitting.

mod drafts;
mod help;
mod instance;
mod quitting;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use keelyard_testbed::{ControlPlane, Kubelet, eventually};
use serde_json::{Value, json};

use crate::support::find::{DIALOG, PAGE, TOASTS, exactly, field};
use crate::support::kubeconfigs::{Context, kubeconfig};
use crate::support::{Computer, Window, alone};

const PASSPHRASE: &str = "a passphrase of five words";
const DROP_HINT: &str = "//*[@class='drop-target']";

#[test]
fn the_window_behaves_like_a_desktop_app_without_a_session_bus() {
    let _turn = alone();
    let plane = ControlPlane::start();
    let mut computer = computer_without_bus();
    write_program(&computer, "bin/xdg-open", r#"echo "$1" >>"$HOME/opened""#);
    computer.set_variable("PATH", &format!("{}:/usr/bin:/bin", computer.path("bin").display()));
    let contexts = ["shop", "blog", "spare"].map(|name| Context::admin(name, &plane));
    let file = computer.write("my clusters/kübeconfig.yaml", &kubeconfig(&contexts));
    let window = computer.launch();

    shortcuts_lead_to_the_screens(&window);
    shortcuts_lose_no_work(&window);
    window.drop_file(&computer.write("notes.txt", "Buy milk.\n"), || drop(window.wait_for(DROP_HINT)));
    window.see(TOASTS, "notes.txt");
    window.press("Dismiss");
    window.drop_file(&file, || {
        window.wait_for(DROP_HINT);
        window.screenshot("desktop-drop");
    });
    window.wait_for(&exactly("h1", "Connect a cluster"));
    window.wait_until_gone(DROP_HINT);
    let window = drafts::connecting_goes_on_after_a_restart(window, &computer, &plane);

    links_open_in_the_browser(&window, &computer);
    help::the_menu_helps(&window, &computer);
    help::diagnostics_are_copied_without_secrets(&window, &computer, plane.admin_token());

    window.keys(&["ctrl+shift+l"]);
    window.wait_for(&exactly("h1", "The vault is locked"));
    window.keys(&["ctrl+5", "ctrl+n", "F1"]);
    window.see(DIALOG, "Keyboard shortcuts");
    window.press("Done");
    window.drop_file(&file, || {});
    window.see(TOASTS, "Unlock the vault, then drop it again.");
    window.fill("Passphrase", PASSPHRASE);
    window.press("Unlock");
    window.wait_for(&exactly("h1", "Fleet"));

    instance::there_is_one_for_each_data_folder(&window, &computer);
    instance::the_size_is_remembered(window, &computer);
    instance::a_folder_that_cannot_be_opened_is_explained(&mut computer);
}

#[test]
fn drafts_and_operations_outlast_quitting() {
    let _turn = alone();
    let mut computer = computer_without_bus();
    quitting::hold_back_etcd(&mut computer);
    let window = drafts::creating_goes_on_after_a_restart(&computer);
    quitting::an_operation_is_cut_off_and_resumed(window, &computer);
}

#[test]
fn a_terminal_keeps_its_keys_and_quitting_asks_about_open_work() {
    let _turn = alone();
    let Some(kubelet) = Kubelet::start() else { return };
    kubelet.run_pod("default", "idle", Kubelet::pod_spec(&[("main", "exec tail -f /dev/null")]));
    let computer = computer_without_bus();
    computer.connect(&kubelet.plane().kubeconfig("lab"));
    let window = computer.launch();
    window.open_cluster("lab", "Resources");
    window.click(&format!("//*[@role='row']{}", exactly("*", "idle")));

    window.press("Shell");
    window.see(DIALOG, "Type exit");
    window.type_line("stty raw -echo; echo ready$((6*7)); head -c 16 | od -An -tx1");
    window.see(DIALOG, "ready42");
    window.keys(&["ctrl+c", "ctrl+w", "ctrl+n", "ctrl+k", "ctrl+q", "ctrl+o", "alt+f", "F1", "F10"]);
    window.see(DIALOG, "03 17 0e 0b 11 0f 1b 66 1b 4f 50 1b 5b 32 31 7e");
    assert_eq!(window.texts(DIALOG).len(), 1);
    quitting::open_work_is_asked_about(&window);
    quitting::a_hung_page_does_not_prevent_it(&window, &computer);
}

fn computer_without_bus() -> Computer {
    let mut computer = Computer::without_keychain();
    computer.set_variable("KEELYARD_PASSPHRASE", PASSPHRASE);
    computer
}

fn write_program(computer: &Computer, name: &str, script: &str) {
    let path = computer.write(name, &format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Sends a command as the page would, but past the page's own checks. Gives the reply or the error.
fn call(window: &Window, command: &str, args: Value) -> Value {
    let script = "const [request, done] = arguments; __TAURI_INTERNALS__.invoke('call', { request }).then(done, done);";
    window.script_until_done(script, vec![json!({ "command": command, "args": args })])
}

/// All that the stand-in browser was given, once it has been given this.
fn opened(computer: &Computer, last: &str) -> Vec<String> {
    eventually(last, || {
        let opened = fs::read_to_string(computer.path("opened")).ok()?;
        opened.ends_with(&format!("{last}\n")).then(|| opened.lines().map(String::from).collect())
    })
}

fn shortcuts_lead_to_the_screens(window: &Window) {
    let screens = [
        ("ctrl+2", "Needs attention"),
        ("ctrl+3", "Resources"),
        ("ctrl+4", "Port forwards"),
        ("ctrl+5", "Operations"),
        ("ctrl+6", "Accounts"),
        ("ctrl+7", "Vault"),
        ("ctrl+n", "Create a cluster"),
        ("ctrl+o", "Connect a cluster"),
        ("ctrl+1", "Welcome to Keelyard"),
    ];
    for (keys, title) in screens {
        window.keys(&[keys]);
        window.see(&format!("{PAGE}//h1"), title);
    }
    window.use_menu("F10", &["Escape"]);
    window.use_menu("alt+g", &["Return"]);
    window.wait_for(DIALOG);
    window.keys(&["ctrl+k"]);
    window.wait_until_gone(DIALOG);

    // A browser's keys and menu would reload the page, and lose this mark.
    window.script("window.isSamePage = true", Vec::new());
    window.keys(&["F5", "ctrl+r", "alt+Left", "ctrl+5"]);
    window.wait_for(&exactly("h1", "Operations"));
    let shows_menu = "const event = new MouseEvent('contextmenu', { bubbles: true, cancelable: true });
                      return [window.isSamePage, document.querySelector('main').dispatchEvent(event)];";
    assert_eq!(window.script(shows_menu, Vec::new()), json!([true, false]));
}

fn shortcuts_lose_no_work(window: &Window) {
    window.paste_kubeconfig("half a kubeconfig");
    window.keys(&["ctrl+5"]);
    window.see(DIALOG, "Leave the wizard?");
    window.screenshot("desktop-leave");
    // With a dialog open, only the last of these does anything.
    window.keys(&["ctrl+6", "ctrl+n", "ctrl+q"]);
    window.see(DIALOG, "Quit Keelyard?");
    window.press("Stay");
    window.wait_until_gone(&exactly("h2", "Quit Keelyard?"));
    window.press("Stay");
    window.wait_until_gone(DIALOG);
    assert_eq!(window.wait_for(&field("Kubeconfig")), "half a kubeconfig");
    window.go("Vault");
    window.see(DIALOG, "Leave the wizard?");
    window.press("Stay");
    window.wait_until_gone(DIALOG);
    window.keys(&["ctrl+k"]);
    window.fill("Jump to a cluster, a screen or an action", "operations");
    window.keys(&["Return"]);
    window.press("Leave");
    window.wait_for(&exactly("h1", "Operations"));
}

fn links_open_in_the_browser(window: &Window, computer: &Computer) {
    const DASHBOARD: &str = "https://dashboard.example/a?b=$(id)&c=%20d";
    let refused = [
        "file:///etc/hostname",
        "javascript:alert(1)",
        "data:text/html,hello",
        "ssh://host.example",
        "mailto:a@host.example",
        "https://me:secret@host.example/",
        "/etc/hostname",
        "--help",
        "",
    ];
    for url in refused {
        assert_eq!(call(window, "link_open", json!({ "url": url }))["code"], "invalid", "{url}");
    }
    assert_eq!(call(window, "link_open", json!({ "url": "HTTP://plain.example" })), json!(null));
    opened(computer, "http://plain.example/");
    computer.cli(&["edit", "shop-eu", "--dashboard-url", DASHBOARD]);
    window.open_cluster("shop-eu", "Dashboard");
    assert_eq!(opened(computer, DASHBOARD), ["http://plain.example/", DASHBOARD]);
}
