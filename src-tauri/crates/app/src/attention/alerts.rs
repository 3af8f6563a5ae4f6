//! Decides when the user is told of new concerns, and of which together.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use keelyard_model::Concern;

/// A concern that ends sooner is a blip.
const BLIP: Duration = Duration::from_secs(5);
/// The first concern waits this long, so that those with the same cause are told of with it.
const GATHERING: Duration = Duration::from_secs(10);

/// Since when each concern that is not yet told of has stood without a break.
#[derive(Default)]
pub(super) struct Waiting(HashMap<String, Instant>);

impl Waiting {
    /// Those whose time has come.
    pub(super) fn due<'a>(
        &mut self,
        untold: impl Iterator<Item = &'a Concern>,
        now: Instant,
    ) -> Vec<Concern> {
        let untold: Vec<_> =
            untold.map(|concern| (concern, *self.0.get(&concern.key).unwrap_or(&now))).collect();
        self.0 = untold.iter().map(|(concern, since)| (concern.key.clone(), *since)).collect();
        if !untold.iter().any(|(_, since)| now - *since >= GATHERING) {
            return Vec::new();
        }
        untold
            .into_iter()
            .filter(|(_, since)| now - *since >= BLIP)
            .map(|(concern, _)| concern.clone())
            .collect()
    }
}
