//! Pairs of timings, and the table of their ratios.

use std::fmt::Write;
use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::Criterion;

use crate::timing;

pub struct Table {
    criterion: Criterion,
    section: &'static str,
    lines: String,
    text: String,
}

impl Table {
    pub fn new() -> Self {
        let criterion = timing::criterion(60, 10);
        Self { criterion, section: "", lines: String::new(), text: String::new() }
    }

    pub fn section(&mut self, name: &'static str, time: fn(&mut Self)) {
        self.section = name;
        time(self);
        if !self.lines.is_empty() {
            let head =
                "| work | rows | time | beside | time | speed-up |\n|---|--:|--:|---|--:|--:|";
            let _ = write!(self.text, "\n## {name}\n\n{head}\n{}", std::mem::take(&mut self.lines));
        }
    }

    /// Adds a line for `ours`, beside the baseline that `beside` names. Results are dropped in the time.
    pub fn compare<A, B>(
        &mut self,
        (work, rows, beside): (&str, usize, &str),
        mut ours: impl FnMut() -> A,
        mut baseline: impl FnMut() -> B,
    ) {
        let ours = self.median((work, "ours", rows), &mut || drop(black_box(ours())));
        let baseline = self.median((work, "baseline", rows), &mut || drop(black_box(baseline())));
        if let Some((ours, baseline)) = ours.zip(baseline) {
            let [a, b] = [ours, baseline].map(|time| Duration::from_secs_f64(time * 1e-9));
            let ratio = baseline / ours;
            let _ = writeln!(
                self.lines,
                "| {work} | {rows} | {a:.1?} | {beside} | {b:.1?} | {ratio:.2} |"
            );
        }
    }

    fn median(
        &mut self,
        (work, who, rows): (&str, &str, usize),
        pass: &mut dyn FnMut(),
    ) -> Option<f64> {
        let group = format!("{}/{work}", self.section);
        timing::median(&mut self.criterion, (&group, who, rows), &mut |passes| {
            let start = Instant::now();
            (0..passes).for_each(|_| pass());
            start.elapsed()
        })
    }

    pub fn print(self) {
        print!("{}", self.text);
    }
}
