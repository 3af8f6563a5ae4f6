//! Real testbed machines behind a simulator, whichever cloud it plays.

mod floor;
mod translate;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use keelyard_testbed::{CloudMachine, Network};

use crate::kit::lock;
use crate::{Metal, Power, Topology};
use floor::Floor;

/// Follows the simulator's topology on a thread of its own, one change after the other.
pub(crate) struct Machines {
    shared: Arc<Shared>,
    worker: Mutex<Option<(Sender<Job>, JoinHandle<()>)>>,
    lent: Mutex<BTreeSet<Ipv4Addr>>,
}

struct Shared {
    network: Network,
    disables_root: bool,
    by_id: Mutex<BTreeMap<u64, Arc<CloudMachine>>>,
    up: Mutex<BTreeSet<u64>>,
    problems: Mutex<Vec<String>>,
}

enum Job {
    Follow(Topology),
    Answer(Sender<()>),
    Release(Ipv4Addr),
}

impl Machines {
    pub(crate) fn start(network: Network, disables_root: bool) -> Self {
        let shared = Arc::new(Shared {
            network,
            disables_root,
            by_id: Mutex::default(),
            up: Mutex::default(),
            problems: Mutex::default(),
        });
        let (jobs, queue) = mpsc::channel();
        let (mut floor, lender) = (Floor::new(shared.clone()), shared.clone());
        let thread = thread::spawn(move || {
            for job in queue {
                match job {
                    Job::Follow(world) => floor.follow(&world),
                    Job::Answer(asker) => _ = asker.send(()),
                    Job::Release(address) => lender.network.release_address(address),
                }
            }
        });
        Self { shared, worker: Mutex::new(Some((jobs, thread))), lent: Mutex::default() }
    }

    pub(crate) fn network(&self) -> &Network {
        &self.shared.network
    }

    pub(crate) fn named(&self, name: &str) -> Option<Arc<CloudMachine>> {
        lock(&self.shared.by_id).values().rfind(|machine| machine.name() == name).cloned()
    }

    /// Returns once every change so far has been made.
    pub(crate) fn settle(&self) {
        let (asker, answer) = mpsc::channel();
        self.send(Job::Answer(asker));
        let _ = answer.recv();
    }

    pub(crate) fn take_problems(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.shared.problems))
    }

    /// Ends all machines, although clones of the simulator may still refer to this.
    pub(crate) fn stop(&self) {
        let worker = lock(&self.worker).take();
        if let Some((jobs, thread)) = worker {
            let _ = jobs.send(Job::Follow(Topology::default()));
            drop(jobs);
            let _ = thread.join();
        }
    }

    fn send(&self, job: Job) {
        if let Some((jobs, _)) = &*lock(&self.worker) {
            let _ = jobs.send(job);
        }
    }
}

impl Metal for Machines {
    fn sync(&self, world: &Topology) {
        let is_on =
            |id: &u64| world.servers.iter().any(|server| server.id == *id && server.power == Power::On);
        lock(&self.shared.up).retain(is_on);
        self.send(Job::Follow(world.clone()));
        for address in lock(&self.lent).extract_if(.., |address| !world.held_addresses.contains(address)) {
            self.send(Job::Release(address));
        }
    }

    fn public_address(&self) -> Ipv4Addr {
        let address = self.shared.network.reserve_address();
        lock(&self.lent).insert(address);
        address
    }

    fn is_up(&self, server_id: u64) -> bool {
        lock(&self.shared.up).contains(&server_id)
    }

    fn has_guest_agent(&self, server_id: u64) -> bool {
        self.is_up(server_id)
            && lock(&self.shared.by_id).get(&server_id).is_some_and(|it| it.has_guest_agent())
    }
}

impl Shared {
    fn report(&self, problem: String) {
        // Written directly, so that it shows while the test still waits for the machine.
        let _ = writeln!(io::stderr(), "testbed: {problem}");
        lock(&self.problems).push(problem);
    }
}
