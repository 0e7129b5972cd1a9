//! Times each interface beside what a user would otherwise write, and prints a table a section.
//!
//! `cargo bench --bench interfaces -- 'section/work'` takes a pattern, as criterion does.

mod algorithms;
mod composition;
mod device;
mod formats;
mod host;
mod table;
#[allow(dead_code)]
#[path = "../common/timing.rs"]
mod timing;

use table::Table;

fn main() {
    let mut table = Table::new();
    table.section("host", host::time);
    table.section("formats", formats::time);
    table.section("composition", composition::time);
    table.section("algorithms", algorithms::time);
    table.section("device", device::time);
    table.print();
}
