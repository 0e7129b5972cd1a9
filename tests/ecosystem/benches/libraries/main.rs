//! Times the features with large dependencies, as the `interfaces` benchmark times the others.
//!
//! Run `cargo bench --features bench` in `tests/ecosystem`.

mod arrow;
mod numeric;
#[path = "../../../../benches/interfaces/table.rs"]
mod table;
#[allow(dead_code)]
#[path = "../../../../benches/common/timing.rs"]
mod timing;

use table::Table;

fn main() {
    let mut table = Table::new();
    table.section("arrow", arrow::time);
    table.section("numeric", numeric::time);
    table.print();
}
