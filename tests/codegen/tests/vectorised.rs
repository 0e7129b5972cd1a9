//! Disassembles this program, to check that large closures over many columns are vectorised.
//!
//! It needs `--release`, x86-64 Linux and objdump, and is ignored otherwise.

use std::hint::black_box;
use std::process::Command;

use libtest_mimic::{Arguments, Trial};
use soa_core::{RowIndex, Soa, SoaVec, zip};

#[derive(Soa, Default)]
struct Wide {
    #[soa(flatten)]
    a: [f32; 12],
    #[soa(flatten)]
    b: [f32; 12],
}

/// Far more work than LLVM would inline into three callers.
macro_rules! heavy {
    ($p:ident, $dt:expr) => { heavy!($p, $dt, 0 1 2 3 4 5 6 7 8 9 10 11) };
    ($p:ident, $dt:expr, $($k:literal)*) => {{
        $(*$p.a[$k] += *$p.b[$k] * $dt * (*$p.a[0] + 1.5) * (*$p.a[1] - $dt) + (*$p.a[2] * 3.0).abs() * *$p.a[3];)*
    }};
}

const LOOPS: usize = 3;

fn run_loops() {
    let rows = || black_box((0..10).map(|_| Wide::default()).collect::<SoaVec<_>>());
    let (mut out, from, mut sums, dt) = (rows(), rows(), black_box(vec![0.0; 10]), black_box(0.5));
    out.for_each_mut(|p| heavy!(p, dt));
    out.par_for_each_mut(|p| heavy!(p, dt + 1.0));
    zip((RowIndex, &mut out, &from, &mut sums)).for_each(|(i, p, q, sum)| {
        heavy!(p, *q.a[0]);
        *sum += *p.a[5] + i as i32 as f32;
    });
    black_box((out, sums));
}

fn main() {
    run_loops();
    let mut objdump = Command::new("objdump");
    objdump.arg("-dC").arg(std::env::current_exe().unwrap());
    let suits = cfg!(all(not(debug_assertions), target_arch = "x86_64", target_os = "linux"));
    let listing = suits
        .then(|| objdump.output().ok())
        .flatten()
        .map(|output| String::from_utf8(output.stdout).unwrap());

    let trials = [("avx2", "%ymm"), ("avx512", "%zmm")].map(|(level, register)| {
        let (ignored, listing) = (listing.is_none(), listing.clone());
        let test = move || {
            let listing = listing.ok_or("this needs a release build, x86-64 Linux and objdump")?;
            let is_loop = |head: &str| {
                head.contains("loops::entry::") && head.contains(&format!("::{level}"))
            };
            let loops: Vec<_> = listing
                .split("\n\n")
                .filter(|code| code.lines().next().is_some_and(is_loop))
                .collect();
            assert!(loops.len() >= LOOPS, "only {} loops were found", loops.len());
            for code in loops {
                let wide = code
                    .lines()
                    .filter(|line| line.contains("vmulps") && line.contains(register))
                    .count();
                assert!(wide >= 24 && !code.contains("call"), "{code}");
            }
            Ok(())
        };
        Trial::test(format!("each_loop_is_vectorised_with_{level}"), test)
            .with_ignored_flag(ignored)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit();
}
