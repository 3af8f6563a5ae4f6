//! Scripts with which shells complete commands and flags.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::arguments::Arguments;
use crate::{Outcome, output};

pub fn print(shell: Shell) -> Outcome {
    // Not straight to standard output: the generator panics if the reader has gone.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "keelyard", &mut script);
    output::verbatim(&String::from_utf8_lossy(&script))
}
