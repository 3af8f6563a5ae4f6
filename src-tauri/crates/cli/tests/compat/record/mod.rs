//! Writes a release's fixture, by using that release on the testbed.

mod connected;
mod created;
mod history;

use std::{env, fs, thread};

use serde_json::Value;

use crate::contents::Contents;
use crate::fixture::{BACKUP, BACKUP_PASSPHRASE, DATABASE, EXPECTED, Fixture, SHARED_BACKUP, unlocked};
use crate::user::User;

pub const MADE_UP_TOKEN: &str = "a-made-up-token";
pub const GRID_TOKEN: &str = "MadeUpToken1";

#[test]
#[ignore = "run once for each release, as root"]
fn this_versions_fixture() {
    let Fixture(folder) = Fixture::of(env!("CARGO_PKG_VERSION"));
    assert!(!folder.exists(), "this version has its fixture, which is never rewritten");
    let mut user = User::new();
    if let Some(programs) = env::var_os("KEELYARD_PROGRAMS") {
        user.program = std::path::Path::new(&programs).join("keelyard");
    }
    // A local cluster stores the paths of its programs, which are to say nothing of this computer.
    let programs = user.computer.path("tools");
    std::os::unix::fs::symlink(keelyard_testbed::tools(), &programs).unwrap();
    user.computer.env.push(("KEELYARD_TOOLS".into(), programs));
    let stages = [
        connected::clusters,
        created::local,
        created::own_machines,
        created::hetzner,
        created::stackit,
        created::ske,
        created::alibaba,
        created::harvester,
        created::threefold,
    ];
    // They take minutes, so one run shows every failure.
    let fails = |stage: &fn(&User)| thread::scope(|scope| scope.spawn(|| stage(&user)).join().is_err());
    assert_eq!(stages.into_iter().filter(fails).count(), 0, "stages failed");

    let (data, runtime) = (user.computer.data(), tokio::runtime::Runtime::new().unwrap());
    let contents = runtime.block_on(async {
        let store = unlocked(&data).await;
        history::fill(&store).await;
        let contents = Contents::of(&store).await;
        store.close().await;
        contents
    });
    user.pipe(&format!("backup create {BACKUP}"), BACKUP_PASSPHRASE).ok();
    user.pipe(&format!("backup create {SHARED_BACKUP} --cluster made-up"), BACKUP_PASSPHRASE).ok();
    let unwritten = fs::metadata(data.join(format!("{DATABASE}-wal"))).map_or(0, |log| log.len());
    assert_eq!(unwritten, 0, "the database is still open");

    fs::create_dir_all(&folder).unwrap();
    fs::copy(data.join(DATABASE), folder.join(DATABASE)).unwrap();
    for backup in [BACKUP, SHARED_BACKUP] {
        fs::copy(user.computer.path(backup), folder.join(backup)).unwrap();
    }
    fs::write(folder.join(EXPECTED), a_row_a_line(&contents)).unwrap();
}

fn a_row_a_line(contents: &Contents) -> String {
    let tables = contents.0.iter().map(|(name, rows)| {
        format!("\"{name}\": [\n{}\n]", Vec::from_iter(rows.iter().map(Value::to_string)).join(",\n"))
    });
    format!("{{\n{}\n}}\n", Vec::from_iter(tables).join(",\n"))
}
