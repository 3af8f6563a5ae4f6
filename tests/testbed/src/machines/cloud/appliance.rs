//! A network namespace with cards and no machine in it.

use std::process::Command;
use std::sync::Arc;

use crate::Daemon;
use crate::machines::card::Card;
use crate::machines::switch::{Switch, start_ready};

pub(super) struct Appliance {
    holder: Daemon,
    pub(super) switch: Arc<Switch>,
    cards: Vec<Card>,
}

impl Appliance {
    /// Only the role `gateway` forwards packets.
    pub(super) fn start(switch: Arc<Switch>, cards: Vec<Card>, role: &str) -> Self {
        let mut command = Command::new("unshare");
        command.arg("--net").arg(switch.python()).arg("lan.appliance");
        command.args([&switch.id().to_string(), &Card::describe(&cards).to_string(), role]);
        let log = switch.folder.path().join(switch.new_name(role)).with_extension("log");
        Self { holder: start_ready(&command, &log), switch, cards }
    }

    /// Runs its arguments in the appliance's namespace.
    pub(super) fn enter(&self) -> Command {
        let mut command = Command::new("nsenter");
        command.args(["--target", &self.holder.id().to_string(), "--net", "--"]);
        command
    }
}

impl Drop for Appliance {
    fn drop(&mut self) {
        // The kernel takes its time over a namespace, and the addresses may be needed at once.
        self.cards.iter().for_each(|card| card.unplug(&self.switch));
    }
}
