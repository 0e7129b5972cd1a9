//! Kernels in a crate with strict lints, its own prelude names, and soa-gpu under another path.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, clippy::pedantic)]

/// Hides the prelude.
pub mod strict {
    #![allow(dead_code)]

    use soa_core::Soa;

    pub(crate) use soa_gpu as renamed;

    struct Box;
    struct Vec;
    struct String;
    struct Result;
    struct Ok;
    struct Err;

    /// A row.
    #[derive(Soa)]
    #[soa(pod)]
    pub struct Cell {
        /// Its value.
        pub value: u32,
    }

    /// Uses the names that `run_over` has for its own parameters.
    #[renamed::kernel(crate = renamed)]
    #[allow(clippy::needless_pass_by_value)]
    pub fn scale(i: usize, cell: CellMut<'_>, device: u32, indices: &[u32]) {
        *cell.value = device * indices[i].pow(2);
    }
}

/// Two variables with one name, told apart only by macro hygiene.
macro_rules! hygienic {
    ($name:ident, $own:ident) => {
        #[soa_gpu::kernel]
        fn $name(_: usize, out: &mut u32) {
            let $own = 1;
            let x = 10;
            *out = $own * 100 + x;
        }
    };
}

hygienic!(shadow, x);

#[test]
fn a_kernel_runs_under_strict_settings() {
    let mut cells = soa_core::Collection::<strict::Cell>::zeroed(2);
    strict::scale::run(&mut cells, 10, &[2, 3]).unwrap();
    assert_eq!(cells.columns().value, [40, 90]);
}

#[test]
fn the_source_keeps_hygienic_names_apart() {
    let source = shadow::source();
    let declared =
        source.lines().filter_map(|line| line.strip_prefix("  u32 ")?.strip_suffix("_x;"));
    let reads: Vec<_> =
        declared.map(|name| source.matches(&format!("= {name}_x;")).count()).collect();
    assert_eq!(reads, [1, 1]);
}
