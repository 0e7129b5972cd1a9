//! Runs each contender under criterion, and sets the medians side by side.

use std::hint::black_box;
use std::time::Instant;

use criterion::Criterion;
use soa_core::SimdLevel;

use crate::timing;

/// What a contender is compared as.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    /// `SoaVec`, at this level.
    Ours(SimdLevel),
    /// `Collection`, at the best level.
    Collection,
    /// A peer's row iterator.
    PeerRows,
    /// A peer's columns, in a loop written by hand.
    PeerColumns,
    /// `Vec<T>`.
    Structs,
}

pub struct Report {
    criterion: Criterion,
    lines: Vec<Line>,
}

struct Line {
    work: &'static str,
    len: usize,
    /// The median time of a pass in nanoseconds, for each contender.
    times: Vec<(Side, f64)>,
}

/// One piece of work at one size.
pub struct Case<'a> {
    criterion: &'a mut Criterion,
    line: &'a mut Line,
}

impl Case<'_> {
    pub fn len(&self) -> usize {
        self.line.len
    }

    pub fn time<D>(&mut self, side: Side, name: &str, data: &mut D, pass: impl Fn(&mut D)) {
        let id = (self.line.work, name, self.line.len);
        let median = timing::median(self.criterion, id, &mut |passes| {
            let start = Instant::now();
            (0..passes).for_each(|_| pass(black_box(&mut *data)));
            start.elapsed()
        });
        self.line.times.extend(median.map(|median| (side, median)));
    }

    /// Times our side at each level that the processor has.
    pub fn time_ours<D>(&mut self, data: &mut D, pass: impl Fn(&mut D)) {
        for level in timing::levels() {
            self.time(Side::Ours(level), &format!("SoaVec {level}"), data, &pass);
        }
    }
}

impl Report {
    pub fn new(criterion: Criterion) -> Self {
        Self { criterion, lines: Vec::new() }
    }

    pub fn case(&mut self, work: &'static str, len: usize) -> Case<'_> {
        let line = self.lines.push_mut(Line { work, len, times: Vec::new() });
        Case { criterion: &mut self.criterion, line }
    }

    pub fn print(&self) {
        let top = Side::Ours(SimdLevel::current());
        println!(
            "\nSpeed-ups of `SoaVec` with {}, unless a heading says otherwise.\n",
            SimdLevel::current()
        );
        println!(
            "| work | rows | ns a row | best peer | best peer's iterator | `Vec<T>` \
             | `Collection`: best peer | AVX2: best peer | portable: best peer |"
        );
        println!("|---|{}", "--:|".repeat(8));
        for line in self.lines.iter().filter(|line| !line.times.is_empty()) {
            let best = |sides: &[Side]| {
                let times = line.times.iter().filter(|(side, _)| sides.contains(side));
                times.map(|&(_, time)| time).min_by(f64::total_cmp)
            };
            let ratio = |theirs: &[Side], ours: Side| match (best(theirs), best(&[ours])) {
                (Some(theirs), Some(ours)) => format!("{:.2}", theirs / ours),
                _ => String::new(),
            };
            let peers = [Side::PeerRows, Side::PeerColumns];
            let cells = [
                best(&[top])
                    .map(|time| format!("{:.3}", time / line.len as f64))
                    .unwrap_or_default(),
                ratio(&peers, top),
                ratio(&[Side::PeerRows], top),
                ratio(&[Side::Structs], top),
                ratio(&peers, Side::Collection),
                ratio(&peers, Side::Ours(SimdLevel::Avx2)),
                ratio(&peers, Side::Ours(SimdLevel::Portable)),
            ];
            println!("| {} | {} | {} |", line.work, line.len, cells.join(" | "));
        }
    }
}
