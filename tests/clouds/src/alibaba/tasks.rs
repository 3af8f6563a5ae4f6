//! ACK's tasks, which make each slow change when their time has come.

use std::time::Duration;

use serde_json::{Value, json};

use super::cloud::Cloud;
use super::error::{ApiError, Result};
use super::input::Call;
use super::work::Work;

pub(super) struct Task {
    id: String,
    pub cluster: String,
    pub pool: Option<String>,
    pub work: Work,
    started: Duration,
    pub due: Duration,
    /// It stays in its middle stage.
    pub is_held: bool,
    /// Its change is made, and it waits for the API server to follow.
    is_applied: bool,
    failure: Option<Failure>,
    has_ended: bool,
}

struct Failure {
    state: String,
    code: &'static str,
    message: &'static str,
}

impl Task {
    fn state(&self) -> &str {
        match &self.failure {
            _ if !self.has_ended => "running",
            Some(failure) => &failure.state,
            None => "success",
        }
    }
}

impl Cloud {
    pub(super) fn running_tasks<'a>(&'a self, cluster: &'a str) -> impl Iterator<Item = &'a Task> {
        self.tasks.iter().filter(move |task| task.cluster == cluster && !task.has_ended)
    }

    pub(super) fn start_task(&mut self, cluster: &str, pool: Option<&str>, work: Work) -> String {
        let id = self.new_id("T-", 24);
        let failure = if self.is_aside { None } else { self.injected_failure() };
        self.tasks.push(Task {
            id: id.clone(),
            cluster: cluster.to_owned(),
            pool: pool.map(str::to_owned),
            started: self.now,
            due: self.after(work.delay(&self.options.delays)),
            work,
            is_held: false,
            is_applied: false,
            failure,
            has_ended: false,
        });
        id
    }

    fn injected_failure(&mut self) -> Option<Failure> {
        let state = self.task_faults.strike(self.action)?;
        Some(Failure { state, code: "SimulatedFailure", message: "The task was made to fail." })
    }

    pub(super) fn cancel_tasks(&mut self, cluster: &str) {
        for task in self.tasks.iter_mut().filter(|task| task.cluster == cluster && !task.has_ended) {
            let message = "The cluster is being deleted.";
            task.failure = Some(Failure { state: "fail".into(), code: "TaskCanceled", message });
            (task.has_ended, task.due) = (true, self.now);
        }
    }

    pub(super) fn run_tasks(&mut self) {
        for index in 0..self.tasks.len() {
            let task = &self.tasks[index];
            if task.has_ended || task.is_held || self.now < task.due {
                continue;
            }
            let (cluster, pool, work, due) =
                (task.cluster.clone(), task.pool.clone(), task.work.clone(), task.due);
            if !task.is_applied {
                if task.failure.is_none() && !self.apply(&work, &cluster, pool.as_deref()) {
                    let message = "The requested instance types are sold out in the zone.";
                    self.tasks[index].failure =
                        Some(Failure { state: "fail".into(), code: "OperationDenied.NoStock", message });
                }
                self.tasks[index].is_applied = true;
                self.sync_planes();
            }
            if self.options.planes.is_settled(&cluster) {
                self.tasks[index].has_ended = true;
                self.conclude(&work, &cluster, self.tasks[index].failure.is_none(), due);
            }
        }
    }

    fn stage_index(&self, task: &Task) -> usize {
        let count = task.work.stages().len();
        if task.is_held || task.has_ended && task.failure.is_some() {
            count / 2
        } else if task.due <= self.now {
            count - 1
        } else {
            ((self.now - task.started).div_duration_f64(task.due - task.started) * count as f64) as usize
        }
    }

    fn summarise_task(&self, task: &Task) -> Value {
        let mut json = json!({
            "task_id": task.id,
            "task_type": task.work.task_type(),
            "state": task.state(),
            "created": self.ack_date(task.started),
            "updated": self.ack_date(task.due.min(self.now)),
        });
        if let Some(failure) = task.failure.as_ref().filter(|_| task.has_ended) {
            json["error"] = json!({"code": failure.code, "message": failure.message});
        }
        json
    }

    pub(super) fn render_task(&self, task: &Task) -> Value {
        let (current, time) = (self.stage_index(task), self.ack_date(task.started));
        let reached = &task.work.stages()[..=current];
        let stage = |(index, name): (usize, &&str)| json!({"state": if index < current { "success" } else { task.state() }, "message": name});
        let event = |name: &&str| json!({"action": name, "level": "info", "message": format!("Start {name}"), "timestamp": time});
        let mut json = self.summarise_task(task);
        json["cluster_id"] = json!(task.cluster);
        json["target"] = match &task.pool {
            Some(pool) => json!({"id": pool, "type": "nodepool"}),
            None => json!({"id": task.cluster, "type": "cluster"}),
        };
        json["current_stage"] = json!(reached[current]);
        json["stages"] = reached.iter().enumerate().map(stage).collect();
        json["events"] = reached.iter().map(event).collect();
        json
    }

    pub(super) fn describe_task(&mut self, call: &Call) -> Result<Value> {
        let task = self.tasks.iter().find(|task| task.id == call.ids[0]);
        let unknown =
            || ApiError::new("ErrorTaskNotFound", format!("The task {} was not found.", call.ids[0]));
        task.map(|task| self.render_task(task)).ok_or_else(unknown)
    }

    pub(super) fn list_tasks(&mut self, call: &Call) -> Result<Value> {
        let (cluster, page) = (self.cluster(call.ids[0])?, call.page("page_number", "page_size", 100)?);
        let tasks = self.tasks.iter().rev().filter(|task| task.cluster == cluster.id);
        let all: Vec<_> = tasks.map(|task| self.summarise_task(task)).collect();
        let info = json!({"page_number": page.number, "page_size": page.size, "total_count": all.len()});
        Ok(json!({"tasks": page.of(all), "page_info": info, "requestId": ""}))
    }
}
