//! The methods of `SoaVec` that the suite leaves out, beside the same calls on a `Vec`.

use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;

use rayon::prelude::*;
use soa_core::{Soa, SoaVec, bulk};

use crate::Table;

#[derive(Soa, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[soa(pod, derive(PartialEq, Eq, PartialOrd, Ord, Hash))]
struct Trade {
    venue: u16,
    price: i64,
    stamp: u64,
    volume: u32,
    legs: [i16; 3],
    open: bool,
}

#[derive(Soa, Clone)]
#[soa(derive(Clone))]
struct Customer {
    name: String,
    balance: f64,
    visits: u32,
}

/// A number that looks random.
fn scramble(n: u64) -> u64 {
    fastrand::Rng::with_seed(n).u64(..)
}

fn trade(i: usize) -> Trade {
    let bits = scramble(i as u64);
    let (venue, volume) = (bits as u16 % 40, (bits >> 32) as u32);
    Trade {
        venue,
        price: bits as i64 >> 40,
        stamp: i as u64,
        volume,
        legs: [1; 3],
        open: bits.is_multiple_of(3),
    }
}

/// Declares `$time!`, which times one expression on both lists, or one on each.
macro_rules! timer {
    ($d:tt $time:ident, $table:ident, $structs:ident) => {
        macro_rules! $time {
            ($d work:literal, |$d rows:ident| $d both:expr) => {
                $time!($d work, |$d rows| $d both, $d both)
            };
            ($d work:literal, |$d rows:ident| $d ours:expr, $d theirs:expr) => {{
                let (mut columns, mut structs) = (SoaVec::from(&$structs[..]), $structs.to_vec());
                $table.compare(
                    ($d work, $structs.len(), "`Vec`"),
                    || {
                        let $d rows = black_box(&mut columns);
                        $d ours
                    },
                    || {
                        let $d rows = black_box(&mut structs);
                        $d theirs
                    },
                )
            }};
        }
    };
}

pub fn time(table: &mut Table) {
    for len in [37, 300_007] {
        let trades: Vec<_> = (0..len).map(trade).collect();
        edit(table, &trades);
        order(table, &trades);
        read(table, &trades);
        own(table, len);
    }
}

/// Work that shortens a list first refills it, on both sides.
fn edit(table: &mut Table, trades: &[Trade]) {
    timer!($ time, table, trades);
    let (len, columns) = (trades.len(), SoaVec::from(trades));
    time!("`insert` and `remove`", |rows| {
        let row = rows.remove(len / 3);
        rows.insert(len / 2, row)
    });
    time!("`swap_remove` and `push`", |rows| {
        let row = rows.swap_remove(len / 3);
        rows.push(row)
    });
    time!("`drain` and `extend`", |rows| {
        let taken = Vec::from_iter(rows.drain(len / 4..len / 2));
        rows.extend(taken)
    });
    time!("`splice`", |rows| drop(rows.splice(..len / 2, trades[..len / 2].iter().copied())));
    time!("`split_off` and `append`", |rows| {
        let mut tail = rows.split_off(len / 2);
        rows.append(&mut tail)
    });
    time!("`fill`", |rows| rows.fill(trades[0]));
    time!("`resize`", |rows| (rows.clear(), rows.resize(len, trades[0])));
    time!("`reverse`", |rows| rows.reverse());
    time!("`rotate_left`", |rows| rows.rotate_left(len / 3));
    time!(
        "`dedup_by_key`",
        |rows| (rows.clone_from(&columns), rows.dedup_by_key(|row| *row.open)),
        (trades.clone_into(rows), rows.dedup_by_key(|row| row.open))
    );
    time!(
        "`extract_if`",
        |rows| (rows.clone_from(&columns), Vec::from_iter(rows.extract_if(.., |row| *row.open))),
        (trades.clone_into(rows), Vec::from_iter(rows.extract_if(.., |row| row.open)))
    );
    let mask: Vec<_> = trades.iter().map(|row| row.open).collect();
    time!(
        "`filter`",
        |rows| rows.filter(&mask),
        Vec::from_iter(rows.iter().zip(&mask).filter(|pair| *pair.1).map(|pair| *pair.0))
    );
}

/// Each pass first gives the rows new volumes, on both sides.
fn order(table: &mut Table, trades: &[Trade]) {
    timer!($ time, table, trades);
    let next = |volume: u32| (volume ^ volume >> 15).wrapping_mul(0x2C1B_3C6D);
    macro_rules! shuffled {
        ($work:literal, |$rows:ident| $ours:expr, $theirs:expr) => {
            time!(
                $work,
                |$rows| ($rows.for_each_mut(|row| *row.volume = next(*row.volume)), $ours),
                ($rows.iter_mut().for_each(|row| row.volume = next(row.volume)), $theirs)
            )
        };
    }
    let middle = trades.len() / 2;
    shuffled!(
        "`sort_by`",
        |rows| rows.sort_by(|a, b| a.volume.cmp(b.volume)),
        rows.sort_by_key(|row| row.volume)
    );
    shuffled!(
        "`sort_by_key` of a pair",
        |rows| rows.sort_by_key(|row| (*row.venue, *row.volume)),
        rows.sort_by_key(|row| (row.venue, row.volume))
    );
    shuffled!(
        "`sort_unstable_by_key`",
        |rows| rows.sort_unstable_by_key(|row| *row.volume),
        rows.sort_unstable_by_key(|row| row.volume)
    );
    shuffled!(
        "`par_sort_by_key`",
        |rows| rows.par_sort_by_key(|row| *row.volume),
        rows.par_sort_by_key(|row| row.volume)
    );
    shuffled!(
        "`select_nth_unstable_by_key`",
        |rows| _ = rows.select_nth_unstable_by_key(middle, |row| *row.volume),
        _ = rows.select_nth_unstable_by_key(middle, |row| row.volume)
    );
    shuffled!("`partition`", |rows| rows.partition(|row| *row.volume > 1 << 31), {
        let others = Vec::from_iter(rows.extract_if(.., |row| row.volume <= 1 << 31));
        rows.extend(others)
    });
    time!(
        "`sort_by_key` when sorted",
        |rows| rows.sort_by_key(|row| *row.stamp),
        rows.sort_by_key(|row| row.stamp)
    );
}

fn read(table: &mut Table, trades: &[Trade]) {
    timer!($ time, table, trades);
    let (len, columns, hasher) = (trades.len(), SoaVec::from(trades), RandomState::new());
    time!("`==`", |rows| *rows == columns, rows == trades);
    time!("`contains`", |rows| rows.contains(&trades[len - 1]));
    time!("`hash`", |rows| hasher.hash_one(&*rows));
    let stamps = || (0..64).map(|i| scramble(i) % len as u64);
    time!(
        "64 of `binary_search_by_key`",
        |rows| stamps().flat_map(|at| rows.binary_search_by_key(&at, |row| *row.stamp)).max(),
        stamps().flat_map(|at| rows.binary_search_by_key(&at, |row| row.stamp)).max()
    );
    time!(
        "`bulk::max`",
        |rows| bulk::max(rows.columns().price),
        rows.iter().map(|row| row.price).max()
    );
    time!(
        "`map_reduce`",
        |rows| rows.map_reduce(0, |row| row.price * i64::from(*row.venue), |a, b| a + b),
        rows.iter().map(|row| row.price * i64::from(row.venue)).sum::<i64>()
    );
    time!(
        "`chunks`",
        |rows| rows.chunks(8).map(|part| part.columns().price.iter().sum::<i64>()).max(),
        rows.chunks(8).map(|part| part.iter().map(|row| row.price).sum::<i64>()).max()
    );
    time!(
        "`par_iter`",
        |rows| rows.par_iter().map(|row| *row.price).sum::<i64>(),
        rows.par_iter().map(|row| row.price).sum::<i64>()
    );
    time!("`clone` and `into_iter`", |rows| rows
        .clone()
        .into_iter()
        .map(|row| row.price)
        .sum::<i64>());
}

fn own(table: &mut Table, len: usize) {
    let customer = |i| Customer { name: format!("no. {i}"), balance: 0.0, visits: trade(i).volume };
    let customers: Vec<_> = (0..len).map(customer).collect();
    timer!($ time, table, customers);
    time!("with a `String`: `clone`", |rows| rows.clone());
    time!("with a `String`: `extend_from_slice`", |rows| (
        rows.clear(),
        rows.extend_from_slice(&customers)
    ));
    time!("with a `String`: `clone` and `retain`", |rows| rows
        .clone()
        .retain(|row| row.visits % 2 == 0));
    time!(
        "with a `String`: `clone` and `sort_by` it",
        |rows| rows.clone().sort_by(|a, b| b.name.cmp(a.name)),
        rows.clone().sort_by(|a, b| b.name.cmp(&a.name))
    );
}
