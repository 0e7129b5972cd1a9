//! Sorts integer keys by their digits.
//!
//! An item is a word with 32 bits of key above its row's index. So no two are equal, and any sort of
//! whole words is stable.

use core::mem::MaybeUninit;

use super::order::{Words, fill, halves};
use crate::loops::vectorised;

/// Fewer items are sorted sooner by comparison.
const FEWEST: usize = 48;
/// The widest digit. Its counters stay in the first cache.
const DIGIT_BITS: u32 = 12;
/// More items are slow to reach at random, so they are first split into runs that stay in a cache.
const MOST_CACHED: usize = 1 << 19;

/// Puts the stable order of `key(0)`, `key(1)` and so on at the start of `words`, as `u32` indices.
/// There are two words for each key. If the keys are in order already, it returns false instead.
#[inline(always)]
pub(super) fn order(words: &mut Words, mut key: impl FnMut(usize) -> u32) -> bool {
    let (front, items) = words.split_at_mut(words.len() / 2);
    crate::loops::each_entry(&mut halves(front)[..items.len()], move |i, place| {
        _ = place.write(key(i))
    });
    // SAFETY: the keys were just written.
    unsafe {
        !is_sorted(halves(front)[..items.len()].assume_init_ref()) && {
            order_keys(front, items, &mut |_, _| {});
            true
        }
    }
}

/// The same for wide keys, with three words for each.
#[inline(always)]
pub(super) fn order_wide(words: &mut Words, mut key: impl FnMut(usize) -> u64) -> bool {
    let (words, keys) = words.split_at_mut(words.len() / 3 * 2);
    crate::loops::each_entry(keys, move |i, place| _ = place.write(key(i)));
    // SAFETY: the keys were just written.
    let keys = unsafe { keys.assume_init_ref() };
    !is_sorted(keys) && {
        order_by_tops(words, keys);
        true
    }
}

fn is_sorted<K: Ord + Copy>(keys: &[K]) -> bool {
    vectorised(|| first_pair(keys, |a, b| a > b).is_none())
}

/// Sorts by the top 32 bits of the keys' range, and then each tie by the other bits.
fn order_by_tops(words: &mut Words, keys: &[u64]) {
    let (least, most) = vectorised(|| range(keys.iter().copied(), u64::MAX));
    let low_bits = 32u32.saturating_sub(most.wrapping_sub(least).leading_zeros());
    let (front, items) = words.split_at_mut(keys.len());
    vectorised(|| {
        _ = fill(halves(front), keys.iter().map(|key| ((key - least) >> low_bits) as u32))
    });
    let mut break_ties = |mut rest: &mut [u64], spare: &mut Words| {
        while low_bits > 0
            && let Some(at) = vectorised(|| first_pair(rest, |a, b| a >> 32 == b >> 32))
        {
            let top = rest[at] >> 32;
            let count = rest[at..].iter().take_while(|&item| item >> 32 == top).count();
            let (tie, later) = rest[at..].split_at_mut(count);
            for item in tie.iter_mut() {
                let index = *item as u32;
                *item = (keys[index as usize] - least) << (64 - low_bits) | u64::from(index);
            }
            sort(tie, spare);
            rest = later;
        }
    };
    // SAFETY: the keys were just written.
    unsafe { order_keys(front, items, &mut break_ties) }
}

/// Replaces the keys with their order. `finish` may reorder each sorted run, which holds all the items
/// of its keys, and has spare words that are at least as many.
///
/// # Safety
///
/// The slices are as long as each other, and `front` starts with that many `u32` keys.
unsafe fn order_keys(
    front: &mut Words,
    items: &mut Words,
    finish: &mut dyn FnMut(&mut [u64], &mut Words),
) {
    let len = items.len();
    // SAFETY: the caller's promise.
    let keys = unsafe { halves(front)[..len].assume_init_ref() };
    let keyed = || keys.iter().enumerate().map(|(i, &key)| u64::from(key) << 32 | i as u64);
    let mut room = MaybeUninit::uninit();
    let (items, ends) = if len <= MOST_CACHED {
        (vectorised(|| fill(items, keyed())), &[len as u32][..])
    } else {
        let (least, most) = vectorised(|| range(keys.iter().copied(), u32::MAX));
        let (digits, bits) = Digits::spanning(least, most, len);
        let counts = zeroed(&mut room, bits);
        keyed().for_each(|item| counts[digits.of(item)] += 1);
        // SAFETY: these are the counts of that digit.
        (unsafe { distribute(keyed(), items, counts, |item| digits.of(item)) }, &*counts)
    };
    let mut start = 0;
    for end in ends.iter().map(|&end| end as usize) {
        // The last words stay in a cache from run to run, and lie past the indices so far.
        let (run, spare) = (&mut items[start..end], &mut front[len - (end - start)..]);
        sort(run, spare);
        finish(run, spare);
        let indices = &mut halves(front)[start..end];
        vectorised(|| {
            indices.iter_mut().zip(run).for_each(|(to, item)| _ = to.write(*item as u32))
        });
        start = end;
    }
}

/// The least and the greatest key. `top` is no less than any.
#[inline(always)]
fn range<K: Ord + Copy + Default>(keys: impl Iterator<Item = K>, top: K) -> (K, K) {
    keys.fold((top, K::default()), |(least, most), key| (key.min(least), key.max(most)))
}

/// Sorts items. `spare` is at least as long.
fn sort(items: &mut [u64], spare: &mut Words) {
    let len = items.len();
    if len < FEWEST {
        return items.sort_unstable();
    }
    if items.is_sorted() {
        return;
    }
    let (least, most) =
        vectorised(|| range(items.iter().map(|item| (item >> 32) as u32), u32::MAX));
    let (digits, bits) = Digits::spanning(least, most, len);
    digits.sort(bits, items, &mut spare[..len]);
    if digits.shift > 32 {
        vectorised(|| each_disordered_run(items, |item| digits.of(item), |run| sort(run, spare)));
    }
}

/// The first item for which `test` holds with the next.
#[inline(always)]
fn first_pair<K: Copy>(items: &[K], test: impl Fn(K, K) -> bool) -> Option<usize> {
    let mut skipped = 0;
    // Several at a time, with one branch.
    while let Some(next) = items[skipped..].first_chunk::<17>()
        && !(0..16).fold(false, |any, i| any | test(next[i], next[i + 1]))
    {
        skipped += 16;
    }
    items[skipped..].windows(2).position(|pair| test(pair[0], pair[1])).map(|at| skipped + at)
}

/// Calls `fix` on each run of equal `class` whose items are out of order. The classes are in order.
#[inline(always)]
fn each_disordered_run(
    items: &mut [u64],
    class: impl Fn(u64) -> usize,
    mut fix: impl FnMut(&mut [u64]),
) {
    let mut rest = items;
    while let Some(at) = first_pair(rest, |a, b| a > b) {
        let here = class(rest[at]);
        let same = |item: &&u64| class(**item) == here;
        let start = at - rest[..at].iter().rev().take_while(same).count();
        let end = at + rest[at..].iter().take_while(same).count();
        let (run, later) = rest[start..].split_at_mut(end - start);
        fix(run);
        rest = later;
    }
}

/// The top bits of a key's distance from the least.
#[derive(Clone, Copy)]
struct Digits {
    least: u64,
    shift: u32,
}

type Counters = [u32; 1 << DIGIT_BITS];

impl Digits {
    /// The digits to sort `len` keys by first, and their bits.
    fn spanning(least: u32, most: u32, len: usize) -> (Self, u32) {
        let all = u32::BITS - (most - least).leading_zeros();
        let bits = match len {
            // With a few more bits than the length has, most items are told apart from their neighbours.
            ..=MOST_CACHED => all.min(len.ilog2() + 7).min(2 * DIGIT_BITS),
            _ if all <= DIGIT_BITS => all,
            _ => (len.ilog2() - 13).min(10),
        };
        (Self { least: u64::from(least) << 32, shift: 32 + all - bits }, bits)
    }

    #[inline(always)]
    fn of(self, item: u64) -> usize {
        ((item - self.least) >> self.shift) as usize
    }

    /// A stable sort by these digits, which have `bits` bits, at most two digits' worth.
    #[inline(never)]
    fn sort(self, bits: u32, items: &mut [u64], spare: &mut Words) {
        let (mut low_room, mut high_room) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        if bits <= DIGIT_BITS.min(items.len().ilog2() + 1) {
            let counts = zeroed(&mut low_room, bits);
            items.iter().for_each(|&item| counts[self.of(item)] += 1);
            // SAFETY: these are the counts of that digit.
            let sorted =
                unsafe { distribute(items.iter().copied(), spare, counts, |item| self.of(item)) };
            return items.copy_from_slice(sorted);
        }
        let low_bits = bits / 2;
        let low = |item| self.of(item) & ((1 << low_bits) - 1);
        let high = |item| self.of(item) >> low_bits;
        let (lows, highs) =
            (zeroed(&mut low_room, low_bits), zeroed(&mut high_room, bits - low_bits));
        for &item in items.iter() {
            lows[low(item)] += 1;
            highs[high(item)] += 1;
        }
        // SAFETY: these are the counts of those digits, and only items are written over `items`.
        unsafe {
            let halfway = distribute(items.iter().copied(), spare, lows, low).iter().copied();
            distribute(halfway, &mut *(core::ptr::from_mut(items) as *mut _), highs, high);
        }
    }
}

/// As many counters as a digit of `bits` needs.
#[inline(always)]
fn zeroed(room: &mut MaybeUninit<Counters>, bits: u32) -> &mut [u32] {
    let room: &mut [MaybeUninit<u32>; 1 << DIGIT_BITS] = room.as_mut();
    fill(room, core::iter::repeat_n(0, 1 << bits))
}

/// Copies `from` to `to` in the order of `digit`, and keeps the order of equal ones. Each count becomes
/// the end of its items.
///
/// # Safety
///
/// `counts[d]` items have the digit `d`, none has another, and `to` is as long as `from`.
#[inline(always)]
unsafe fn distribute<'a>(
    from: impl Iterator<Item = u64>,
    to: &'a mut Words,
    counts: &mut [u32],
    digit: impl Fn(u64) -> usize,
) -> &'a mut [u64] {
    let mut before = 0;
    counts.iter_mut().for_each(|count| before += core::mem::replace(count, before));
    // SAFETY: each digit has a range of `to` with one place for each of its items.
    unsafe {
        for item in from {
            let next = counts.get_unchecked_mut(digit(item));
            to.get_unchecked_mut(*next as usize).write(item);
            *next += 1;
        }
        to.assume_init_mut()
    }
}
