//! Carries a provider's HTTP requests to its simulator, past the faults.

use async_trait::async_trait;
use http::{Request, Response};
use keelyard_clouds::{Api, Simulator};
use keelyard_model::Result;
use keelyard_provider_kit::Transport;

use crate::{Effect, Faults, LATENESS, Mishap};

/// No socket is opened. Were one, it would stay on this computer.
pub const ENDPOINT: &str = "http://127.0.0.1:9";

type Call = Request<Vec<u8>>;

pub struct Line<A: Api> {
    pub simulator: Simulator<A>,
    pub faults: Faults,
    /// A request's effect, and whether the work that it starts can fail later. No fault strikes at `None`.
    pub classify: fn(&Call) -> Option<(Effect, bool)>,
    /// Makes the simulator meet this request with the vendor's form of the mishap. Lagging needs nothing.
    pub arrange: fn(&Simulator<A>, &Call, Mishap),
}

impl<A: Api> Line<A> {
    pub fn faultless(simulator: Simulator<A>) -> Self {
        Self { simulator, faults: Faults::default(), classify: |_| None, arrange: |_, _, _| {} }
    }
}

#[async_trait]
impl<A: Api> Transport for Line<A> {
    async fn send(&self, request: Call) -> Result<Response<Vec<u8>>> {
        let Some((effect, starts_action)) = (self.classify)(&request) else {
            return Ok(self.simulator.handle(request));
        };
        let (simulator, arrange) = (self.simulator.clone(), self.arrange);
        let serve = move |mishap| match mishap {
            None => Ok(simulator.handle(request)),
            Some(Mishap::ListLags) => Ok(simulator.handle_lagging(request, LATENESS)),
            Some(mishap) => {
                arrange(&simulator, &request, mishap);
                let reply = simulator.handle(request);
                simulator.clear_faults();
                Ok(reply)
            }
        };
        self.faults.request(effect, starts_action, serve).await
    }
}
