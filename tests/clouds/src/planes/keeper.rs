//! A thread that keeps one control plane as wanted.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use keelyard_testbed::{Authority, ControlPlane};

use super::{PlanePlan, nodes};
use crate::kit::lock;

#[derive(Clone)]
struct Order {
    number: u64,
    plan: PlanePlan,
    clients: Arc<Authority>,
}

#[derive(Default)]
struct Progress {
    plane: Option<Arc<ControlPlane>>,
    /// The number of the last order that was carried out.
    done: u64,
}

/// Dropping it ends the control plane, and waits for that.
pub(super) struct Keeper {
    order: Order,
    progress: Arc<Mutex<Progress>>,
    orders: Option<Sender<Order>>,
    thread: Option<JoinHandle<()>>,
}

impl Keeper {
    pub fn idle(plan: PlanePlan) -> Self {
        let order = Order { number: 1, plan, clients: new_clients() };
        Self { order, progress: Arc::default(), orders: None, thread: None }
    }

    pub fn real(plan: PlanePlan, problems: Arc<Mutex<Vec<String>>>) -> Self {
        let mut keeper = Self::idle(plan);
        let (orders, inbox) = mpsc::channel();
        let (first, progress) = (keeper.order.clone(), keeper.progress.clone());
        keeper.orders = Some(orders);
        keeper.thread = Some(thread::spawn(move || {
            let id = first.plan.id.clone();
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| keep(first, &inbox, &progress))) {
                let cause = panic.downcast_ref::<String>().map_or("see its panic above", String::as_str);
                lock(&problems).push(format!("the cluster {id} failed: {cause}"));
            }
            let plane = lock(&progress).plane.take();
            drop(plane);
        }));
        keeper
    }

    pub fn wanting(mut self, plan: PlanePlan) -> Self {
        if plan == self.order.plan {
            return self;
        }
        if plan.rotations != self.order.plan.rotations {
            self.order.clients = new_clients();
        }
        self.order.number += 1;
        self.order.plan = plan;
        if let Some(orders) = &self.orders {
            // A thread that has ended has reported why.
            let _ = orders.send(self.order.clone());
        }
        self
    }

    pub fn dismiss(&mut self) {
        self.orders = None;
    }

    pub fn is_settled(&self) -> bool {
        self.thread.is_none() || lock(&self.progress).done == self.order.number
    }

    pub fn has_ended(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    pub fn control_plane(&self) -> Option<Arc<ControlPlane>> {
        lock(&self.progress).plane.clone()
    }

    pub fn clients(&self) -> Arc<Authority> {
        self.order.clients.clone()
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.dismiss();
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

fn new_clients() -> Arc<Authority> {
    Arc::new(Authority::new("client CA"))
}

fn keep(mut order: Order, inbox: &Receiver<Order>, progress: &Mutex<Progress>) {
    let plane = Arc::new(ControlPlane::start_trusting(Some(&order.clients)));
    let (mut is_up, mut rotations, mut registered) = (true, order.plan.rotations, Vec::new());
    loop {
        let plan = &order.plan;
        let rotates = plan.rotations != rotations;
        if rotates {
            plane.trust(&order.clients);
            rotations = plan.rotations;
        }
        if plan.asleep {
            plane.kill_api_server();
        } else {
            if rotates || !is_up {
                plane.restart_api_server();
            }
            nodes::register(&plane, &registered, &plan.nodes);
            registered.clone_from(&plan.nodes);
        }
        is_up = !plan.asleep;
        *lock(progress) = Progress { plane: Some(plane.clone()), done: order.number };
        let Ok(next) = inbox.recv() else { return };
        order = inbox.try_iter().last().unwrap_or(next);
    }
}
