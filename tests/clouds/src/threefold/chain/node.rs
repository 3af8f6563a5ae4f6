//! The node that keeps the chain: its clock, its history and the making of blocks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::time::Instant;

use super::blocks::{Block, Blocks};
use super::pool::Pool;
use super::runtime::Runtime;
use super::state::{Failure, State};
use super::{ChainOptions, Layout};
use crate::kit::Faults;

/// A chain with a past: near block 0, mistakes with eras go unnoticed.
const FIRST_BEST: u32 = 1_000_000;
const FIRST_SPEC_VERSION: u32 = 149;

pub struct FullNode {
    pub options: ChainOptions,
    pub best: u32,
    pub blocks: Blocks,
    pub pool: Pool,
    pub faults: Faults<Failure>,
    pub methods_called: BTreeSet<String>,
    /// Each state and each runtime, by the block from which on it holds.
    states: BTreeMap<u32, State>,
    runtimes: BTreeMap<u32, (u32, Arc<Runtime>)>,
    started: Instant,
    started_unix: Duration,
}

impl FullNode {
    pub fn new(options: ChainOptions) -> Self {
        assert!(!options.block_time.is_zero(), "a block must take some time");
        let mut node = Self {
            best: FIRST_BEST,
            blocks: Blocks::new(),
            pool: Pool::default(),
            faults: Faults::default(),
            methods_called: BTreeSet::new(),
            states: [(0, State::default())].into(),
            runtimes: [(0, (FIRST_SPEC_VERSION, Runtime::of(&options.layout)))].into(),
            started: Instant::now(),
            started_unix: SystemTime::UNIX_EPOCH.elapsed().expect("a clock after 1970"),
            options,
        };
        for number in node.oldest_state()..=node.best {
            node.block(number);
        }
        node
    }

    pub fn finalized(&self) -> u32 {
        self.best.saturating_sub(self.options.finality_lag)
    }

    pub fn oldest_state(&self) -> u32 {
        self.finalized().saturating_sub(self.options.kept_states)
    }

    pub fn state_at(&self, number: u32) -> &State {
        self.states.range(..=number).next_back().expect("a state that is kept").1
    }

    pub fn state(&self) -> &State {
        self.state_at(self.best)
    }

    pub fn spec_version_at(&self, number: u32) -> u32 {
        self.release_at(number).0
    }

    pub fn runtime_at(&self, number: u32) -> Arc<Runtime> {
        self.release_at(number).1.clone()
    }

    fn release_at(&self, number: u32) -> &(u32, Arc<Runtime>) {
        self.runtimes.range(..=number).next_back().expect("a runtime since genesis").1
    }

    /// In Unix milliseconds.
    pub fn timestamp(&self, number: u32) -> u64 {
        let upgrades = self.runtimes.range(..=number).count() as i128 - 1;
        let slots = i128::from(number) - i128::from(FIRST_BEST) - upgrades;
        let nanoseconds =
            self.started_unix.as_nanos() as i128 + slots * self.options.block_time.as_nanos() as i128;
        u64::try_from(nanoseconds / 1_000_000).unwrap_or(0)
    }

    /// The block that is the best one after this much more time. An upgrade's block takes no time.
    pub fn best_after(&self, wait: Duration) -> u32 {
        let slots =
            self.started.elapsed().saturating_add(wait).as_nanos() / self.options.block_time.as_nanos();
        let upgrades = self.runtimes.len() as u32 - 1;
        u32::try_from(slots).unwrap_or(u32::MAX).saturating_add(FIRST_BEST + upgrades)
    }

    /// A block up to the best one. One that was skipped was empty, and is made now.
    pub fn block(&mut self, number: u32) -> &Block {
        if self.blocks.get(number).is_none() {
            let timestamp = (number > 0).then(|| self.timestamp_extrinsic(number));
            self.blocks.add(number, timestamp.into_iter().collect(), vec![]);
        }
        self.blocks.get(number).expect("it was just made")
    }

    pub fn catch_up(&mut self) {
        let target = self.best_after(Duration::ZERO);
        // Empty blocks whose state would be pruned at once are skipped, so that a long sleep is cheap.
        let first_kept =
            target.saturating_sub(self.options.finality_lag).saturating_sub(self.options.kept_states);
        while self.best < target {
            let next = self.next_block_with_work().map_or(first_kept, |work| work.min(first_kept));
            self.make_block(next.max(self.best + 1));
        }
        while self.states.keys().nth(1).is_some_and(|second| *second <= self.oldest_state()) {
            self.states.pop_first();
        }
    }

    pub fn upgrade(&mut self, layout: &Layout) {
        let release = (self.spec_version_at(self.best) + 1, Runtime::of(layout));
        self.runtimes.insert(self.best + 1, release);
        self.make_block(self.best + 1);
    }

    /// Changes the finalized state and all after it, as if it had happened a while ago.
    pub fn edit(&mut self, change: impl Fn(&mut State)) {
        let finalized = self.finalized();
        if !self.states.contains_key(&finalized) {
            self.states.insert(finalized, self.state_at(finalized).clone());
        }
        self.states.range_mut(finalized..).for_each(|(_, state)| change(state));
    }

    fn make_block(&mut self, number: u32) {
        let (mut extrinsics, mut events) = (vec![self.timestamp_extrinsic(number)], vec![]);
        if self.next_block_with_work().is_some() {
            let mut state = self.state().clone();
            for (index, (bytes, own_events)) in (1..).zip(self.apply_pool(number, &mut state)) {
                extrinsics.push(bytes);
                events.extend(own_events.into_iter().map(|event| (index, event)));
            }
            if !events.is_empty() {
                self.states.insert(number, state);
            }
        }
        self.blocks.add(number, extrinsics, events);
        self.best = number;
    }

    fn timestamp_extrinsic(&self, number: u32) -> Vec<u8> {
        self.release_at(number).1.timestamp_extrinsic(self.timestamp(number))
    }
}
