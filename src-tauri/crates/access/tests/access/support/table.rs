//! Runs cases through real kubectl and through us, and reports all that differ from their verdict.

use keelyard_access::load_files;
use keelyard_testbed::Scratch;

use self::Verdict::{Both, Neither, OnlyUs};
use super::*;

#[derive(Clone, Copy, Debug)]
pub enum Verdict {
    /// Both are this user, with the same UID, groups and extras.
    Both(&'static str),
    OnlyUs(&'static str),
    /// Both refuse, and our message has these words.
    Neither(&'static str),
}

pub struct Table {
    pub folder: Scratch,
    mismatches: Vec<String>,
}

impl Table {
    pub fn run(cases: impl FnOnce(&mut Self)) {
        let folder = Scratch::create();
        folder.write("ca.crt", plane().ca_pem());
        folder.write("carol.crt", &carol().0);
        folder.write("carol.key", &carol().1);
        folder.write("carol.pem", [&*carol().1, &carol().0].concat());
        folder.write("bob.token", fill("$BOB\n"));
        let mut table = Self { folder, mismatches: vec![] };
        cases(&mut table);
        assert!(table.mismatches.is_empty(), "{}", table.mismatches.join("\n\n"));
    }

    #[track_caller]
    pub fn files(&mut self, contents: &[&[u8]], verdict: Verdict) {
        let write = |(index, content)| self.folder.write(&format!("config-{index}"), content);
        let paths: Vec<_> = contents.iter().enumerate().map(write).collect();
        let ours = we_are(load_files(&paths));
        let theirs = kubectl_is(&mut kubectl(&paths));
        let holds = match (verdict, &ours, &theirs) {
            (Both(user), Ok(ours), Ok(theirs)) => ours == theirs && ours["username"] == user,
            (OnlyUs(user), Ok(ours), Err(_)) => ours["username"] == user,
            (Neither(words), Err(ours), Err(_)) => ours.to_string().contains(words),
            _ => false,
        };
        let place = std::panic::Location::caller();
        if !holds {
            self.mismatches
                .push(format!("{place}: wanted {verdict:?}\n  we: {ours:?}\n  kubectl: {theirs:?}"));
        }
    }

    #[track_caller]
    pub fn text(&mut self, template: &str, verdict: Verdict) {
        self.files(&[fill(template).as_bytes()], verdict);
    }

    #[track_caller]
    pub fn user(&mut self, fields: &str, verdict: Verdict) {
        self.text(&config(TRUSTED, fields), verdict);
    }

    #[track_caller]
    pub fn cluster(&mut self, fields: &str, verdict: Verdict) {
        self.text(&config(fields, "token: $ALICE"), verdict);
    }
}
