//! Lists that are long enough for the paths which are meant for memory.

use soa_core::bulk::Scratch;
use soa_core::{Soa, SoaVec};

#[derive(Soa, Clone, Copy)]
#[soa(pod)]
struct Long {
    bits: u64,
    id: u32,
    low: u8,
    odd: [u8; 5],
}

fn long(len: u32) -> SoaVec<Long> {
    let row = |id| Long { bits: u64::from(id) << 20, id, low: id as u8, odd: [id as u8; 5] };
    (0..len).map(row).collect()
}

#[track_caller]
fn assert_rows(rows: &SoaVec<Long>, ids: &[u32]) {
    let LongColumns { bits, id, low, odd } = rows.columns();
    assert!(id == ids);
    for i in 0..ids.len() {
        assert!(bits[i] >> 20 == id[i].into() && low[i] == id[i] as u8 && odd[i] == [low[i]; 5]);
    }
}

/// The rows at both ends stay, and 7,919 is a prime that does not divide the number of the others.
fn scrambled(len: u32) -> Vec<u32> {
    let inner = (0..u64::from(len) - 7).map(|i| 5 + (i * 7919 % u64::from(len - 7)) as u32);
    (0..5).chain(inner).chain(len - 2..len).collect()
}

#[test]
fn columns_past_the_caches_move_in_two_steps() {
    let (mut rows, order) = (long(1_600_000), scrambled(1_600_000));
    let mut scratch = Scratch::new();
    rows.permute_with(&mut scratch, &order);
    assert_rows(&rows, &order);
    assert!(scratch.capacity() <= order.len() * (4 + 12) + 16);
}

#[test]
fn keys_past_the_caches_are_split_into_runs() {
    let (rows, mut order) = (long(530_000), scrambled(530_000));
    let mut picked = rows.gather(&order);
    assert_rows(&picked, &order);
    // Most keys fall into a few runs, and there they tie in their top bits.
    picked.sort_by_key(|row| if *row.low == 0 { u64::MAX } else { *row.bits >> 21 });
    order.sort_by_key(|&id| if id % 256 == 0 { u32::MAX } else { id / 2 });
    assert_rows(&picked, &order);
    picked.sort_by_key(|row| *row.id);
    assert_rows(&picked, rows.columns().id);
}

#[test]
fn large_values_past_the_caches_are_read_ahead() {
    let row = |id: u32| soa_core::Whole([id; 10]);
    let (mut rows, order) = (SoaVec::from_iter((0..60_000).map(row)), scrambled(60_000));
    rows.permute(&order);
    assert!(rows == Vec::from_iter(order.iter().copied().map(row)));
}

#[test]
fn masks_go_on_from_span_to_span() {
    let (mut rows, picks) = (long(540_000), |id: u32| id < 1000 || id % 7 < 3 && id < 400_000);
    let mask = Vec::from_iter((0..540_000).map(picks));
    let (kept, others): (Vec<_>, Vec<_>) = (0..540_000).partition(|&id| picks(id));
    assert_rows(&rows.filter(&mask), &kept);
    let mut parted = rows.clone();
    assert_eq!(parted.partition(|row| picks(*row.id)), kept.len());
    assert_rows(&parted, &[&kept[..], &others].concat());
    parted.clone_from(&rows);
    parted.dedup_by_key(|row| *row.id / 3);
    assert_rows(&parted, &Vec::from_iter((0..540_000).step_by(3)));
    rows.retain_mask(&mask);
    assert_rows(&rows, &kept);
}
