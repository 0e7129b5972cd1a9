//! Inputs that break other structure-of-arrays libraries.

use std::cell::{Cell, RefCell};
use std::sync::Mutex;

use fastrand::Rng;
use soa_core::{AsRow, Error, Soa, SoaArray, SoaVec, View, Whole, soa_vec};

use crate::ledger::{Aligned, Row, attempt, live_rows, panic_of, row};
use crate::{Plain, plain, twins};

fn values(rows: &SoaVec<Row>) -> Vec<u32> {
    rows.iter().map(|row| row.value()).collect()
}

#[test]
fn the_rest_of_an_iterator_stays_right_as_it_moves_on() {
    let (model, ours) = twins(4);
    let mut rows = ours.iter();
    rows.next();
    let rest = rows.as_slice();
    assert_eq!(rows.count(), 3);
    assert_eq!(rest, model[1..]);
}

#[test]
fn forgetting_an_iterator_only_leaks() {
    let forgetters: [fn(&mut SoaVec<Row>); 3] = [
        |rows| {
            let mut drain = rows.drain(2..5);
            drain.next();
            std::mem::forget(drain);
        },
        |rows| std::mem::forget(rows.splice(2..5, [])),
        |rows| {
            let mut taken = rows.extract_if(2.., |_| true);
            taken.next();
            std::mem::forget(taken);
        },
    ];
    for forget in forgetters {
        let (mut rows, others) = ((0..6).map(row).collect::<SoaVec<_>>(), live_rows() - 6);
        forget(&mut rows);
        rows.push(row(9));
        assert_eq!(values(&rows), [0, 1, 9]);
        drop(rows);
        assert!((others + 3..=others + 4).contains(&live_rows()));
    }
}

struct Hinted<I>(I, (usize, Option<usize>));

impl<I: Iterator> Iterator for Hinted<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.1
    }
}

#[test]
fn a_false_size_hint_changes_neither_the_rows_nor_the_memory() {
    for hint in [(0, Some(0)), (1, Some(1)), (500, Some(500)), (1 << 30, None), (usize::MAX, None)]
    {
        for len in [0, 1, 3, 100] {
            let (model, mut spliced) = (twins(len).0, SoaVec::new());
            let rows: SoaVec<_> = Hinted(model.iter().copied(), hint).collect();
            assert_eq!(rows, model);
            assert!(rows.capacity() <= 2 * len.max(33));
            spliced.splice(.., Hinted(model.iter().copied(), hint));
            assert_eq!(spliced, model);
            assert!(spliced.capacity() * size_of::<Plain>() < 2 << 20);
        }
    }
}

#[test]
fn appending_stops_at_the_first_none() {
    for (capacity, len) in (0..5).flat_map(|capacity| (0..5).map(move |len| (capacity, len))) {
        let gapped = || {
            let mut calls = 0..;
            std::iter::from_fn(move || calls.next().filter(|&i| i != len && i < 99).map(plain))
        };
        let mut rows = SoaVec::with_capacity(capacity);
        rows.extend(gapped());
        assert_eq!(rows, twins(len).0);

        let mut rows = twins(capacity).1;
        rows.splice(.., gapped());
        assert_eq!(rows, twins(len).0);
    }
}

#[test]
fn the_macro_makes_as_many_rows_as_it_is_told() {
    for count in 0..4 {
        assert_eq!(values(&soa_vec![row(7); count]), vec![7; count]);
        assert_eq!(live_rows(), 0);
    }
    assert_eq!(soa_vec![plain(0), plain(1),], twins(2).0);
    assert_eq!(twins(0).1, soa_vec![] as SoaVec<Plain>);
}

#[test]
fn an_index_at_the_length_names_both() {
    let mut rows = twins(7).1;
    let messages = [
        panic_of(|| rows.at(7).to_row()),
        panic_of(|| rows.at_mut(7).to_row()),
        panic_of(|| rows.view().at(7).to_row()),
        panic_of(|| rows.view_mut().into_at(7).to_row()),
        panic_of(|| rows.set(7, plain(0))),
        panic_of(|| rows.swap(7, 7)),
        panic_of(|| rows.remove(7)),
        panic_of(|| rows.swap_remove(7)),
        panic_of(|| rows.select_nth_unstable(7).0.len()),
        panic_of(|| rows.copy_within(..1, 7)),
    ];
    for message in messages {
        assert_eq!(message.matches('7').count(), 2, "{message}");
    }
    for message in [panic_of(|| rows.rotate_left(8)), panic_of(|| rows.split_at(8).0.len())] {
        assert!(message.contains('7') && message.contains('8'), "{message}");
    }
    assert_eq!(rows, twins(7).0);
}

#[test]
fn a_capacity_that_overflows_is_refused_and_loses_nothing() {
    for (len, additional) in [(0, usize::MAX), (3, usize::MAX), (3, usize::MAX / 64)] {
        let (model, mut rows) = twins(len);
        assert!(panic_of(|| rows.reserve(additional)).starts_with("capacity overflow"));
        assert!(panic_of(|| rows.reserve_exact(additional)).starts_with("capacity overflow"));
        assert!(matches!(rows.try_reserve(additional), Err(Error::CapacityOverflow { .. })));
        assert_eq!(rows, model);
    }
    assert!(panic_of(|| twins(2).1.repeat(usize::MAX)).starts_with("capacity overflow"));
}

#[test]
fn a_comparison_that_is_no_order_leaves_a_permutation() {
    let mut rng = Rng::with_seed(3);
    for len in [2, 19, 90] {
        for sort in 0..3 {
            let mut rows: SoaVec<_> = (0..len).map(row).collect();
            let mut random = || rng.u8(..3).cmp(&1);
            let _ = attempt(None, || match sort {
                0 => rows.sort_by(|_, _| random()),
                1 => rows.sort_unstable_by(|_, _| random()),
                _ => drop(rows.select_nth_unstable_by(1, |_, _| random())),
            });
            rows.sort_by_key(|row| row.value());
            assert_eq!(values(&rows), Vec::from_iter(0..len));
        }
    }
    assert_eq!(live_rows(), 0);
}

#[test]
fn a_range_that_changes_its_answer_is_read_once() {
    struct Fickle(Cell<bool>);

    impl std::ops::RangeBounds<usize> for Fickle {
        fn start_bound(&self) -> std::ops::Bound<&usize> {
            std::ops::Bound::Included(if self.0.replace(true) { &1000 } else { &1 })
        }

        fn end_bound(&self) -> std::ops::Bound<&usize> {
            std::ops::Bound::Unbounded
        }
    }

    let (model, mut rows) = twins(3);
    assert_eq!(Vec::from_iter(rows.drain(Fickle(Cell::new(false)))), model[1..]);
}

#[test]
fn slices_of_unequal_length_name_the_column() {
    #[derive(Soa)]
    struct Pair {
        a: u8,
        #[soa(flatten)]
        b: [u8; 2],
    }
    let error =
        View::<Pair>::from_columns(PairColumns { a: &[1], b: [&[1], &[]] }).map(drop).unwrap_err();
    assert_eq!(error.to_string(), "column `b[1]` has 0 rows, but column `a` has 1");
}

#[test]
fn over_aligned_and_zero_sized_columns_are_aligned_at_any_length() {
    #[derive(Soa, Clone, Copy)]
    struct Odd {
        byte: u8,
        empty: [Aligned; 0],
        wide: Aligned,
    }
    let check = |rows: View<'_, Odd>| {
        let columns = rows.columns();
        assert!(columns.empty.as_ptr().is_aligned() && columns.wide.as_ptr().is_aligned());
        assert!(rows.iter().all(|row| (*row.byte, row.wide.0) == (1, 2)));
    };
    let (odd, mut rows) = (Odd { byte: 1, empty: [], wide: Aligned(2) }, SoaVec::new());
    for len in [0, 1, 40, 3, 0] {
        check(rows.view());
        rows.resize(len, odd);
        rows.shrink_to_fit();
        check(rows.slice(len / 2..));
    }
    check(View::default());
    check(SoaArray::new([odd; 0]).view());
    check(SoaArray::new([odd; 3]).view());
}

#[test]
fn rows_of_no_size_are_counted_and_dropped() {
    thread_local!(static DROPS: Cell<usize> = const { Cell::new(0) });
    struct Counted;
    impl Drop for Counted {
        fn drop(&mut self) {
            DROPS.set(DROPS.get() + 1);
        }
    }
    #[derive(Soa)]
    struct Ghost(Counted);

    let mut rows: SoaVec<_> = (0..10).map(|_| Ghost(Counted)).collect();
    assert_eq!(rows.capacity(), usize::MAX);
    let mut turn = 0..;
    rows.retain(|_| turn.next().unwrap() % 2 == 0);
    rows.sort_by_key(|_| 0);
    rows.splice(1..3, [Ghost(Counted)]);
    rows.shrink_to_fit();
    assert_eq!((rows.len(), DROPS.get(), rows.capacity()), (4, 7, usize::MAX));
    drop(rows);
    assert_eq!(DROPS.get(), 11);
}

#[test]
fn changes_through_interior_mutability_reach_the_stored_row() {
    #[derive(Soa)]
    struct Shared {
        seen: Cell<u32>,
        log: RefCell<Vec<u32>>,
        #[soa(flatten)]
        locks: [Whole<Mutex<u32>>; 2],
    }
    let touch = |row: SharedRef<'_>| {
        row.seen.set(row.seen.get() + 1);
        row.log.borrow_mut().push(0);
        *row.locks[1].lock().unwrap() += 1;
    };
    let new = |_| Shared { seen: Cell::new(0), log: RefCell::default(), locks: Default::default() };
    let mut rows: SoaVec<_> = (0..5).map(new).collect();
    rows.iter().for_each(touch);
    rows.retain(|row| (touch(row), true).1);
    rows.sort_by_key(touch);
    let array: SoaArray<Shared, 5> = rows.try_into().ok().unwrap();
    array.iter().for_each(touch);
    for row in array {
        touch(row.as_row());
        assert_eq!(
            (row.seen.get(), row.log.borrow().len(), *row.locks[1].lock().unwrap()),
            (5, 5, 5)
        );
    }
}

#[test]
fn rows_that_borrow_need_not_be_static() {
    #[derive(Soa, Clone, Debug, PartialEq)]
    #[soa(derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord))]
    struct Word<'a> {
        text: &'a str,
    }
    let line = String::from("c a b a");
    let mut words: SoaVec<_> = line.split(' ').map(|text| Word { text }).collect();
    words.sort_by_key(|word| *word.text);
    words.dedup();
    words.retain(|word| !word.text.is_empty());
    assert_eq!(words.split(|word| *word.text == "b").count(), 2);
    assert_eq!(words.extract_if(.., |word| *word.text == "c").next(), Some(Word { text: "c" }));
    assert_eq!(words.clone(), [Word { text: &line[2..3] }, words.at(1).to_row()]);
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn a_row_can_have_1024_columns() {
    #[derive(Soa, Clone, Debug, PartialEq)]
    #[soa(derive(Clone, Debug, PartialEq))]
    struct Widest {
        name: String,
        #[soa(flatten)]
        cells: [[u16; 33]; 31],
    }
    let new = |i: u16| Widest {
        name: i.to_string(),
        cells: std::array::from_fn(|c| std::array::from_fn(|r| i ^ (c * 33 + r) as u16)),
    };
    let mut rows: SoaVec<_> = (0..40).rev().map(new).collect();
    rows.sort_by_key(|row| *row.cells[0][0]);
    rows.retain(|row| row.name.len() == 1);
    assert_eq!(rows, Vec::from_iter((0..10).map(new)));
    assert_eq!(Widest::SHAPE.column_count(), 1024);
}
