//! The tuned loop beside soa_derive, soa-rs, layout and `Vec<T>`, on one thread.
//!
//! `cargo bench --bench loops` ends with a table of ratios.

#[path = "../common/contenders.rs"]
mod contenders;
mod report;
#[path = "../common/timing.rs"]
mod timing;
mod update;
mod wide;
mod zipped;

fn main() {
    let mut report = report::Report::new(timing::criterion(250, 20));
    for len in [100, 1_000, 1_024, 10_000, 100_000, 4_000_000] {
        update::run(&mut report.case("update 3 of 13", len));
    }
    for len in [100, 1_000, 1_024, 16_384] {
        wide::run(&mut report.case("all of 24", len));
    }
    for len in [100, 1_000, 100_000] {
        zipped::run(&mut report.case("two containers and a slice", len));
    }
    report.print();
}
