//! Random sequences of operations on a `SoaVec` and on a `Vec`, with a panic at every callback.
//!
//! `SOA_MODEL_SEEDS` sets the number of sequences.

use fastrand::Rng;
use soa_core::{AsRow, AsRowMut, RowSource, SoaVec};

use crate::ledger::{BLOWN, Row, attempt, live_rows, row, tick};

/// The arguments of one operation. The indices are sometimes out of bounds.
#[derive(Clone, Copy, Debug)]
struct Arguments {
    i: usize,
    j: usize,
    count: usize,
    value: u32,
    key: u8,
}

/// What must agree with `Vec` after a callback has panicked.
#[derive(Clone, Copy, PartialEq)]
enum AfterPanic {
    /// The callbacks run in the same order, so the rows are the same.
    SameRows,
    /// The rows are those that were there before, in some order.
    Permutation,
    /// Only that each row is whole, and that none is lost or dropped twice.
    Whole,
}

struct Operation {
    name: &'static str,
    after_panic: AfterPanic,
    on_model: fn(&mut Vec<Row>, Arguments) -> String,
    on_ours: fn(&mut SoaVec<Row>, Arguments) -> String,
}

fn key_of(row: &impl AsRow<Row = Row>) -> u8 {
    tick();
    *row.as_row().key
}

/// Leaves a mark on the row, and gives its key.
fn marked(row: &mut impl AsRowMut<Row = Row>) -> u8 {
    let key = key_of(row);
    *row.as_row_mut().marks += 1;
    key
}

/// New rows, from an iterator whose size hint is right only sometimes.
fn fresh(a: Arguments) -> impl Iterator<Item = Row> {
    let rows = (a.value..).take(a.count).inspect(|_| tick()).map(row);
    let (exact, unknown) =
        if a.key.is_multiple_of(2) { (Some(rows), None) } else { (None, Some(rows)) };
    exact.into_iter().flatten().chain(unknown.into_iter().flatten().filter(|_| true))
}

/// Declares each operation once, as code that compiles for both lists. It prints what it returns.
macro_rules! operations {
    (|$v:ident, $a:ident| $($after:ident { $($body:expr;)* })*) => {
        [$($(Operation {
            name: stringify!($body),
            after_panic: AfterPanic::$after,
            on_model: |$v, $a| {
                type List = Vec<Row>;
                format!("{:?}", $body)
            },
            on_ours: |$v, $a| {
                type List = SoaVec<Row>;
                format!("{:?}", $body)
            },
        },)*)*]
    };
}

// One closure takes `&Row` for the model and a proxy for ours, so borrows are spelled to suit both.
#[allow(unused_variables, unused_mut, dead_code, clippy::all)]
fn operations() -> Vec<Operation> {
    Vec::from(operations! { |v, a|
        SameRows {
            v.push(row(a.value));
            v.push_mut(row(a.value)).as_row_mut().key;
            v.pop();
            v.pop_if(|mut r| marked(&mut r.as_row_mut()) < a.key);
            v.insert(a.i, row(a.value));
            v.insert_mut(a.i, row(a.value));
            v.remove(a.i);
            v.swap_remove(a.i);
            v.truncate(a.i);
            if a.key == 0 { v.clear() };
            v.append(&mut fresh(a).collect::<List>());
            v.split_off(a.i);
            v.reserve(a.count * 9);
            v.reserve_exact(a.count);
            v.try_reserve(a.count).is_ok();
            v.shrink_to_fit();
            v.shrink_to(a.j);
            v.extend(fresh(a));
            v.extend_from_slice(&fresh(a).collect::<Vec<_>>());
            v.extend_from_slice(&fresh(a).collect::<List>());
            v.extend_from_within(a.i..a.j);
            v.resize(a.j + 1, row(a.value));
            v.resize_with(a.j + 2, || { tick(); row(a.value) });
            v.retain(|r| key_of(&r.as_row()) != a.key);
            v.retain_mut(|mut r| marked(&mut r.as_row_mut()) >= a.key / 2);
            v.dedup();
            v.dedup_by_key(|r| key_of(&r.as_row()) / 2);
            v.dedup_by(|mut r, kept| marked(&mut r.as_row_mut()) == key_of(&kept.as_row()) + 1);
            v.drain(a.i..a.j).collect::<Vec<_>>();
            v.drain(a.i..a.j).rev().take(a.count).collect::<Vec<_>>();
            v.drain(a.i..).nth(a.count);
            v.drain(..a.j).nth_back(a.count);
            v.drain(a.i..=a.j).count();
            v.drain(a.i..a.j).as_slice();
            v.extract_if(a.i..a.j, |mut r| marked(&mut r.as_row_mut()) <= a.key).collect::<Vec<_>>();
            v.extract_if(.., |r| key_of(&r.as_row()) == a.key).next();
            v.swap(a.i, a.j);
            v.reverse();
            v.rotate_left(a.i);
            v.rotate_right(a.i);
            v.split_at_mut(a.i).1.reverse();
            v.clone();
            v.to_vec();
            v.contains(&row(a.value));
            v.is_sorted();
            v.clone().into_iter().nth(a.i);
            v.clone().into_iter().nth_back(a.i);
            v.clone().into_iter().last();
            v.clone().into_iter().count();
            v.clone().into_iter().rev().skip(a.i).fold(0, |sum, r| sum + u32::from(key_of(&r)));
            v.clone().into_iter().for_each(|_| tick());
            { let mut rest = v.clone().into_iter(); rest.next(); format!("{:?}", rest.clone()) };
        }
        Permutation {
            v.sort();
            v.sort_by(|x, y| key_of(&y.as_row()).cmp(&key_of(&x.as_row())));
            v.sort_by_key(|r| key_of(&r.as_row()));
            v.sort_by_cached_key(|r| r.as_row().first.clone());
            v.sort_unstable();
            v.sort_unstable_by(|x, y| y.cmp(&x));
            v.sort_unstable_by_key(|r| r.to_row());
            { let nth = format!("{:?}", v.select_nth_unstable(a.i).1); v.sort(); nth };
        }
        Whole {
            v.splice(a.i..a.j, fresh(a)).collect::<Vec<_>>();
            v.splice(a.i..a.j, fresh(a)).next_back();
            drop(v.splice(a.i.., fresh(a)));
            v.split_at_mut(a.i).0.fill(row(a.value));
            v.split_at_mut(a.i).1.fill_with(|| { tick(); row(a.value) });
            v.clone_from(&fresh(a).collect());
            v.split_at_mut(a.count).0.clone_from_slice(&fresh(a).collect::<List>());
            v.split_at_mut(a.count).0.swap_with_slice(&mut fresh(a).collect::<List>());
            *v = std::mem::take(v).into_iter().filter(|r| key_of(r) != a.key).collect();
            *v = List::from(Vec::from(std::mem::take(v)));
        }
    })
}

fn contents(rows: &impl RowSource<Row = Row>) -> Vec<(u32, u16)> {
    (0..rows.row_count()).map(|i| rows.row_at(i)).map(|row| (row.value(), *row.marks)).collect()
}

fn sorted(mut rows: Vec<(u32, u16)>) -> Vec<(u32, u16)> {
    rows.sort();
    rows
}

/// Runs the operation on copies of the rows, with a panic at each of its callbacks in turn.
fn panic_at_each_callback(
    operation: &Operation,
    rows: &[Row],
    arguments: Arguments,
    stride: usize,
) -> usize {
    let before = contents(&rows);
    for fuse in (0..).step_by(stride) {
        let context =
            || format!("{} {arguments:?}, callback {fuse}, on {before:?}", operation.name);
        let others = live_rows();
        let mut ours = SoaVec::from(rows);
        let outcome = attempt(Some(fuse), || (operation.on_ours)(&mut ours, arguments));
        let after = contents(&ours);
        assert_eq!(live_rows(), others + after.len(), "rows leaked: {}", context());
        if outcome.err().as_deref() != Some(BLOWN) {
            return fuse;
        }
        match operation.after_panic {
            AfterPanic::SameRows => {
                let mut model = rows.to_vec();
                let _ = attempt(Some(fuse), || (operation.on_model)(&mut model, arguments));
                assert_eq!(after, contents(&model), "{}", context());
            }
            AfterPanic::Permutation => {
                assert_eq!(sorted(after), sorted(before.clone()), "{}", context())
            }
            AfterPanic::Whole => {}
        }
    }
    unreachable!("an operation has an end")
}

/// Runs one sequence on lists of about `size` rows, and returns the number of panics injected.
fn run_sequence(seed: u64, size: usize, stride: usize) -> usize {
    let (mut rng, mut operations) = (Rng::with_seed(seed), operations());
    let (mut model, mut ours) = (Vec::new(), SoaVec::new());
    let mut panics = 0;
    rng.shuffle(&mut operations);
    for operation in &operations {
        if model.len() < size / 2 && rng.u8(..4) > 0 {
            for value in std::iter::repeat_with(|| rng.u32(..20)).take(size / 2) {
                model.push(row(value));
                ours.push(row(value));
            }
        }
        let (mut i, mut j) = (rng.usize(..model.len() + 2), rng.usize(..model.len() + 2));
        if i > j && rng.u8(..8) > 0 {
            (i, j) = (j, i);
        }
        let arguments =
            Arguments { i, j, count: rng.usize(..6), value: rng.u32(..20), key: rng.u8(..5) };
        panics += panic_at_each_callback(operation, &model, arguments, stride);

        let context =
            format!("seed {seed}: {} {arguments:?} on {} rows", operation.name, model.len());
        let expected = attempt(None, || (operation.on_model)(&mut model, arguments));
        let found = attempt(None, || (operation.on_ours)(&mut ours, arguments));
        assert_eq!(found.ok(), expected.ok(), "{context}");
        assert_eq!(contents(&ours), contents(&model), "{context}");
        assert!(ours.capacity() >= ours.len());
    }
    panics
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SOA_MODEL_SEEDS").map_or(usual, |seeds| seeds.parse().expect("a number"))
}

#[test]
fn short_lists_behave_as_vec_does_with_a_panic_at_every_callback() {
    let panics: usize = seeds(12).map(|seed| run_sequence(seed, 8, 1)).sum();
    assert!(panics > 100);
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn lists_that_move_by_column_behave_as_vec_does() {
    let panics: usize = seeds(1).step_by(16).map(|seed| run_sequence(1000 + seed, 700, 2311)).sum();
    assert!(panics > 0);
}

#[test]
fn retain_and_dedup_survive_a_panic_in_any_word_of_the_mask() {
    let rows: Vec<_> = (0..600).map(|i| row(i * i / 7)).collect();
    let arguments = Arguments { i: 0, j: 600, count: 0, value: 0, key: 2 };
    let sifts = |operation: &Operation| {
        ["v.retain", "v.dedup"].iter().any(|name| operation.name.starts_with(name))
    };
    for operation in operations().into_iter().filter(sifts) {
        assert!(panic_at_each_callback(&operation, &rows, arguments, 127) > 100);
    }
}
