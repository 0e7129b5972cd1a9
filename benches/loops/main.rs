//! The tuned loop beside soa_derive, soa-rs, layout and `Vec<T>`, on one thread.
//!
//! `cargo bench --bench loops` ends with a table of ratios.

mod report;
mod rows;
mod update;
mod wide;
mod zipped;

use std::time::Duration;

use criterion::Criterion;

fn main() {
    let criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(250))
        .sample_size(20)
        .nresamples(1001)
        .configure_from_args();
    let mut report = report::Report::new(criterion);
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
