//! Failures that a test has ordered, and that have yet to strike.

/// Each strikes a subject, such as `GET /servers` or the name of an action, and gives a `T`.
pub struct Faults<T>(Vec<Fault<T>>);

struct Fault<T> {
    aims_at: Box<dyn Fn(&str) -> bool + Send>,
    skip: usize,
    times: usize,
    outcome: T,
}

impl<T> Default for Faults<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> Faults<T> {
    /// For the next such subjects. In `pattern`, `*` stands for all between two slashes.
    pub fn add(&mut self, pattern: &str, times: usize, outcome: T) {
        let pattern = pattern.to_owned();
        let aims_at = Box::new(move |subject: &str| fits(&pattern, subject));
        self.0.push(Fault { aims_at, skip: 0, times, outcome });
    }

    /// For the subject after the next `skip`, of those that it aims at.
    pub fn add_nth(&mut self, aims_at: impl Fn(&str) -> bool + Send + 'static, skip: usize, outcome: T) {
        self.0.push(Fault { aims_at: Box::new(aims_at), skip, times: 1, outcome });
    }

    /// Of several that are due, the oldest strikes and the others wait.
    pub fn strike(&mut self, subject: &str) -> Option<T> {
        let mut struck = None;
        for fault in self.0.iter_mut().filter(|fault| fault.times > 0 && (fault.aims_at)(subject)) {
            if fault.skip > 0 {
                fault.skip -= 1;
            } else if struck.is_none() {
                fault.times -= 1;
                struck = Some(fault.outcome.clone());
            }
        }
        struck
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

fn fits(pattern: &str, subject: &str) -> bool {
    let (wanted, given) = (pattern.split('/'), subject.split('/'));
    wanted.clone().count() == given.clone().count()
        && wanted.zip(given).all(|(wanted, given)| wanted == "*" || wanted == given)
}
