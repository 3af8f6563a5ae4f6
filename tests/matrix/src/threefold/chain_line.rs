//! Carries the provider's calls to the chain, past the faults.
//!
//! Every submission counts as a create, cancellations too: any can land late, or lack its fee.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use keelyard_clouds::threefold::Simulator;
use keelyard_clouds::threefold::chain::Fate;
use keelyard_model::{ErrorCode, Result};
use keelyard_tfchain::{ChainLink, RpcError};
use serde_json::Value;

use super::Guests;
use crate::faults::refuse;
use crate::{Effect, Faults, LATENESS, Mishap};

/// Close to the end of an extrinsic's era.
const VERY_LATE: Duration = Duration::from_secs(150);
const PROXY_LAG: Duration = Duration::from_secs(3600);

type Answer = Result<Result<Value, RpcError>>;

pub struct ChainLine {
    simulator: Simulator,
    guests: Guests,
    faults: Faults,
    submitted: Mutex<HashSet<String>>,
    drops_next_block: Arc<AtomicBool>,
}

impl ChainLine {
    pub fn new(simulator: Simulator, guests: Guests, faults: Faults) -> Self {
        Self { simulator, guests, faults, submitted: Mutex::default(), drops_next_block: Arc::default() }
    }

    async fn submit(&self, params: Value) -> Answer {
        // A second copy would make up for whatever struck the first.
        if !self.submitted.lock().unwrap().insert(params.to_string()) {
            return refuse(ErrorCode::TimedOut, "still no reply");
        }
        self.guests.catch_up();
        let (simulator, drops_next_block) = (self.simulator.clone(), self.drops_next_block.clone());
        let serve = move |mishap| {
            let chain = simulator.chain();
            match mishap {
                None => {}
                Some(Mishap::Throttling) => return refuse(ErrorCode::Unavailable, "too many requests"),
                // It lands, and the client then cannot learn how it ended.
                Some(Mishap::ServerError) => drops_next_block.store(true, Ordering::Relaxed),
                Some(Mishap::ListLags) => {
                    chain.next_extrinsic(Fate::Delayed(LATENESS));
                    simulator.set_proxy_lag(PROXY_LAG);
                }
                Some(Mishap::Quota) => {
                    let data = Some("Inability to pay some fees (e.g. account balance too low)".into());
                    return Ok(Err(RpcError { code: 1010, message: "Invalid Transaction".into(), data }));
                }
                Some(Mishap::NoCapacity) => {
                    chain.fail_call(1, "SmartContractModule", "NodeNotAvailableToDeploy")
                }
                Some(Mishap::FailedAction) => chain.next_extrinsic(Fate::Dropped),
                Some(Mishap::AbandonedAction) => chain.next_extrinsic(Fate::Delayed(VERY_LATE)),
            }
            answer(&simulator, "author_submitExtrinsic", &params)
        };
        self.faults.request(Effect::Creates, true, serve).await
    }
}

#[async_trait]
impl ChainLink for ChainLine {
    async fn call(&self, _: &str, method: &str, params: Value) -> Answer {
        match method {
            "author_submitExtrinsic" => self.submit(params).await,
            "chain_getBlock" if self.drops_next_block.swap(false, Ordering::Relaxed) => {
                refuse(ErrorCode::TimedOut, "no block")
            }
            _ => {
                let (simulator, method) = (self.simulator.clone(), method.to_owned());
                self.faults.call(Effect::Reads, move |_| answer(&simulator, &method, &params)).await
            }
        }
    }
}

fn answer(simulator: &Simulator, method: &str, params: &Value) -> Answer {
    Ok(simulator.rpc(method, params).map_err(|it| RpcError {
        code: it.code,
        message: it.message,
        data: it.data,
    }))
}
