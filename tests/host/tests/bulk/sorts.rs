//! Sorts by integer keys, which go by digits, beside the standard stable sort.

use std::cmp::Reverse;

use fastrand::Rng;
use soa_core::bulk::{FloatKey, Scratch};
use soa_core::{Soa, SoaVec};

use crate::ledger::{attempt, live_rows, row, tick};

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod, derive(Debug, PartialEq))]
struct Item {
    bits: u64,
    id: u32,
}

/// Keys that are spread in different ways.
const SPREADS: [fn(&mut Rng, u64) -> u64; 8] = [
    |rng, _| rng.u64(..),
    |rng, _| rng.i64(-5..5) as u64,
    |rng, _| rng.u64(..3000),
    |rng, _| rng.u64(..) >> rng.u32(..64),
    |rng, _| if rng.u8(..) == 0 { u64::MAX } else { rng.u64(..100_000) },
    |rng, _| rng.u64(..3) << 62 | rng.u64(..1 << 20),
    |_, i| i / 3,
    |_, i| !i,
];

fn check<K: Ord>(items: &[Item], key: fn(u64) -> K) {
    let (mut expected, mut columns) = (items.to_vec(), SoaVec::from(items));
    expected.sort_by_key(|item| key(item.bits));
    let order = columns.argsort_by_key(|item| key(*item.bits));
    assert!(order.iter().map(|&i| items[i]).eq(expected.iter().copied()));
    columns.sort_by_key(|item| key(*item.bits));
    assert!(columns == expected, "{} keys of {}", items.len(), std::any::type_name::<K>());
}

fn items(rng: &mut Rng, len: u32, spread: fn(&mut Rng, u64) -> u64) -> Vec<Item> {
    (0..len).map(|id| Item { bits: spread(rng, id.into()), id }).collect()
}

#[test]
fn every_type_of_key_sorts_stably() {
    crate::at_each_level(|rng| {
        for (len, spread) in
            [0, 1, 47, 48, 700].into_iter().flat_map(|len| SPREADS.map(|s| (len, s)))
        {
            let items = items(rng, len, spread);
            macro_rules! integers {
                ($($ty:ty)*) => {$(
                    check(&items, |bits| bits as $ty);
                    check(&items, |bits| Reverse(bits as $ty));
                )*};
            }
            integers!(u8 i8 i16 u32 i32 u64 i64);
            check(&items, |bits| bits % 2 == 1);
            check(&items, |bits| char::from_u32(bits as u32 % 0x11_0000).unwrap_or('a'));
            check(&items, |bits| (bits as u8, (bits >> 8) as u8));
            check(&items, u128::from);
        }
    });
}

#[test]
fn long_lists_sort_stably() {
    for spread in SPREADS {
        let items = items(&mut Rng::with_seed(1), 40_000, spread);
        check(&items, |bits| bits as u32);
        check(&items, |bits| bits as i64);
    }
}

#[test]
fn float_keys_are_in_the_total_order() {
    let values =
        [-f64::NAN, f64::NEG_INFINITY, -1.5, -1e-40, -0.0, 0.0, 1e-40, f64::INFINITY, f64::NAN];
    assert!(values.map(FloatKey::sort_key).is_sorted_by(|a, b| a < b));
    let narrow = [-f32::NAN, -1.5, -1e-40, -0.0, 0.0, 2.0, f32::INFINITY, f32::NAN];
    assert!(narrow.map(FloatKey::sort_key).is_sorted_by(|a, b| a < b));
}

#[test]
fn comparisons_sort_stably_with_and_without_scratch() {
    let mut expected = items(&mut Rng::with_seed(2), 500, SPREADS[1]);
    let mut columns = SoaVec::from(&expected[..]);
    assert_eq!(
        columns.argsort_by_key(|item| item.bits),
        columns.argsort_by(|a, b| a.bits.cmp(b.bits))
    );
    let gathered = columns.gather(&columns.argsort_by(|a, b| b.bits.cmp(a.bits)));
    columns.sort_by_with(&mut Scratch::new(), |a, b| b.bits.cmp(a.bits));
    expected.sort_by_key(|item| Reverse(item.bits));
    assert!(columns == expected && gathered == expected);
}

#[test]
fn keys_that_own_memory_are_dropped_once_whichever_callback_panics() {
    for fuse in 0.. {
        let mut rows: SoaVec<_> = [3, 1, 2, 0].map(row).into();
        let sorted = attempt(Some(fuse), || {
            rows.sort_by_key(|it| {
                tick();
                row(it.value())
            })
        });
        assert_eq!(live_rows(), 4);
        let values: Vec<_> = rows.iter().map(|row| row.value()).collect();
        assert_eq!(values, if sorted.is_ok() { [0, 1, 2, 3] } else { [3, 1, 2, 0] });
        if sorted.is_ok() {
            break;
        }
    }
}
