use keelyard_model::{ErrorCode, Secret};
use keelyard_provider_kit::vault::{load, save};

use crate::support::subject;

#[tokio::test]
async fn an_unreadable_note_is_neither_missing_nor_quoted() {
    let subject = subject();
    assert_eq!(load::<u32>(&subject, "note").await.unwrap(), None);
    save(&subject, "note", &7).await.unwrap();
    assert_eq!(load::<u32>(&subject, "note").await.unwrap(), Some(7));

    subject.vault.store_secret("note", Secret::new("\"hunter2\"")).await.unwrap();
    let error = load::<u32>(&subject, "note").await.unwrap_err();
    assert_eq!((error.code, &*error.action), (ErrorCode::Storage, "Update Keelyard, or restore a backup."));
    assert!(!error.message.contains("hunter2"), "{error}");
}
