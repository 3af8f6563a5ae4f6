//! A managed Kubernetes service with real API servers behind it.

use crate::{Api, Planes, Served, Simulator};

/// Needs no root. Dropping it ends its API servers, and panics if one could not be run.
pub struct ManagedLab<A: Api> {
    served: Served,
    pub(crate) simulator: Simulator<A>,
    pub(crate) planes: Planes,
}

impl<A: Api> ManagedLab<A> {
    pub(crate) fn behind(simulator: impl FnOnce(Planes) -> Simulator<A>) -> Self {
        let planes = Planes::real();
        let simulator = simulator(planes.clone());
        Self { served: simulator.serve(), simulator, planes }
    }

    pub fn simulator(&self) -> &Simulator<A> {
        &self.simulator
    }

    /// Such as `http://127.0.0.1:40000`.
    pub fn endpoint(&self) -> &str {
        self.served.endpoint()
    }

    /// Waits until the API servers have caught up with the simulator.
    pub fn settle(&self) {
        self.planes.settle();
    }

    /// Why clusters failed, since the last call.
    pub fn take_problems(&self) -> Vec<String> {
        self.planes.take_problems()
    }
}

impl<A: Api> Drop for ManagedLab<A> {
    fn drop(&mut self) {
        self.planes.stop();
        super::assert_none(&self.take_problems());
    }
}
