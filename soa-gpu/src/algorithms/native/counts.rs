//! Counting keys, and placing rows by those counts: histograms and associations.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use soa_core::__private::kernel::RawView;
use soa_core::PodRow;
use soa_core::shape::columns;

use super::moves::gather_rows;
use super::parts::{GRAIN, PARTS, STEP, is_worth_sharing, share, share_jobs};
use super::{by_size, first_outside};
use crate::algorithms::call::{Call, Sizes};
use crate::algorithms::rows::Integers;
use crate::backend::Memory;
use crate::borrows::{RawSlice, Span};
use crate::vec::Problem;
use crate::{Device, Result};

/// How often each digit occurs in each thread's share of some keys.
pub(super) struct Counts {
    _memory: Memory,
    /// There is room for `words` of them.
    all: Integers,
    words: usize,
    rows: usize,
    digits: usize,
    shares: usize,
}

/// No two shares have counts in one cache line.
fn pitch(digits: usize) -> usize {
    digits.next_multiple_of(32).max(32)
}

/// A share has more rows than there are digits to add up, and no more than a count can hold.
fn shares(rows: usize, digits: usize) -> usize {
    let threads =
        if is_worth_sharing(rows, 2 * STEP) { rayon_core::current_num_threads() } else { 1 };
    (rows / GRAIN.max(digits)).clamp(1, threads.min(PARTS)).max(rows.div_ceil(u32::MAX as usize))
}

impl Counts {
    /// Room for up to this many rows and digits. `device` is `cpu`.
    pub fn new(device: &Device, rows: usize, digits: usize) -> Result<Self> {
        let words = shares(rows, digits).saturating_mul(pitch(digits));
        let (_memory, all) = Integers::spare(device, words, 4)?;
        Ok(Self { _memory, all, words, rows: 0, digits: 0, shares: 0 })
    }

    fn range(&self, share: usize) -> Range<usize> {
        let each = self.rows.div_ceil(self.shares);
        self.rows.min(share * each)..self.rows.min((share + 1) * each)
    }

    /// # Safety
    ///
    /// It is one of the shares, and nothing else uses its counts.
    #[allow(clippy::mut_from_ref)]
    unsafe fn of_share(&self, share: usize) -> &mut [u32] {
        // SAFETY: the caller's promise, and there is room for each share.
        unsafe {
            std::slice::from_raw_parts_mut(self.all.at(share * pitch(self.digits)), self.digits)
        }
    }

    /// Counts the digits of `keys`, or finds the first that is not below `digits`.
    pub fn count<K: Copy + Sync>(
        &mut self,
        keys: &[K],
        digits: usize,
        digit: impl Fn(K) -> usize + Copy + Sync,
    ) -> Result<(), Problem> {
        (self.rows, self.digits) = (keys.len(), digits);
        self.shares = shares(keys.len(), digits).min(self.words / pitch(digits));
        assert!(self.shares > 0, "there is room for the digits");
        let failed = AtomicBool::new(false);
        share_jobs(self.shares, true, &|share| {
            // SAFETY: each share comes once.
            let (counts, digit) = (unsafe { self.of_share(share) }, digit);
            counts.fill(0);
            let count = |&key: &K| counts.get_mut(digit(key)).map(|count| *count += 1);
            if keys[self.range(share)].iter().try_for_each(count).is_none() {
                failed.store(true, Relaxed);
            }
        });
        match failed.into_inner() {
            true => first_outside(keys.iter().map(|&key| digit(key)), digits),
            false => Ok(()),
        }
    }

    /// Calls `put` with the position of each key, and its place in the stable order of the digits.
    /// Before that, `ends` gets the place after the last of each digit.
    ///
    /// The keys and their digits must be those that were counted, and fewer than 2^32.
    pub fn place<K: Copy + Sync>(
        &mut self,
        keys: &[K],
        digit: impl Fn(K) -> usize + Copy + Sync,
        mut ends: impl FnMut(usize, u32),
        put: impl Fn(usize, usize) + Copy + Sync,
    ) {
        let mut shares: [_; PARTS] = std::array::from_fn(|share| match share < self.shares {
            // SAFETY: each share is taken once.
            true => unsafe { self.of_share(share) },
            false => &mut [],
        });
        let (shares, mut next) = (&mut shares[..self.shares], 0);
        for digit in 0..self.digits {
            shares.iter_mut().for_each(|it| next += std::mem::replace(&mut it[digit], next));
            ends(digit, next);
        }
        share(shares, true, &|share, next| {
            // Copies stay in registers, whatever `put` writes to.
            let (range, next, digit, put) = (self.range(share), &mut **next, digit, put);
            for (i, &key) in range.clone().zip(&keys[range]) {
                let next = &mut next[digit(key)];
                *next += 1;
                put(i, *next as usize - 1);
            }
        });
    }
}

pub unsafe fn histogram(call: &Call<'_>, out: Integers, bins: Integers) -> Result<()> {
    let capacity = call.indexed.map_or(0, |it| it.capacity);
    let mut counts = Counts::new(&call.device()?, call.most(), capacity)?;
    // SAFETY: the caller's promise, and a count of `out` can hold every row.
    unsafe {
        call.natively(|Sizes { rows, bound }| {
            by_size!(bins.size, B => counts.count(bins.slice::<B>(0..rows), bound, |bin| bin as _))?;
            by_size!(out.size, C => {
                let out = std::slice::from_raw_parts_mut(out.at::<C>(0), bound);
                out.fill(0);
                for share in 0..counts.shares {
                    out.iter_mut().zip(counts.of_share(share)).for_each(|(sum, it)| *sum += *it as C);
                }
            });
            Ok(())
        })
    }
}

/// Gives `out` the rows of `source` in the stable order of their keys, and `ends` the end of each key's.
///
/// # Safety
///
/// As for the others. `out` has room for the rows of the call, which are fewer than 2^32.
pub unsafe fn group<T: PodRow + Send + Sync>(
    call: &Call<'_>,
    (ends, out): (RawSlice<u32>, RawView<T>),
    (keys, source): (Integers, RawView<T>),
) -> Result<()> {
    let device = call.device()?;
    let mut counts = Counts::new(&device, call.most(), ends.rows())?;
    // Several columns are gathered one by one, which keeps fewer of them in the caches at once.
    let gathers = columns::<T>().len() > 1;
    let spare = gathers.then(|| Integers::spare(&device, call.most(), 4)).transpose()?;
    let order = spare.as_ref().map_or_else(Integers::default, |(_, order)| *order);
    // SAFETY: the caller's promise, and each place below the number of rows comes once.
    unsafe {
        let ends = { ends.0 }.as_mut();
        let put = move |i: usize, place: usize| match columns::<T>().len() {
            ..=1 => out.write(place, source.read(i)),
            _ => order.at::<u32>(place).write(i as u32),
        };
        call.natively(|Sizes { rows, .. }| {
            by_size!(keys.size, K => {
                let (keys, digit) = (keys.slice::<K>(0..rows), |key| key as _);
                counts.count(keys, ends.len(), digit)?;
                counts.place(keys, digit, |key, end| ends[key] = end, put);
            });
            if gathers {
                gather_rows(out.into(), source.part(0, rows).into(), order.slice::<u32>(0..rows));
            }
            Ok(())
        })
    }
}
