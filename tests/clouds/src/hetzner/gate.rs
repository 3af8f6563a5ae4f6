//! What a request meets before the project: tokens, the rate limit and injected errors.

use std::collections::BTreeMap;
use std::time::Duration;

use super::error::{ApiError, Result, ensure};
use super::options::Options;
use crate::kit::Faults;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    ReadWrite,
    ReadOnly,
}

pub(super) struct Gate {
    pub tokens: BTreeMap<String, Access>,
    /// Error codes, by method and path.
    pub faults: Faults<String>,
    pub budget: Budget,
}

impl Gate {
    pub fn new(options: &Options) -> Self {
        Self {
            tokens: [(options.token.clone(), Access::ReadWrite)].into(),
            faults: Faults::default(),
            budget: Budget::new(options.requests_per_hour),
        }
    }

    pub fn admit(&mut self, token: Option<&str>, method: &str, path: &str) -> Result<()> {
        let access = token.and_then(|token| self.tokens.get(token));
        let access = *access.ok_or_else(|| ApiError::new("unauthorized", "unable to authenticate"))?;
        ensure(self.budget.remaining() > 0, "rate_limit_exceeded", "limit of requests per hour reached")?;
        self.budget.spend(1);
        ensure(access == Access::ReadWrite || method == "GET", "token_readonly", "the token is read-only")?;
        self.faults.strike(&format!("{method} {path}")).map_or(Ok(()), |code| Err(ApiError::injected(&code)))
    }
}

/// The project's requests, in parts so small that a millisecond's refill is a whole number of them.
pub(super) struct Budget {
    pub per_hour: u32,
    pub spent_by_others_per_hour: u32,
    parts: i64,
    at_millis: i64,
}

const PARTS_PER_REQUEST: i64 = 3_600_000;

impl Budget {
    pub fn new(per_hour: u32) -> Self {
        Self {
            per_hour,
            spent_by_others_per_hour: 0,
            parts: i64::from(per_hour) * PARTS_PER_REQUEST,
            at_millis: 0,
        }
    }

    fn capacity(&self) -> i64 {
        i64::from(self.per_hour) * PARTS_PER_REQUEST
    }

    pub fn refill(&mut self, now: Duration) {
        let now = now.as_millis() as i64;
        let rate = i64::from(self.per_hour) - i64::from(self.spent_by_others_per_hour);
        self.parts =
            self.parts.saturating_add(rate.saturating_mul(now - self.at_millis)).clamp(0, self.capacity());
        self.at_millis = now;
    }

    pub fn spend(&mut self, requests: u32) {
        self.parts = (self.parts - i64::from(requests) * PARTS_PER_REQUEST).max(0);
    }

    pub fn remaining(&self) -> u32 {
        (self.parts / PARTS_PER_REQUEST) as u32
    }

    pub fn until_full(&self) -> Duration {
        Duration::from_millis(((self.capacity() - self.parts) / i64::from(self.per_hour.max(1))) as u64)
    }
}
