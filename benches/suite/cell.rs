//! One operation on one struct at one size, timed for each contender.

use std::cell::LazyCell;
use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::Criterion;
use soa_core::SimdLevel;

use crate::{Size, timing};

/// What a contender is compared as.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    /// `SoaVec`, at this level.
    Ours(SimdLevel),
    Collection,
    Tiled,
    /// A peer's own method.
    Peer,
    /// What a peer's best user would write by hand, over one `Vec` for each column.
    ByColumn,
    Structs,
    Memcpy,
}

/// The median nanoseconds of one contender for each row.
pub struct Timing {
    pub shape: &'static str,
    pub operation: &'static str,
    pub size: Size,
    pub side: Side,
    pub per_row: f64,
}

pub struct Results {
    criterion: Criterion,
    pub timings: Vec<Timing>,
    skipped: bool,
}

impl Results {
    pub fn new(criterion: Criterion) -> Self {
        Self { criterion, timings: Vec::new(), skipped: false }
    }

    pub fn is_complete(&self) -> bool {
        !self.skipped
    }

    pub fn cell(
        &mut self,
        shape: &'static str,
        operation: &'static str,
        size: Size,
        len: usize,
    ) -> Cell<'_> {
        Cell { results: self, shape, operation, size, len }
    }
}

pub struct Cell<'a> {
    results: &'a mut Results,
    shape: &'static str,
    operation: &'static str,
    size: Size,
    len: usize,
}

impl Cell<'_> {
    /// Times `pass` on data that is made once. Dropping its result is part of the time.
    pub fn repeat<D, R>(
        &mut self,
        (side, name): (Side, &str),
        make: impl FnOnce() -> D,
        pass: impl Fn(&mut D) -> R,
    ) -> Option<f64> {
        let mut data = LazyCell::new(make);
        self.time(side, name, &mut |passes| {
            let (data, start) = (LazyCell::force_mut(&mut data), Instant::now());
            (0..passes).for_each(|_| _ = black_box(&pass(black_box(&mut *data))));
            start.elapsed()
        })
    }

    /// Times `pass` on a new copy each time, which `shuffle` gives new keys. A processor would learn
    /// the branches of one input.
    pub fn afresh<D: Clone>(
        &mut self,
        (side, name): (Side, &str),
        make: impl FnOnce() -> D,
        shuffle: impl Fn(&mut D, &mut fastrand::Rng),
        pass: impl Fn(&mut D),
    ) {
        let (original, mut rng) = (LazyCell::new(make), fastrand::Rng::with_seed(1));
        let batch = 1000usize.div_ceil(self.len) as u64;
        self.time(side, name, &mut |passes| {
            let time_batch = |done| {
                let copies = (done..passes.min(done + batch)).map(|_| D::clone(&original));
                let mut copies: Vec<D> = copies.collect();
                copies.iter_mut().for_each(|copy| shuffle(copy, &mut rng));
                let start = Instant::now();
                copies.iter_mut().for_each(|copy| pass(black_box(copy)));
                start.elapsed()
            };
            (0..passes).step_by(batch as usize).map(time_batch).sum()
        });
    }

    /// Times a memcpy of `row_bytes` for each row, between buffers that exist.
    pub fn memcpy(&mut self, row_bytes: usize) -> Option<f64> {
        let bytes = self.len * row_bytes;
        let buffers = || (vec![1u8; bytes], vec![2u8; bytes]);
        self.repeat((Side::Memcpy, "memcpy"), buffers, |(from, to)| to.copy_from_slice(from))
    }

    /// The nanoseconds for each row. `SoaVec` runs at each level, and this is the best level's time.
    fn time(
        &mut self,
        side: Side,
        name: &str,
        run: &mut dyn FnMut(u64) -> Duration,
    ) -> Option<f64> {
        let Self { shape, operation, size, len, .. } = *self;
        let group = format!("{shape}/{operation}");
        let mut once = |side, name: &str| {
            let time = timing::median(&mut self.results.criterion, (&group, name, len), run);
            self.results.skipped |= time.is_none();
            let per_row = time? / len as f64;
            self.results.timings.push(Timing { shape, operation, size, side, per_row });
            Some(per_row)
        };
        match side {
            Side::Ours(_) => timing::levels()
                .fold(None, |_, level| once(Side::Ours(level), &format!("{name} {level}"))),
            _ => once(side, name),
        }
    }
}

pub const SOA_VEC: (Side, &str) = (Side::Ours(SimdLevel::Portable), "SoaVec");
pub const COLLECTION: (Side, &str) = (Side::Collection, "Collection");
pub const TILED: (Side, &str) = (Side::Tiled, "Tiled");
pub const DERIVE: (Side, &str) = (Side::Peer, "soa_derive");
pub const RS: (Side, &str) = (Side::Peer, "soa-rs");
pub const LAYOUT: (Side, &str) = (Side::Peer, "layout");
pub const BY_COLUMN: (Side, &str) = (Side::ByColumn, "column code");
pub const STRUCTS: (Side, &str) = (Side::Structs, "Vec");
