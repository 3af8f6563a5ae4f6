//! The figures beside their targets, as a Markdown table.

use crate::measures::{Churn, FLEET, Loads, SILENT, Starts, median};

/// What memory may grow by, from the first tenth of the churn to any later one, and still count as flat.
const FLAT: f64 = 1.1;

#[derive(Default)]
pub struct Report {
    pub misses: usize,
}

impl Report {
    pub fn begin() -> Self {
        println!("| Measure | Figure | Limit | Met |\n|---|---|---|---|");
        Self::default()
    }

    fn state(&self, measure: &str, figure: String) {
        println!("| {measure} | {figure} | | |");
    }

    fn judge(&mut self, measure: &str, figure: f64, limit: f64, unit: &str) {
        let digits = if matches!(unit, "MB" | "ms") { 0 } else { 2 };
        let met = if figure <= limit { "yes" } else { "**no**" };
        self.misses += usize::from(met != "yes");
        println!("| {measure} | {figure:.digits$} {unit} | {limit:.digits$} {unit} | {met} |");
    }

    pub fn starts(&mut self, Starts { empty, painted, fresh }: &Starts) {
        self.state("Empty window", format!("{:.2} s, {:.0} MB", empty.seconds, empty.megabytes));
        self.judge(&format!("Fleet of {FLEET} painted"), *painted, empty.seconds + 0.4, "s");
        self.judge(&format!("Its {} live rows fresh", FLEET - SILENT), *fresh, 5.0, "s");
    }

    pub fn loads(&mut self, small: &Loads, large: &Loads, starts: &Starts) {
        let Loads { pods, raw, k9s, cli, window, .. } = large;
        let size = large.bytes_per_pod;
        self.state(&format!("Raw transfer of {pods} pods of {size} bytes"), format!("{:.2} s", raw.seconds));
        self.state("k9s", format!("{:.2} s, {:.0} MB", k9s.seconds, k9s.megabytes));
        let ours = [
            ("`keelyard get`", cli, small.cli, k9s.megabytes / 10.0),
            ("Window", window, small.window, starts.empty.megabytes + 200.0),
        ];
        for (name, listing, fewer, memory) in ours {
            let limit = (raw.seconds * 2.0).min(k9s.seconds / 3.0);
            self.judge(&format!("{name}: all pods"), listing.seconds, limit, "s");
            self.judge(&format!("{name}: first rows"), listing.first_rows, 1.0, "s");
            self.judge(&format!("{name}: memory"), listing.megabytes, memory, "MB");
            let against = format!("against {} pods", small.pods);
            self.judge(&format!("{name}: time {against}"), listing.seconds / fewer.seconds, 12.0, "x");
            self.judge(&format!("{name}: memory {against}"), listing.megabytes / fewer.megabytes, 12.0, "x");
        }
        self.state("From launch until the fleet counts every pod", format!("{:.2} s", large.counted));
        for (name, times) in [("Sort", &large.sorts), ("Filter", &large.filters)] {
            let slowest = times.iter().copied().fold(0.0, f64::max) * 1000.0;
            let typical = median(times.iter().copied()) * 1000.0;
            let measure = format!("{name}, slowest of {} (median {typical:.0} ms)", times.len());
            self.judge(&measure, slowest, 100.0, "ms");
        }
    }

    pub fn churn(&mut self, Churn { rate, share_of_core, megabytes }: &Churn, seconds: u32) {
        let measure = format!("Rust process at {rate:.0} changes a second for {seconds} s");
        self.judge(&measure, share_of_core * 100.0, 10.0, "% of a core");
        let (own, whole): (Vec<_>, Vec<_>) = megabytes.iter().copied().unzip();
        for (name, samples) in [("Its memory", own), ("The whole app's", whole)] {
            let (first, most) = (samples[0], samples.iter().copied().fold(0.0, f64::max));
            self.judge(&format!("{name} at most, from {first:.0} MB"), most, first * FLAT, "MB");
        }
    }
}
