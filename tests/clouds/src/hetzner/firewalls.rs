//! Firewalls, and the servers that they apply to.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::actions::on_success;
use super::error::{ApiError, Result, ensure};
use super::firewall_rules::{Rule, read_rules};
use super::input::Input;
use super::kind::Kind;
use super::labels::Selector;
use super::project::{Project, edit};

pub(super) const MOST_PER_SERVER: usize = 5;

pub(super) struct Firewall {
    pub rules: Vec<Rule>,
    pub subjects: Vec<Subject>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Subject {
    Server(u64),
    Selected(Selector),
}

impl Project {
    pub fn create_firewall(&mut self, body: &Input) -> Result<Value> {
        body.allow(&["name", "labels", "rules", "apply_to"])?;
        let head = self.read_head(Kind::Firewall, body)?;
        let rules = read_rules(&body.get("rules"))?;
        let subjects = self.read_new_subjects(&body.get("apply_to"), &[], "server_already_added")?;
        let id = self.add(head);
        self.firewalls.insert(id, Firewall { rules, subjects: Vec::new() });
        let first = self.start("set_firewall_rules", &[id], self.ordinary(&[id]), move |project, outcome| {
            if outcome.is_err() {
                edit(&mut project.firewalls, id, |firewall| firewall.rules.clear());
            }
        });
        let actions = [vec![first], self.start_applying(id, subjects)].concat();
        Ok(json!({"firewall": self.render(id), "actions": self.render_actions(actions)}))
    }

    /// One action for the rules, and one for each server that gets them.
    pub fn set_rules(&mut self, id: u64, body: &Input) -> Result<Vec<u64>> {
        body.allow(&["rules"])?;
        body.get("rules").required()?;
        let rules = read_rules(&body.get("rules"))?;
        let mut actions = vec![self.change("set_firewall_rules", &[id], move |project| {
            edit(&mut project.firewalls, id, |firewall| firewall.rules = rules);
        })];
        for server in self.servers_behind(id) {
            actions.push(self.change("apply_firewall", &[id, server], |_| ()));
        }
        Ok(actions)
    }

    pub fn apply_firewall(&mut self, id: u64, body: &Input) -> Result<Vec<u64>> {
        body.allow(&["apply_to"])?;
        body.get("apply_to").required()?;
        let present = &self.firewalls[&id].subjects;
        let subjects = self.read_new_subjects(&body.get("apply_to"), present, "firewall_already_applied")?;
        Ok(self.start_applying(id, subjects))
    }

    fn start_applying(&mut self, id: u64, subjects: Vec<Subject>) -> Vec<u64> {
        let start = |subject: Subject| {
            let resources = [vec![id], self.resolve(&subject)].concat();
            let apply = move |project: &mut Project| {
                if !matches!(subject, Subject::Server(server) if !project.servers.contains_key(&server)) {
                    edit(&mut project.firewalls, id, |firewall| firewall.subjects.push(subject));
                }
            };
            self.start("apply_firewall", &resources, self.ordinary(&[id]), on_success(apply))
        };
        subjects.into_iter().map(start).collect()
    }

    pub fn lift_firewall(&mut self, id: u64, body: &Input) -> Result<Vec<u64>> {
        body.allow(&["remove_from"])?;
        body.get("remove_from").required()?;
        let subjects = body.get("remove_from").each(|input| self.read_subject(input))?;
        if let Some(subject) = subjects.iter().find(|subject| !self.firewalls[&id].subjects.contains(subject))
        {
            let selected =
                matches!(subject, Subject::Server(server) if self.servers_behind(id).contains(server));
            ensure(!selected, "firewall_managed_by_label_selector", "a label selector applies the firewall")?;
            return Err(ApiError::new("firewall_resource_not_found", "the firewall is not applied to it"));
        }
        let start = |subject: Subject| {
            self.change("remove_firewall", &[id], move |project| {
                edit(&mut project.firewalls, id, |firewall| {
                    firewall.subjects.retain(|kept| *kept != subject)
                });
            })
        };
        Ok(subjects.into_iter().map(start).collect())
    }

    fn read_subject(&self, input: &Input) -> Result<Subject> {
        let kind = input.get("type").one_of(&["server", "label_selector"])?;
        input.allow(&["type", kind])?;
        if kind == "label_selector" {
            return Ok(Subject::Selected(Selector::read(&input.get(kind))?));
        }
        input.get(kind).allow(&["id"])?;
        let server = input.get(kind).get("id").id()?;
        ensure(self.servers.contains_key(&server), "firewall_resource_not_found", "server not found")?;
        Ok(Subject::Server(server))
    }

    fn read_new_subjects(&self, field: &Input, present: &[Subject], repeated: &str) -> Result<Vec<Subject>> {
        let subjects = field.each(|input| self.read_subject(input))?;
        for (at, subject) in subjects.iter().enumerate() {
            let is_new = !present.contains(subject) && !subjects[..at].contains(subject);
            ensure(is_new, repeated, "the firewall is already applied to it")?;
            if let Subject::Server(server) = subject {
                let public = self.has_public_interface(*server);
                ensure(public, "private_net_only_server", "the server has no public interface")?;
                field.check(
                    self.firewalls_of(*server).len() < MOST_PER_SERVER,
                    "the server has 5 firewalls",
                )?;
            }
        }
        Ok(subjects)
    }

    fn resolve(&self, subject: &Subject) -> Vec<u64> {
        self.servers.keys().copied().filter(|server| self.covers(subject, *server)).collect()
    }

    fn covers(&self, subject: &Subject, server: u64) -> bool {
        match subject {
            Subject::Server(id) => *id == server,
            Subject::Selected(selector) => {
                selector.matches(&self.heads[&server].labels) && self.has_public_interface(server)
            }
        }
    }

    fn servers_behind(&self, id: u64) -> BTreeSet<u64> {
        self.firewalls[&id].subjects.iter().flat_map(|subject| self.resolve(subject)).collect()
    }

    pub fn firewalls_of(&self, server: u64) -> Vec<u64> {
        let applies =
            |firewall: &Firewall| firewall.subjects.iter().any(|subject| self.covers(subject, server));
        self.firewalls.iter().filter(|(_, firewall)| applies(firewall)).map(|(id, _)| *id).collect()
    }

    pub fn render_firewall(&self, id: u64) -> Value {
        let server = |id: u64| json!({"type": "server", "server": {"id": id}});
        let applied = |subject: &Subject| match subject {
            Subject::Server(id) => server(*id),
            Subject::Selected(selector) => json!({
                "type": "label_selector",
                "label_selector": {"selector": selector.text},
                "applied_to_resources": self.resolve(subject).into_iter().map(server).collect::<Value>(),
            }),
        };
        let firewall = &self.firewalls[&id];
        json!({
            "rules": firewall.rules.iter().map(|rule| rule.shown.clone()).collect::<Value>(),
            "applied_to": firewall.subjects.iter().map(applied).collect::<Value>(),
        })
    }
}
