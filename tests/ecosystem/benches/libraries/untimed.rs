//! The signatures of the timer, so that CI can lint the benchmark without building criterion.

use std::time::Duration;

pub struct Criterion;

pub fn criterion(_milliseconds: u64, _samples: usize) -> Criterion {
    Criterion
}

pub fn median(
    _: &mut Criterion,
    _id: (&str, &str, usize),
    _time: &mut dyn FnMut(u64) -> Duration,
) -> Option<f64> {
    None
}
