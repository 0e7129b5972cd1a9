//! Sorts integer keys by their digits.
//!
//! An item is a word with 32 bits of key above its row's index. So no two are equal, and any sort of
//! whole words is stable.

use core::any::TypeId;
use core::cmp::Reverse;
use core::mem::{MaybeUninit, transmute_copy};

/// Fewer items are sorted sooner by comparison.
const FEWEST: usize = 48;
/// The widest digit. Its counters stay in the first cache.
const DIGIT_BITS: u32 = 11;
/// More items do not stay in the second cache, so they are first split into runs that do.
const MOST_CACHED: usize = 1 << 15;

type Unsigned<K> = fn(K) -> u64;

/// If `K` is a known integer type, or a reference to one: a function to unsigned keys in the same
/// order, and their bytes.
#[inline(always)]
pub(super) fn unsigned<K>() -> Option<(Unsigned<K>, usize)> {
    macro_rules! known {
        ($($ty:ty),*) => {$(
            known!(@one $ty as $ty, |key| (key as i128 - <$ty>::MIN as i128) as u64);
            known!(@one &$ty as $ty, |&key| (key as i128 - <$ty>::MIN as i128) as u64);
            known!(@one Reverse<$ty> as $ty, |Reverse(key)| (<$ty>::MAX as i128 - key as i128) as u64);
        )*};
        (@one $key_type:ty as $ty:ty, |$key:pat_param| $unsigned:expr) => {
            if const { size_of::<K>() == size_of::<$key_type>() } && typeid::of::<K>() == TypeId::of::<$key_type>() {
                let unsigned = |key| {
                    // SAFETY: `K` is this type, but for a lifetime that lasts through this call.
                    let $key = unsafe { transmute_copy::<K, $key_type>(&key) };
                    $unsigned
                };
                return Some((unsigned, size_of::<$ty>()));
            }
        };
    }
    known!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, char);
    known!(@one bool as bool, |key| key.into());
    None
}

/// Sorts items. `spare` is at least as long.
pub(super) fn sort(items: &mut [u64], spare: &mut [MaybeUninit<u64>]) {
    let len = items.len();
    if len < FEWEST {
        return items.sort_unstable();
    }
    if items.is_sorted() {
        return;
    }
    let (least, most) = crate::loops::vectorised(|| {
        let keys = items.iter().map(|item| (item >> 32) as u32);
        keys.fold((u32::MAX, 0), |(least, most), key| (key.min(least), key.max(most)))
    });
    let bits = u32::BITS - (most - least).leading_zeros();

    // With a few more bits than the length has, most items are told apart from their neighbours.
    let sorted_bits = match len {
        ..=MOST_CACHED => bits.min(len.ilog2() + 7),
        _ if bits <= DIGIT_BITS => bits,
        _ => (len.ilog2() - 11).min(DIGIT_BITS - 1),
    };
    let digits = Digits { least: u64::from(least) << 32, shift: 32 + bits - sorted_bits };
    digits.sort(sorted_bits, items, &mut spare[..len]);
    if sorted_bits < bits {
        crate::loops::vectorised(|| {
            each_disordered_run(items, |item| digits.of(item), |run| sort(run, spare))
        });
    }
}

/// The first item that is above the next.
#[inline(always)]
fn descent(items: &[u64]) -> Option<usize> {
    let mut skipped = 0;
    // Several at a time, with one branch.
    while let Some(next) = items[skipped..].first_chunk::<17>()
        && !(0..16).fold(false, |any, i| any | (next[i] > next[i + 1]))
    {
        skipped += 16;
    }
    items[skipped..].windows(2).position(|pair| pair[0] > pair[1]).map(|at| skipped + at)
}

/// Calls `fix` on each run of equal `class` whose items are out of order. The classes are in order.
#[inline(always)]
fn each_disordered_run(
    items: &mut [u64],
    class: impl Fn(u64) -> usize,
    mut fix: impl FnMut(&mut [u64]),
) {
    let mut rest = items;
    while let Some(at) = descent(rest) {
        let here = class(rest[at]);
        let same = |item: &&u64| class(**item) == here;
        let start = at - rest[..at].iter().rev().take_while(same).count();
        let end = at + rest[at..].iter().take_while(same).count();
        let (run, later) = rest[start..].split_at_mut(end - start);
        fix(run);
        rest = later;
    }
}

/// Fills `items` with the indices of `keys` in their order, under bits that mean nothing.
pub(super) fn sort_wide(
    keys: &[u64],
    items: &mut [MaybeUninit<u64>],
    spare: &mut [MaybeUninit<u64>],
) {
    let (least, most) = crate::loops::vectorised(|| {
        keys.iter().fold((u64::MAX, 0), |(least, most), &key| (key.min(least), key.max(most)))
    });
    let low_bits = 32u32.saturating_sub(most.wrapping_sub(least).leading_zeros());
    let tops = keys.iter().map(|key| (key - least) >> low_bits);
    let items = super::order::fill(items, tops.zip(0..).map(|(top, i)| top << 32 | i));
    sort(items, spare);
    if low_bits > 0 {
        for run in items.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|run| run.len() > 1) {
            for item in run.iter_mut() {
                let index = *item as u32;
                *item = (keys[index as usize] - least) << (64 - low_bits) | u64::from(index);
            }
            sort(run, spare);
        }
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
    #[inline(always)]
    fn of(self, item: u64) -> usize {
        ((item - self.least) >> self.shift) as usize
    }

    /// A stable sort by these digits, which have `bits` bits, at most two digits' worth.
    #[inline(never)]
    fn sort(self, bits: u32, items: &mut [u64], spare: &mut [MaybeUninit<u64>]) {
        let (mut low_room, mut high_room) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        if bits <= DIGIT_BITS.min(items.len().ilog2() + 1) {
            let counts = zeroed(&mut low_room, bits);
            items.iter().for_each(|&item| counts[self.of(item)] += 1);
            // SAFETY: these are the counts of that digit.
            let sorted = unsafe { distribute(items, spare, counts, |item| self.of(item)) };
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
            let halfway = distribute(items, spare, lows, low);
            distribute(halfway, &mut *(core::ptr::from_mut(items) as *mut _), highs, high);
        }
    }
}

/// As many counters as a digit of `bits` needs.
#[inline(always)]
fn zeroed(room: &mut MaybeUninit<Counters>, bits: u32) -> &mut [u32] {
    let room: &mut [MaybeUninit<u32>; 1 << DIGIT_BITS] = room.as_mut();
    super::order::fill(room, core::iter::repeat_n(0, 1 << bits))
}

/// Copies `from` to `to` in the order of `digit`, and keeps the order of equal ones.
///
/// # Safety
///
/// `counts[d]` items have the digit `d`, none has another, and `to` is as long as `from`.
#[inline(always)]
unsafe fn distribute<'a>(
    from: &[u64],
    to: &'a mut [MaybeUninit<u64>],
    counts: &mut [u32],
    digit: impl Fn(u64) -> usize,
) -> &'a [u64] {
    let mut before = 0;
    counts.iter_mut().for_each(|count| before += core::mem::replace(count, before));
    // SAFETY: each digit has a range of `to` with one place for each of its items.
    unsafe {
        for &item in from {
            let next = counts.get_unchecked_mut(digit(item));
            to.get_unchecked_mut(*next as usize).write(item);
            *next += 1;
        }
        to.assume_init_ref()
    }
}
