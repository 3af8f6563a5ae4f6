//! What an open window does in the background, without the window.

use std::time::Duration;

use keelyard_app::{App, Settings};
use keelyard_model::{Decimal, Money, Secret, Timestamp};
use keelyard_store::Store;
use tokio::runtime::Runtime;

use crate::computer::{Computer, PASSPHRASE};

pub struct Window {
    pub app: App,
    pub runtime: Runtime,
}

impl Window {
    /// The cluster's cost was last read three days before, as 1 EUR. The vault is still locked.
    pub fn open_with_stale_cost(computer: &Computer, name: &str) -> Self {
        let runtime = Runtime::new().unwrap();
        let app = runtime.block_on(async {
            let store = Store::open(&computer.data()).await.unwrap();
            let record = store.cluster_named(name).await.unwrap().unwrap();
            let (cost, then) = (Money::new(Decimal::ONE, "EUR"), Timestamp::now() - Duration::from_hours(72));
            let mut change = store.change().await.unwrap();
            change.save_cost(record.id(), Some(&cost), then).await.unwrap();
            change.commit().await.unwrap();
            store.close().await;
            let settings = Settings { folder: computer.data(), passphrase: Some(Secret::new(PASSPHRASE)) };
            let app = App::open(settings).await.unwrap();
            app.go_live().await.unwrap();
            app
        });
        Self { app, runtime }
    }

    pub fn unlock(&self) {
        assert!(self.runtime.block_on(self.app.vault_status()).unwrap().unlocked);
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.runtime.block_on(self.app.close());
    }
}
