//! Sets the timings side by side.

use std::fmt::Write;

use soa_core::SimdLevel;

use crate::cell::{Results, Side};
use crate::operations::OPERATIONS;
use crate::{SIZES, Size, TIERS};

const POD: [&str; 3] = ["mixed", "narrow", "wide"];
/// The operations of the headline figure.
const HEADLINE: [&str; 8] =
    ["update", "push", "AoS to SoA", "SoA to AoS", "clone", "retain", "sort", "gather"];

type Key<'a> = (&'a str, &'a str, Size);

fn ours() -> Side {
    Side::Ours(SimdLevel::current())
}

/// Each way to store rows that is compared with the best peer.
fn subjects() -> Vec<(String, Side)> {
    let mut all: Vec<_> = crate::timing::levels()
        .map(|level| (format!("`SoaVec`, {level}"), Side::Ours(level)))
        .collect();
    all.reverse();
    let others = [
        ("`Collection`", Side::Collection),
        ("`Tiled`", Side::Tiled),
        ("peers' own methods", Side::Peer),
        ("`Vec<T>`", Side::Structs),
        ("memcpy", Side::Memcpy),
    ];
    all.extend(others.map(|(name, side)| (name.to_owned(), side)));
    all
}

impl Results {
    fn best(&self, key: Key, side: Side) -> Option<f64> {
        let same = self
            .timings
            .iter()
            .filter(|it| (it.shape, it.operation, it.size) == key && it.side == side);
        same.map(|it| it.per_row).min_by(f64::total_cmp)
    }

    fn speed_up(&self, key: Key, side: Side) -> Option<f64> {
        let peers =
            [Side::Peer, Side::ByColumn].into_iter().filter_map(|peer| self.best(key, peer));
        Some(peers.min_by(f64::total_cmp)? / self.best(key, side)?)
    }

    /// The geometric mean over the three tiers, if each cell was timed.
    fn mean(&self, shapes: &[&str], operations: &[&str], side: Side) -> Option<f64> {
        let mut logs = Vec::new();
        for (shape, operation) in
            shapes.iter().flat_map(|shape| operations.iter().map(move |it| (shape, it)))
        {
            for size in TIERS {
                logs.push(self.speed_up((shape, operation, size), side)?.ln());
            }
        }
        Some((logs.iter().sum::<f64>() / logs.len() as f64).exp())
    }
}

/// A table with the lines that have any figure, or nothing if none has.
fn table(
    title: &str,
    head: &[String],
    lines: impl Iterator<Item = (String, Vec<Option<f64>>)>,
) -> String {
    let mut body = String::new();
    for (name, figures) in lines.filter(|(_, figures)| figures.iter().any(Option::is_some)) {
        let cells: Vec<_> =
            figures.iter().map(|it| it.map_or(String::new(), |it| format!("{it:.2}"))).collect();
        _ = writeln!(body, "| {name} | {} |", cells.join(" | "));
    }
    if body.is_empty() {
        return body;
    }
    format!(
        "\n## {title}\n\n| | {} |\n|---|{}\n{body}",
        head.join(" | "),
        "--:|".repeat(head.len())
    )
}

pub fn tables(results: &Results) -> String {
    let subjects = subjects();
    let names: Vec<String> = subjects.iter().map(|(name, _)| name.clone()).collect();
    let across = |figure: &dyn Fn(Side) -> Option<f64>| {
        subjects.iter().map(|&(_, side)| figure(side)).collect()
    };

    let shapes = POD
        .iter()
        .map(|shape| (*shape, std::slice::from_ref(shape)))
        .chain([("all three", &POD[..])]);
    let lines = shapes
        .map(|(name, shapes)| (name.into(), across(&|side| results.mean(shapes, &HEADLINE, side))));
    let mut text = table(
        "Geometric mean of the eight headline operations, over the three tiers",
        &names,
        lines,
    );

    let lines =
        OPERATIONS.iter().map(|&it| (it.into(), across(&|side| results.mean(&POD, &[it], side))));
    text +=
        &table("Each operation, over the three `pod` structs and the three tiers", &names, lines);

    let least = |side| {
        let cells = POD.iter().flat_map(|shape| {
            HEADLINE
                .iter()
                .flat_map(move |it| SIZES[1..].iter().map(move |size| (*shape, *it, *size)))
        });
        let ratios: Vec<f64> = cells.filter_map(|key| results.speed_up(key, side)).collect();
        let behind =
            ratios.iter().filter(|ratio| **ratio < 0.9).count() as f64 / ratios.len() as f64;
        Some((ratios.into_iter().min_by(f64::total_cmp)?, behind))
    };
    let lines = [
        ("the worst cell".into(), across(&|side| Some(least(side)?.0))),
        ("share of cells under 0.9".into(), across(&|side| Some(least(side)?.1))),
    ];
    text += &table(
        "The headline operations on the `pod` structs, from 100 rows up",
        &names,
        lines.into_iter(),
    );

    let label = |size| match size {
        Size::Rows(rows) => format!("{rows} rows"),
        Size::Tier(name, _) => name.into(),
    };
    let head = [&SIZES.map(label)[..], &["ns a row in L2".into()]].concat();
    for (name, side) in subjects.iter().filter(|(_, side)| *side == ours()) {
        for shape in POD.into_iter().chain(["named"]) {
            let lines = OPERATIONS.iter().map(|&it| {
                let ratios = SIZES.iter().map(|&size| results.speed_up((shape, it, size), *side));
                (it.into(), ratios.chain([results.best((shape, it, TIERS[0]), *side)]).collect())
            });
            text += &table(&format!("{name}: the {shape} struct"), &head, lines);
        }
    }
    text
}

fn processor() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    format!(
        "{} with {}",
        name.map_or(std::env::consts::ARCH, |(_, name)| name),
        SimdLevel::current()
    )
}

pub fn heading() -> String {
    format!(
        "# Results of the suite\n\n`cargo bench --bench suite` wrote this page, on {}. Unless a heading \
         says otherwise,\neach figure is a speed-up over the best peer in its cell. \
         [Performance](performance.md) has the method.\n",
        processor()
    )
}

pub fn chart(results: &Results) -> String {
    let bars = OPERATIONS.map(|it| (it, results.mean(&POD, &[it], ours()).unwrap_or(0.0)));
    crate::chart::bars(&format!("SoaVec: speed-up over the best peer, on {}", processor()), &bars)
}
