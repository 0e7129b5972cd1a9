//! Times one contender under criterion, and keeps its median.

use std::time::Duration;

use criterion::{BenchmarkId, Criterion};
use soa_core::SimdLevel;

/// Criterion, with about this many milliseconds for each contender unless its arguments say otherwise.
pub fn criterion(milliseconds: u64, samples: usize) -> Criterion {
    Criterion::default()
        .warm_up_time(Duration::from_millis(milliseconds / 5))
        .measurement_time(Duration::from_millis(milliseconds))
        .sample_size(samples)
        .nresamples(1001)
        .configure_from_args()
}

/// The median time of a pass in nanoseconds, unless a filter skips it. `run` times some passes.
pub fn median(
    criterion: &mut Criterion,
    (group, name, len): (&str, &str, usize),
    run: &mut dyn FnMut(u64) -> Duration,
) -> Option<f64> {
    let mut samples = Vec::new();
    criterion.benchmark_group(group).bench_function(BenchmarkId::new(name, len), |bencher| {
        bencher.iter_custom(|passes| {
            let time = run(passes);
            samples.push(time.as_secs_f64() * 1e9 / passes as f64);
            time
        });
    });
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() / 2).copied()
}

/// Each level that the processor has, in force until the next is taken. The best is left in force.
pub fn levels() -> impl Iterator<Item = SimdLevel> {
    let all = [SimdLevel::Portable, SimdLevel::Avx2, SimdLevel::Avx512];
    all.into_iter().filter(|&level| SimdLevel::limit_to(level) == level)
}
