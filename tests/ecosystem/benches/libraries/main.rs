//! Times the features with large dependencies, as the `interfaces` benchmark times the others.
//!
//! Run `cargo bench --features bench` in `tests/ecosystem`.

#[cfg(not(feature = "bench"))]
extern crate self as criterion;

mod arrow;
mod numeric;
#[path = "../../../../benches/interfaces/table.rs"]
mod table;
#[allow(dead_code)]
#[cfg_attr(feature = "bench", path = "../../../../benches/common/timing.rs")]
#[cfg_attr(not(feature = "bench"), path = "untimed.rs")]
mod timing;

use table::Table;
#[cfg(not(feature = "bench"))]
use timing::Criterion;

fn main() {
    if cfg!(not(feature = "bench")) {
        eprintln!("this benchmark needs `--features bench`");
        std::process::exit(1);
    }
    let mut table = Table::new();
    table.section("arrow", arrow::time);
    table.section("numeric", numeric::time);
    table.print();
}
