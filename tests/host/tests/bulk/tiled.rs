//! `Tiled` beside a `Vec`.

use std::rc::Rc;

use fastrand::Rng;
use soa_core::{RowIndex, Soa, SoaVec, Tiled, zip};
use static_assertions::{assert_impl_all, assert_not_impl_any};

use crate::ledger::{self, attempt, live_rows, panic_of, row, tick};
use crate::rows::{Boxed, Empty, Mixed, Padded, Row, Sixteen, random_rows};

#[derive(Soa)]
struct Local(Rc<u8>);

assert_impl_all!(Tiled<Mixed, 8>: Send, Sync);
assert_impl_all!(soa_core::tiled::IterMut<'static, Mixed, 8>: Send, Sync);
assert_not_impl_any!(Tiled<Local, 8>: Send, Sync);
assert_not_impl_any!(soa_core::tiled::IterMut<'static, Local, 8>: Send, Sync);
assert_not_impl_any!(soa_core::tiled::IntoIter<Local, 8>: Send, Sync);

fn follows_a_vec<T: Row, const N: usize>(rng: &mut Rng) {
    let (mut model, mut tiled) = (Vec::<T>::new(), Tiled::<T, N>::new());
    for _ in 0..120 {
        let (len, count) = (model.len(), rng.usize(..150));
        let new = random_rows::<T>(rng, count);
        let indices: Vec<usize> = (0..count.min(len * 2)).map(|_| rng.usize(..len)).collect();
        let mut keys = rng.fork();
        match (rng.u8(..13), &indices[..]) {
            (0, _) => (model.extend_from_slice(&new), tiled.extend_from_slice(&new)).0,
            (1, _) => {
                (model.extend_from_slice(&new), tiled.extend_from_slice(&SoaVec::from(new))).0
            }
            (2, _) => (model.extend_from_slice(&new), tiled.extend(new)).0,
            (3, _) => assert_eq!(tiled.pop(), model.pop()),
            (4, _) => (model.truncate(count), tiled.truncate(count), tiled.shrink_to_fit()).0,
            (5, [i, ..]) => assert_eq!(tiled.swap_remove(*i), model.swap_remove(*i)),
            (6, [a, b, ..]) => (model.swap(*a, *b), tiled.swap(*a, *b)).0,
            (7, _) => {
                let mut same = keys.clone();
                model.retain(|_| keys.u8(..4) > 0);
                tiled.retain(|_| same.u8(..4) > 0);
            }
            (8, _) => {
                let mut same = keys.clone();
                model.sort_by_cached_key(|_| keys.u8(..));
                tiled.sort_by_key(|_| same.u8(..));
            }
            (9, _) => {
                model = indices.iter().map(|&i| model[i].clone()).collect();
                tiled = tiled.gather(&indices);
            }
            (10, _) => {
                indices.iter().zip(&new).for_each(|(&i, row)| model[i] = row.clone());
                tiled.scatter(&indices, &SoaVec::from(&new[..indices.len()]));
            }
            (11, _) => tiled = Vec::from(tiled.clone()).into(),
            _ => tiled = SoaVec::from(tiled).into(),
        }
        assert_eq!(tiled, model);
        assert!(tiled.to_vec() == model && tiled.to_soa_vec() == model);
        assert!(tiled.tiles().zip(model.chunks(N)).all(|(tile, rows)| tile == rows));
        assert!(tiled.get(model.len()).is_none());
    }
    assert!(tiled.into_iter().rev().eq(model.into_iter().rev()));
}

#[test]
fn random_operations_follow_a_vec() {
    crate::at_each_level(|rng| {
        follows_a_vec::<Mixed, 64>(rng);
        follows_a_vec::<Padded, 19>(rng);
        follows_a_vec::<Sixteen, 1>(rng);
        follows_a_vec::<Boxed, 8>(rng);
        follows_a_vec::<Empty, 4>(rng);
    });
}

#[test]
fn loops_visit_each_row_once_and_join_tiles_of_other_sizes() {
    crate::at_each_level_and_length(|rng, len| {
        let mut model = random_rows::<Sixteen>(rng, len);
        let (mut sixes, mut fours) =
            (Tiled::<_, 6>::from(&model[..]), Tiled::<_, 4>::from(&model[..]));
        sixes.for_each_mut(|row| *row.a ^= 1);
        sixes.par_for_each_mut(|row| *row.a ^= 2);
        sixes.iter_mut().for_each(|row| *row.a ^= 4);
        sixes.tiles_mut().for_each(|mut tile| tile.for_each_mut(|row| *row.a ^= 8));
        zip((RowIndex, &sixes, &mut fours))
            .par_for_each(|(i, from, to)| *to.a = from.a ^ (i as u64) << 4);
        model.iter_mut().zip(0..).for_each(|(row, i)| row.a ^= 15 | i << 4);
        assert_eq!(fours, model);
    });
}

#[test]
fn a_loop_of_a_million_rows_is_split_between_tiles() {
    crate::at_each_level(|_| {
        let mut tiled = Tiled::<u8, 100>::from(vec![1; (1 << 20) + 5]);
        zip(&mut tiled).for_each(|value| *value += 1);
        assert!(tiled.tiles().all(|tile| tile.columns().iter().all(|&value| value == 2)));
    });
}

#[test]
fn a_panic_in_any_callback_tears_no_row_and_drops_none_twice() {
    type Rows = Tiled<ledger::Row, 3>;
    let operations: [fn(&mut Rows); 7] = [
        |rows| rows.truncate(1),
        |rows| drop(rows.clone()),
        |rows| rows.retain(|row| (tick(), row.value() % 2 == 0).1),
        |rows| rows.sort_by(|a, b| b.first.cmp(a.first)),
        |rows| drop(rows.gather(&[4u32, 4, 0])),
        |rows| rows.scatter(&[4u32, 0], &[row(8), row(9)]),
        |rows| drop(std::mem::take(rows).into_iter().nth(2)),
    ];
    for operation in operations {
        for fuse in 0.. {
            let mut rows: Rows = (0..7).map(row).collect();
            let outcome = attempt(Some(fuse), || operation(&mut rows));
            assert!(rows.iter().all(|row| row.value() < 10));
            assert_eq!(rows.len(), live_rows());
            if outcome.is_ok() {
                break;
            }
        }
    }
}

#[test]
fn bad_indices_and_sizes_panic() {
    let mut rows = Tiled::<u32, 8>::from([1, 2, 3]);
    assert_eq!(panic_of(|| *rows.at(3)), "index out of bounds: the len is 3 but the index is 3");
    assert!(panic_of(|| rows.swap(0, 5)).contains("the index is 5"));
    assert!(panic_of(|| rows.gather(&[3u32])).contains("the index is 3"));
    assert!(panic_of(|| rows.reserve(usize::MAX)).contains("capacity overflow"));
    assert_eq!(rows, [1, 2, 3]);
}
