use std::collections::BTreeMap;
use std::path::Path;

use keelyard_model::*;
use keelyard_store::{ClusterRecord, Store};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Connection, SqliteConnection};

use crate::{add, sql, unlocked};

/// With the checksum that the first release stored, so an edit of its migration fails here.
const FIRST_RELEASE: &str = concat!(
    include_str!("../../migrations/0001_initial.sql"),
    "CREATE TABLE _sqlx_migrations (version BIGINT PRIMARY KEY, description TEXT NOT NULL,
         installed_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP, success BOOLEAN NOT NULL,
         checksum BLOB NOT NULL, execution_time BIGINT NOT NULL);
     INSERT INTO _sqlx_migrations VALUES (1, 'initial', CURRENT_TIMESTAMP, 1,
         x'fbdf75501dbb5c429db8ec927159ba9c9b992399eed7d06e353ac3615e56b0bb98ce9a38c54afbdc4fd094af381ef622', 0);
     INSERT INTO vault SELECT * FROM source.vault;
     INSERT INTO accounts SELECT * FROM source.accounts;
     INSERT INTO clusters SELECT id, name, alias, description, icon, labels, dashboard_url, endpoint, source, hub,
         spec, account_id, facts, credential, access_revision, created_at, updated_at, forgotten_at
         FROM source.clusters;
     INSERT INTO statuses SELECT * FROM source.statuses;
     INSERT INTO secrets SELECT * FROM source.secrets;"
);

pub async fn write_as_first_release(source: &Path, folder: &Path) {
    let options = SqliteConnectOptions::new().filename(folder.join("keelyard.db")).create_if_missing(true);
    let mut connection = SqliteConnection::connect_with(&options).await.unwrap();
    let attach = sqlx::query("ATTACH ? AS source").bind(source.join("keelyard.db").display().to_string());
    attach.execute(&mut connection).await.unwrap();
    sqlx::raw_sql(FIRST_RELEASE).execute(&mut connection).await.unwrap();
    connection.close().await.unwrap();
}

/// An account, and a cluster that was created with it.
pub async fn add_created(store: &Store) -> (Account, ClusterRecord) {
    let account = Account {
        id: AccountId::random(),
        name: "work".into(),
        provider: "cloud".into(),
        created_at: Timestamp::now(),
    };
    let record = ClusterRecord {
        spec: Some(ClusterSpec::new("made", "cloud")),
        account: Some(account.id.clone()),
        ..ClusterRecord::new(ClusterDetails::named("made"))
    };
    let mut change = store.change().await.unwrap();
    change
        .save_account(&account, Some(&BTreeMap::from([("token".into(), Secret::new("t0ken"))])))
        .await
        .unwrap();
    change.save_cluster(&record).await.unwrap();
    change.save_status(record.id(), &ClusterStatus::silent(Health::Stopped, "Off.", None)).await.unwrap();
    change.commit().await.unwrap();
    (account, record)
}

fn euros(cents: i64) -> Money {
    Money::new(Decimal::new(cents, 2), "EUR")
}

#[tokio::test]
async fn a_database_of_the_first_release_opens_whole() {
    let [source, old] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let store = unlocked(source.path()).await;
    let (account, created) = add_created(&store).await;
    let connected = add(&store, "connected", "its token").await;
    let records = store.clusters().await.unwrap();
    store.close().await;
    write_as_first_release(source.path(), old.path()).await;

    let store = unlocked(old.path()).await;
    assert_eq!(store.clusters().await.unwrap(), records);
    assert_eq!(store.secret(connected.id(), "kubeconfig").await.unwrap().unwrap().expose(), "its token");
    assert_eq!(store.account_fields(&account.id).await.unwrap().unwrap()["token"].expose(), "t0ken");
    let copy = std::fs::read_dir(old.path().join("backups")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(sql(&copy, "SELECT max(version) FROM _sqlx_migrations").await, Some(1));

    let mut change = store.change().await.unwrap();
    change.save_cost(created.id(), Some(&euros(1250)), Timestamp::now()).await.unwrap();
    change.attach(connected.id(), &account.id, "kops/shop").await.unwrap();
    assert_eq!(change.cluster(created.id()).await.unwrap().cluster.cloud.unwrap().monthly, Some(euros(1250)));
    assert_eq!(change.cluster(connected.id()).await.unwrap().found(), Some("kops/shop"));
}

#[tokio::test]
async fn an_attachment_is_single_outlives_edits_and_holds_its_account() {
    let folder = tempfile::tempdir().unwrap();
    let store = unlocked(folder.path()).await;
    let (account, created) = add_created(&store).await;
    let (shop, twin) = (add(&store, "shop", "token").await, add(&store, "twin", "token").await);
    let mut change = store.change().await.unwrap();
    change.attach(shop.id(), &account.id, "kops/shop").await.unwrap();
    change.save_cost(shop.id(), Some(&euros(999)), Timestamp::now()).await.unwrap();
    assert!(
        change.attach(twin.id(), &account.id, "kops/shop").await.unwrap_err().message.contains("\"shop\"")
    );

    let attached = change.cluster(shop.id()).await.unwrap();
    change.save_cluster(&attached).await.unwrap();
    assert_eq!(change.cluster(shop.id()).await.unwrap(), attached);
    let refusal = change.delete_account(&account.id).await.unwrap_err();
    assert!(refusal.action.contains("detach shop and destroy made"), "{refusal}");

    change.attach(shop.id(), &account.id, "kops/other").await.unwrap();
    assert_eq!(change.cluster(shop.id()).await.unwrap().cluster.cloud.unwrap().monthly, None);
    for record in [&shop, &created] {
        change.detach(record.id()).await.unwrap();
    }
    assert_eq!(change.cluster(shop.id()).await.unwrap(), shop);
    assert_eq!(change.cluster(created.id()).await.unwrap().account, Some(account.id));
}
