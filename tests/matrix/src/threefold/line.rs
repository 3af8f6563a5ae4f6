//! Carries the provider's messages to the nodes, and its requests to the web services, past the faults.

use std::task::{Context, Poll, Waker};
use std::time::Duration;

use async_trait::async_trait;
use http::{Request, Response};
use keelyard_clouds::threefold::{RelayFailure, Simulator};
use keelyard_model::{ErrorCode, Result};
use keelyard_provider_kit::Transport;
use keelyard_zos::RelayLink;

use crate::faults::refuse;
use crate::{Effect, Faults, Mishap};

pub struct Line {
    pub simulator: Simulator,
    pub faults: Faults,
}

#[async_trait]
impl RelayLink for Line {
    async fn exchange(
        &self,
        _url: &str,
        _sid: &str,
        token: &(dyn Fn() -> Result<String> + Send + Sync),
        _uid: &str,
        envelope: Vec<u8>,
        deadline: Duration,
    ) -> Result<Vec<u8>> {
        // Only the payload is encrypted.
        let names = |command: &str| envelope.windows(command.len()).any(|part| part == command.as_bytes());
        let deploys = names("zos.deployment.deploy") || names("zos.deployment.update");
        let (simulator, token) = (self.simulator.clone(), token()?);
        let send = move |mishap| {
            match mishap {
                None => {}
                Some(Mishap::FailedAction) => simulator.fail_workload(1, "failed to start: injected"),
                Some(_) => return refuse(ErrorCode::Unavailable, "the relay closed the connection"),
            }
            let mut reply = Box::pin(async move { simulator.exchange(&token, envelope, deadline).await });
            // The first poll sends it, whether or not anybody then waits for the reply.
            Ok((reply.as_mut().poll(&mut Context::from_waker(Waker::noop())), reply))
        };
        let effect = if deploys { Effect::Changes } else { Effect::Reads };
        let reply = match self.faults.request(effect, deploys, send).await? {
            (Poll::Ready(reply), _) => reply,
            (Poll::Pending, reply) => reply.await,
        };
        reply.or_else(|failure| match failure {
            RelayFailure::Refused(reason) => refuse(ErrorCode::Unauthorized, &reason),
            RelayFailure::Closed => refuse(ErrorCode::Unavailable, "the relay closed the connection"),
            RelayFailure::TimedOut => refuse(ErrorCode::TimedOut, "no reply"),
        })
    }
}

#[async_trait]
impl Transport for Line {
    async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>> {
        let simulator = self.simulator.clone();
        let serve = move |mishap| {
            let status = match mishap {
                None => return Ok(simulator.handle(request)),
                Some(Mishap::Throttling) => 429,
                Some(_) => 500,
            };
            Ok(Response::builder().status(status).body(Vec::new()).unwrap())
        };
        self.faults.request(Effect::Reads, false, serve).await
    }
}
