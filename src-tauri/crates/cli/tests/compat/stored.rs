//! This code opens what every release has stored.

use std::collections::BTreeSet;
use std::fs;

use keelyard_model::Step;
use serde_json::{Value, json};
use sha2::{Digest, Sha384};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, SqliteConnection};

use crate::contents::{Contents, assert_holds, digest};
use crate::fixture::{BACKUP, BACKUP_PASSPHRASE, DATABASE, Fixture, SHARED_BACKUP, unlocked};
use crate::record::MADE_UP_TOKEN;
use crate::user::{User, entries_of, in_crate, provider_ids};

async fn raw(user: &User) -> SqliteConnection {
    SqliteConnectOptions::new().filename(user.computer.data().join(DATABASE)).connect().await.unwrap()
}

async fn contents(user: &User) -> Value {
    json!(Contents::of(&unlocked(&user.computer.data()).await).await.0)
}

fn rows<'a>(contents: &'a Value, table: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    contents[table].as_array().into_iter().flatten()
}

#[tokio::test]
async fn every_row_and_sealed_value_reads_as_its_release_read_it() {
    for fixture in Fixture::all() {
        assert_holds(&contents(&fixture.user()).await, &fixture.expected(), &format!("{fixture:?}"));
    }
}

#[tokio::test]
async fn the_newest_fixture_has_rows_in_every_table_and_all_are_read() {
    let user = Fixture::newest().user();
    // Opening it adds the tables of later migrations.
    let read = contents(&user).await;
    let mut database = raw(&user).await;
    let names = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != '_sqlx_migrations'";
    let tables: Vec<String> = sqlx::query_scalar(names).fetch_all(&mut database).await.unwrap();
    assert!(tables.len() >= read.as_object().unwrap().len());
    for table in tables {
        let query = sqlx::query_scalar(AssertSqlSafe(format!("SELECT count(*) FROM {table}")));
        let count: i64 = query.fetch_one(&mut database).await.unwrap();
        assert!(count > 0, "{table} is empty: fill it in `record`, and record this version's fixture");
        assert_eq!(rows(&read, &table).count() as i64, count, "`Contents` misses rows of {table}");
    }
}

#[test]
fn the_newest_fixture_has_every_kind_of_row() {
    let expected = Fixture::newest().expected();
    let providers = provider_ids().join(" ");
    for (table, pointer, wanted) in [
        ("clusters", "/spec/provider", providers.as_str()),
        ("operations", "/spec/provider", providers.as_str()),
        ("accounts", "/account/provider", providers.replace("local", "").as_str()),
        (
            "clusters",
            "/cluster/endpoint/credential/kind",
            "token client-certificate password exec-plugin oidc",
        ),
        ("clusters", "/cluster/hub", "true false"),
        ("operations", "/kind", "create change action destroy"),
        ("operations", "/state", "running failed cancelled succeeded rolled-back superseded"),
        ("steps", "/run/state", "running waiting done failed undone"),
        ("guests", "/guest/state", "active unfinished partly-revoked"),
        ("samples", "/sample/health", "healthy degraded unreachable needs-sign-in stopped"),
        ("mutes", "/what", "all cluster concern"),
        ("marks", "/marks/readOnly", "true"),
        ("marks", "/marks/production", "true"),
    ] {
        let found = rows(&expected, table).filter_map(|row| row.pointer(pointer));
        let found: BTreeSet<_> = found.map(|value| value.to_string().replace('"', "")).collect();
        for kind in wanted.split_whitespace() {
            assert!(found.contains(kind), "no row of {table} has {kind} at {pointer}, only {found:?}");
        }
    }
    for (table, pointers) in [
        ("clusters", "/cluster/forgottenAt /cluster/source /cluster/cloud/found /cluster/cloud/monthly"),
        ("operations", "/previousSpec /error /plan/removes/0"),
        ("steps", "/output /agreedTo /run/question /run/error"),
        ("sign_ins", "/issued"),
        ("guests", "/kubeconfig /guest/request/delivery /guest/left/0"),
        ("concerns", "/goneAt"),
    ] {
        for pointer in pointers.split(' ') {
            let is_set = |row: &Value| row.pointer(pointer).is_some_and(|value| !value.is_null());
            assert!(rows(&expected, table).any(is_set), "no row of {table} has {pointer}");
        }
    }
}

#[tokio::test]
async fn no_released_migration_has_changed() {
    let files = entries_of(&in_crate("../store/migrations"));
    for fixture in Fixture::all() {
        let user = fixture.user();
        let query = sqlx::query_scalar("SELECT checksum FROM _sqlx_migrations ORDER BY version");
        let released: Vec<Vec<u8>> = query.fetch_all(&mut raw(&user).await).await.unwrap();
        assert!((5..=files.len()).contains(&released.len()));
        for (file, checksum) in files.iter().zip(released) {
            let is_same = Sha384::digest(fs::read(file).unwrap()).as_slice() == checksum;
            assert!(is_same, "{} is released: undo the edit, and add a migration", file.display());
        }
    }
}

#[tokio::test]
async fn every_provider_reads_its_stored_steps_and_their_outputs() {
    let providers = keelyard_providers::all();
    for fixture in Fixture::all() {
        let user = fixture.user();
        let store = unlocked(&user.computer.data()).await;
        for operation in store.operations(u32::MAX).await.unwrap() {
            let provider = providers.iter().find(|it| it.info().id == operation.spec.provider).unwrap();
            for step in &operation.plan.steps {
                let output = operation.steps.get(&step.id).and_then(|step| step.output.as_ref());
                assert_eq!(provider.check_step(step, output), Ok(()), "{}: {step:?}", operation.title);
            }
        }
    }
    let unknown = Step::new("unknown", "From a later release", json!({"task": "unknown"}));
    for provider in providers {
        assert!(provider.check_step(&unknown, None).is_err(), "{} checks no step", provider.info().id);
    }
}

#[tokio::test]
async fn a_plan_with_a_step_that_cannot_be_read_is_not_resumed() {
    let user = Fixture::newest().user();
    // Without its account's credential, the operation could not reach a server even if it were resumed.
    let edits = "UPDATE accounts SET sealed = x''; DELETE FROM marks;
        UPDATE operations SET plan = json_set(plan, '$.steps[#-1].input.task', 'unknown')";
    sqlx::raw_sql(edits).execute(&mut raw(&user).await).await.unwrap();
    let before = user.json("operation list");
    let failed = before.as_array().unwrap().iter().find(|it| it["clusterName"] == "failed").unwrap();
    user.run(&format!("operation retry {}", failed["id"].as_str().unwrap())).fails("another release");
    assert_eq!(user.json("operation list"), before);
}

/// What a backup of everything promises to hold.
fn carried(contents: &Value) -> Value {
    let without = |row: &Value, pointers: &[&str]| {
        let mut row = row.clone();
        pointers.iter().for_each(|pointer| *row.pointer_mut(pointer).unwrap() = Value::Null);
        row
    };
    // These belong to one computer and its vault.
    let local = ["/credential", "/accessRevision", "/cluster/source", "/cluster/updatedAt"];
    // Beside the kubeconfig, `access` holds the approval of a plugin and the files to follow.
    let secret = |row: &Value| without(row, if row["name"] == "access" { &["/sealed"] } else { &[] });
    let issued = rows(contents, "sign_ins").filter(|row| !row["issued"].is_null());
    json!({
        "accounts": contents["accounts"], "marks": contents["marks"], "costs": contents["costs"],
        "clusters": Vec::from_iter(rows(contents, "clusters").map(|row| without(row, &local))),
        "secrets": Vec::from_iter(rows(contents, "secrets").map(secret)),
        "sign_ins": Vec::from_iter(issued.map(|row| without(row, &["/sealed"]))),
        // A restore raises it beyond any that may have been used since.
        "guests": Vec::from_iter(rows(contents, "guests").map(|row| without(row, &["/guest/serial"]))),
    })
}

fn restored(fixture: &Fixture, backup: &str) -> User {
    let user = User::new();
    user.computer.home.write(backup, fixture.read(backup));
    user.pipe(&format!("backup restore {backup}"), BACKUP_PASSPHRASE).ok();
    user
}

#[tokio::test]
async fn a_backup_restores_into_an_empty_folder_with_the_same_content() {
    for fixture in Fixture::all() {
        let restored = contents(&restored(&fixture, BACKUP)).await;
        assert_holds(&carried(&restored), &carried(&fixture.expected()), &format!("{fixture:?}"));
    }
}

#[test]
fn a_colleagues_backup_gives_one_cluster_and_no_account() {
    for fixture in Fixture::all() {
        let user = restored(&fixture, SHARED_BACKUP);
        assert_eq!(user.computer.names(&[]), ["made-up"]);
        assert_eq!(user.json("credential made-up")["status"]["token"], MADE_UP_TOKEN);
        assert_eq!(user.json("account list"), json!([]));
    }
}

#[tokio::test]
async fn a_secret_setting_opens_to_what_was_typed() {
    for fixture in Fixture::all() {
        let read = contents(&fixture.user()).await;
        let token = rows(&read, "secrets").find(|row| row["name"] == "provider/settings/token").unwrap();
        assert_eq!(token["sealed"], digest(crate::record::GRID_TOKEN));
    }
}
