use keelyard_model::*;
use keelyard_store::{GuestRecord, Store};

use crate::cloud_links::{add_created, write_as_first_release};
use crate::{passphrase, sql, unlocked};

/// With the checksum that was released, so an edit of that migration fails here.
pub const SECOND_FORMAT: &str = concat!(
    include_str!("../../migrations/0002_cloud_links.sql"),
    "INSERT INTO _sqlx_migrations VALUES (2, 'cloud links', CURRENT_TIMESTAMP, 1,
         x'd0d44c294c8dff751cd55b53ec3331395c20aef217f7058b4306d5671bb044a692695457325fdfbe805694db876fd488', 0);"
);

fn guest(account: &Account, namespace: &str) -> GuestRecord {
    GuestRecord {
        id: GuestId::random(),
        account: account.id.clone(),
        platform: "an installation".into(),
        request: GuestRequest {
            guest: "shop".into(),
            namespace: namespace.into(),
            ..GuestRequest::default()
        },
        serial: 1,
        state: GuestState::Unfinished,
        grant: None,
        left: Vec::new(),
    }
}

async fn save(store: &Store, record: &GuestRecord, kubeconfig: &str) -> Result<()> {
    let mut change = store.change().await?;
    change.save_guest(record).await?;
    change.save_guest_kubeconfig(&record.id, Some(&Secret::new(kubeconfig))).await?;
    change.commit().await
}

async fn kubeconfig(store: &Store, record: &GuestRecord) -> Option<String> {
    store.guest_kubeconfig(&record.id).await.unwrap().map(|secret| secret.expose().to_owned())
}

#[tokio::test]
async fn a_database_from_before_guests_opens_whole_and_takes_one() {
    let [source, old] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let store = unlocked(source.path()).await;
    let (account, _) = add_created(&store).await;
    let records = store.clusters().await.unwrap();
    store.close().await;
    write_as_first_release(source.path(), old.path()).await;
    sql(&old.path().join("keelyard.db"), SECOND_FORMAT).await;

    let store = unlocked(old.path()).await;
    let copy = std::fs::read_dir(old.path().join("backups")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(sql(&copy, "SELECT max(version) FROM _sqlx_migrations").await, Some(2));
    assert_eq!(store.clusters().await.unwrap(), records);
    assert_eq!(store.account_fields(&account.id).await.unwrap().unwrap()["token"].expose(), "t0ken");
    let shop = guest(&account, "vms");
    save(&store, &shop, "first").await.unwrap();
    assert_eq!(store.guests().await.unwrap(), [shop]);
}

#[tokio::test]
async fn a_credential_is_single_sealed_to_its_row_and_outlives_the_key() {
    let folder = tempfile::tempdir().unwrap();
    let database = folder.path().join("keelyard.db");
    let store = unlocked(folder.path()).await;
    let (account, created) = add_created(&store).await;
    let before = store.revisions().await.unwrap().registry;
    let (mut shop, namesake) = (guest(&account, "vms"), guest(&account, "other-vms"));
    save(&store, &shop, "first").await.unwrap();
    save(&store, &namesake, "second").await.unwrap();
    assert_eq!(save(&store, &guest(&account, "vms"), "third").await.unwrap_err().code, ErrorCode::Conflict);
    assert_eq!(store.revisions().await.unwrap().registry, before + 2);

    (shop.serial, shop.state, shop.left) = (2, GuestState::PartlyRevoked, vec![Error::cancelled()]);
    let mut change = store.change().await.unwrap();
    change.save_guest(&shop).await.unwrap();
    change.delete_cluster(created.id()).await.unwrap();
    assert!(change.delete_account(&account.id).await.unwrap_err().message.contains("credentials to shop"));
    change.commit().await.unwrap();
    store.protect(Some(&Secret::new("another one"))).await.unwrap();
    store.lock_vault();
    store.unlock(Some(&Secret::new("another one"))).await.unwrap();
    assert_eq!(kubeconfig(&store, &shop).await.as_deref(), Some("first"));

    sql(&database, "UPDATE guests SET sealed = (SELECT sealed FROM guests WHERE rowid = 1)").await;
    assert!(store.guest_kubeconfig(&namesake.id).await.unwrap_err().message.contains("tampered"));
    sql(&database, "DELETE FROM vault; UPDATE accounts SET sealed = x''").await;
    assert!(Store::open(folder.path()).await.unwrap().unlock(Some(&passphrase())).await.is_err());

    store.start_over(Some(&passphrase())).await.unwrap();
    assert_eq!(kubeconfig(&store, &shop).await, None);
    assert_eq!(store.guests().await.unwrap(), [shop.clone(), namesake.clone()]);
    let mut change = store.change().await.unwrap();
    change.delete_guest(&shop.id).await.unwrap();
    change.delete_guest(&namesake.id).await.unwrap();
    change.delete_account(&account.id).await.unwrap();
}
