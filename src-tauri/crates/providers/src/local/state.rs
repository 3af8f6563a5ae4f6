//! What exists of a cluster now.

use std::collections::BTreeMap;

use keelyard_model::{ClusterAction, Error, Resource, Result};
use keelyard_operations::{Observed, Subject};
use serde::{Deserialize, Serialize};

use super::folder::{Folder, Record};
use super::programs::{Program, Programs, Sources};
use super::{NO_PODS, processes};

pub const START: &str = "start";
pub const STOP: &str = "stop";

#[derive(Serialize, Deserialize)]
pub struct State {
    /// Its path, if it exists.
    pub folder: Option<String>,
    pub record: Option<Record>,
    running: Vec<Running>,
    /// `None` if they must be downloaded. A fault here stops only a start, never a stop or a destroy.
    pub programs: Result<Option<Programs>>,
}

#[derive(Serialize, Deserialize)]
struct Running {
    program: Program,
    pid: u32,
    port: Option<u16>,
}

impl State {
    pub async fn read(subject: &Subject, sources: &Sources) -> Result<Self> {
        let folder = Folder::at(&subject.folder)?;
        let last_used = folder.last_record().and_then(|record| record.programs);
        let programs = sources.find(last_used.as_ref()).and_then(|found| match found {
            None => sources.download_and_cache().map(|_| None),
            found => Ok(found),
        });
        let running = processes::find(&subject.id).await?.into_iter();
        Ok(Self {
            folder: folder.exists()?.then(|| folder.path().display().to_string()),
            record: folder.record(),
            running: running
                .map(|one| Running { program: one.program, pid: one.pid, port: one.port() })
                .collect(),
            programs,
        })
    }

    pub fn of(observed: &Observed) -> Result<Self> {
        Self::deserialize(&observed.detail).map_err(Error::internal)
    }

    pub fn is_any_running(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn wanted_programs(&self) -> Vec<Program> {
        match &self.programs {
            Ok(Some(programs)) => programs.each().map(|(program, _)| program).collect(),
            _ => Program::REQUIRED.to_vec(),
        }
    }

    /// The first program that does not run as it should. It and those after it need starting.
    pub fn first_missing(&self) -> Option<Program> {
        let api_port = self.record.as_ref().map(|record| record.api_port);
        let runs = |program: &Program| {
            let mut own = self.running.iter().filter(|one| one.program == *program);
            api_port.is_some() && own.any(|one| one.program != Program::ApiServer || one.port == api_port)
        };
        self.wanted_programs().into_iter().find(|program| !runs(program))
    }

    pub fn is_handed_over(&self) -> bool {
        self.record.as_ref().is_some_and(|record| record.handed_over)
    }

    pub fn into_observed(self) -> Result<Observed> {
        Ok(Observed {
            resources: self.resources(),
            stopped: self.folder.is_some() && !self.is_any_running(),
            actions: self.actions(),
            facts: self.facts(),
            detail: serde_json::to_value(self).map_err(Error::internal)?,
            ..Observed::default()
        })
    }

    fn resources(&self) -> Vec<Resource> {
        let resource = |kind: &str, id: String, name: &str, holds_data| Resource {
            kind: kind.into(),
            id,
            name: name.into(),
            billed: false,
            holds_data,
        };
        let processes = self
            .running
            .iter()
            .map(|one| resource("process", one.pid.to_string(), one.program.name(), false));
        processes.chain(self.folder.iter().map(|path| resource("folder", path.clone(), path, true))).collect()
    }

    fn actions(&self) -> Vec<ClusterAction> {
        let can_start = self.folder.is_some() && (self.first_missing().is_some() || !self.is_handed_over());
        let offers = [
            (can_start, START, "Start", "Starts the cluster's programs that are not running."),
            (self.is_any_running(), STOP, "Stop", "Ends the cluster's programs and keeps its data."),
        ];
        let offered = offers.into_iter().filter(|(possible, ..)| *possible);
        offered
            .map(|(_, id, title, text)| ClusterAction {
                id: id.into(),
                title: title.into(),
                description: text.into(),
                ..ClusterAction::default()
            })
            .collect()
    }

    fn facts(&self) -> BTreeMap<String, String> {
        let Some(folder) = &self.folder else { return BTreeMap::new() };
        let mut facts =
            BTreeMap::from([("Folder".into(), folder.clone()), ("Workloads".into(), NO_PODS.into())]);
        if let Some(programs) = self.record.as_ref().and_then(|record| record.programs.as_ref()) {
            let paths: Vec<_> = programs.each().map(|(_, path)| path.display().to_string()).collect();
            facts.insert("Programs".into(), paths.join(", "));
        }
        facts
    }
}
