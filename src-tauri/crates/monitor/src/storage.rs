//! The names of a cluster's storage classes.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::feed::Store;
use crate::object::Identity;

pub const PATH: &str = "/apis/storage.k8s.io/v1/storageclasses";

#[derive(Deserialize)]
pub struct StorageClass {
    metadata: Identity,
}

#[derive(Default)]
pub struct StorageClasses(pub BTreeSet<String>);

impl Store for StorageClasses {
    type Object = StorageClass;

    fn put(&mut self, class: StorageClass) -> bool {
        self.0.insert(class.metadata.name)
    }

    fn remove(&mut self, class: StorageClass) -> bool {
        self.0.remove(&class.metadata.name)
    }
}
