//! Starting and ending: one window for each data folder, at the size that it had.

use std::fs::{self, File};

use keelyard_testbed::{Daemon, eventually};
use serde_json::{Value, json};

use crate::support::find::{DIALOG, exactly};
use crate::support::{Computer, Window, succeed};

fn windows(computer: &Computer) -> usize {
    let search =
        computer.command("xdotool").args(["search", "--onlyvisible", "--name", "^Keelyard$"]).output();
    String::from_utf8_lossy(&search.unwrap().stdout).lines().count()
}

pub fn there_is_one_for_each_data_folder(window: &Window, computer: &Computer) {
    computer.start_again();
    assert_eq!(windows(computer), 1);

    // The test stands in for a Keelyard on another folder that is ending: it holds the lock, and does not answer.
    let locks = computer.path("other/locks");
    fs::create_dir_all(&locks).unwrap();
    let ending = File::create(locks.join("window")).unwrap();
    ending.lock().unwrap();
    let mut other = computer.command(computer.desktop());
    let other =
        Daemon::start(other.env("KEELYARD_HOME", computer.path("other")), &computer.path("other.log"));
    eventually("the other to ask for the window", || locks.join("window-wanted").exists().then_some(()));
    assert_eq!(windows(computer), 1);
    drop(ending);
    eventually("the other's own window", || (windows(computer) == 2).then_some(()));
    drop(other);
    eventually("the other to end", || (windows(computer) == 1).then_some(()));
    window.wait_for(&exactly("h1", "Fleet"));
}

fn await_width(window: &Window, width: u32) -> Value {
    let size = || window.script("return [innerWidth, innerHeight]", Vec::new());
    eventually(&format!("a width of {width}"), || Some(size()).filter(|size| size[0] == json!(width)))
}

pub fn the_size_is_remembered(window: Window, computer: &Computer) {
    const SCREEN_WIDTH: u32 = 1440;
    let maximise = |change: &str| {
        let state = format!("{change},maximized_vert,maximized_horz");
        succeed(computer.command("wmctrl").args(["-F", "-r", "Keelyard", "-b", &state]));
    };
    window.resize(1000, 650);
    let chosen = await_width(&window, 1000);
    window.keys(&["ctrl+q"]);
    computer.await_exit();
    drop(window);

    // Only a window manager can maximise.
    let manager = Daemon::start(&computer.command("openbox"), &computer.path("openbox.log"));
    eventually("the window manager", || {
        computer.command("wmctrl").arg("-m").output().ok()?.status.success().then_some(())
    });
    let window = computer.launch();
    assert_eq!(await_width(&window, 1000), chosen);
    maximise("add");
    await_width(&window, SCREEN_WIDTH);
    window.close_by_its_button();
    computer.await_exit();
    drop(window);

    let window = computer.launch();
    await_width(&window, SCREEN_WIDTH);
    maximise("remove");
    assert_eq!(await_width(&window, 1000), chosen);
    window.quit();
    drop(manager);

    fs::write(computer.data().join("window.json"), r#"{"width": 4000000000, "height": 0}"#).unwrap();
    let window = computer.launch();
    assert!(await_width(&window, SCREEN_WIDTH)[1].as_u64().unwrap() > 500);
    window.quit();
}

pub fn a_folder_that_cannot_be_opened_is_explained(computer: &mut Computer) {
    let beneath_a_file = computer.write("a file", "").join("data");
    computer.set_variable("KEELYARD_HOME", beneath_a_file.to_str().unwrap());
    let window = computer.launch();
    window.wait_for(&exactly("h1", "Keelyard could not start"));
    window.screenshot("desktop-no-folder");
    window.press("Copy diagnostics…");
    window.see(DIALOG, "Could not be read: Could not create the folder ~/a file/data");
    window.keys(&["ctrl+q"]);
    eventually("the window to close", || (!window.is_shown()).then_some(()));
}
