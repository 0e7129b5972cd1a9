//! Each slice method gives what the standard slice gives, for every small length and argument.

use std::fmt::Debug;
use std::ops::Bound;

use fastrand::Rng;
use soa_core::{AsRow, AsRowMut, SoaVec, View, ViewMut};

use crate::ledger::{attempt, panic_of};
use crate::{Plain, plain, twins};

/// Checks that each expression prints the same and leaves the same rows, or panics, in both layouts.
macro_rules! agree {
    (|$v:ident, $i:ident, $j:ident| $($body:expr;)*) => {$(
        #[allow(unused_variables, unused_mut, clippy::all)] // The code is spelled to suit both.
        for_each_case(
            stringify!($body),
            |$v, $i, $j| format!("{:?}", $body),
            |$v, $i, $j| format!("{:?}", $body),
        );
    )*};
}

fn for_each_case(
    name: &str,
    on_model: fn(&mut Vec<Plain>, usize, usize) -> String,
    on_ours: fn(&mut SoaVec<Plain>, usize, usize) -> String,
) {
    for len in [0, 1, 2, 3, 7] {
        let indices = || (0..len + 2).chain([usize::MAX]);
        for (i, j) in indices().flat_map(|i| indices().map(move |j| (i, j))) {
            let (mut model, mut ours) = twins(len);
            let expected = attempt(None, || on_model(&mut model, i, j));
            let found = attempt(None, || on_ours(&mut ours, i, j));
            assert_eq!(found.ok(), expected.ok(), "{name} with length {len}, i = {i}, j = {j}");
            assert_eq!(ours, model, "{name} with length {len}, i = {i}, j = {j}");
        }
    }
}

/// A test of a row that picks a different set for each `pattern`.
fn picks(row: &impl AsRow<Row = Plain>, pattern: usize) -> bool {
    (pattern.wrapping_mul(37) >> row.as_row().id) & 1 == 1
}

/// The items, from the ends that the bits of `pattern` choose.
fn from_both_ends<I: DoubleEndedIterator>(mut items: I, pattern: usize) -> Vec<I::Item> {
    let all = (0..)
        .map_while(|k| if (pattern >> (k % 3)) & 1 == 0 { items.next() } else { items.next_back() })
        .collect();
    assert!(items.next().is_none() && items.next_back().is_none());
    all
}

/// What an exact-size iterator gives when it jumps by `n` from each end.
fn jumps<I: DoubleEndedIterator<Item: Debug> + ExactSizeIterator>(
    mut items: I,
    n: usize,
) -> String {
    let back = (items.len(), items.nth_back(n / 2), items.len());
    format!("{back:?} {:?}", (items.nth(n), items.len(), items.last()))
}

#[test]
fn single_rows_and_ranges() {
    agree! { |v, i, j|
        (v.first(), v.last(), v.split_first(), v.split_last());
        v.first_mut();
        v.last_mut();
        v.split_first_mut();
        v.split_last_mut();
        (v.get(i), v.get(i..j), v.get(i..=j), v.get(i..), v.get(..j), v.get(..=j));
        v.get_mut(i..j);
        v.get((Bound::Excluded(i), Bound::Included(j)));
        (v.first_chunk::<2>(), v.last_chunk::<2>(), v.as_array::<3>(), v.first_chunk::<0>());
        (v.split_first_chunk::<2>(), v.split_last_chunk::<2>());
        v.first_chunk_mut::<3>();
        v.last_chunk_mut::<3>();
        v.split_first_chunk_mut::<1>();
        v.split_last_chunk_mut::<1>();
        v.as_mut_array::<2>();
        v.split_at(i);
        v.split_at_checked(i);
        v.split_at_mut_checked(i);
        v.get_disjoint_mut([i, j]).map(|[mut a, mut b]| a.as_row_mut().swap_row(&mut b.as_row_mut()));
        v.get_disjoint_mut([0..i, j..3]);
        v.get_disjoint_mut([0..=i, j..=2]);
        // SAFETY: each index is checked first.
        (i < v.len()).then(|| unsafe { (v.get_unchecked(i), v.get_unchecked(i..), v.split_at_unchecked(i)) });
        // SAFETY: as above.
        (i < v.len()).then(|| unsafe { format!("{:?}", v.get_unchecked_mut(i)) + &format!("{:?}", v.split_at_mut_unchecked(i)) });
    }
}

#[test]
fn chunks_and_windows() {
    agree! { |v, i, j|
        jumps(v.iter(), j);
        jumps(v.iter_mut(), j);
        (jumps(v.iter().cloned(), j), jumps(v.iter().copied(), j));
        jumps(v.clone().into_iter(), j);
        from_both_ends(v.chunks(i), j);
        from_both_ends(v.rchunks_mut(i), j);
        from_both_ends(v.chunks_exact_mut(i), j);
        from_both_ends(v.rchunks_exact(i), j);
        from_both_ends(v.windows(i), j);
        from_both_ends(v.array_windows::<2>(), j);
        jumps(v.chunks_mut(i), j);
        jumps(v.rchunks(i), j);
        jumps(v.chunks_exact(i), j);
        jumps(v.rchunks_exact_mut(i), j);
        jumps(v.windows(i), j);
        (v.chunks_exact(i).remainder(), v.rchunks_exact(i).remainder(), v.chunks(i).count());
        v.rchunks_exact_mut(i).into_remainder();
        v.chunks_mut(i).for_each(|mut chunk| chunk.reverse());
        { let mut rest = v.iter(); rest.nth(i); rest };
        { let mut rest = v.iter_mut(); rest.nth_back(i); rest.into_slice() };
    }
}

#[test]
fn splits() {
    agree! { |v, i, j|
        from_both_ends(v.split(|r| picks(&r.as_row(), i)), j);
        from_both_ends(v.split_mut(|r| picks(&r.as_row(), i)), j);
        from_both_ends(v.rsplit(|r| picks(&r.as_row(), i)), j);
        from_both_ends(v.rsplit_mut(|r| picks(&r.as_row(), i)), j);
        from_both_ends(v.split_inclusive(|r| picks(&r.as_row(), i)), j);
        from_both_ends(v.split_inclusive_mut(|r| picks(&r.as_row(), i)), j);
        from_both_ends(v.chunk_by(|a, b| picks(&a.as_row(), i) <= picks(&b.as_row(), i)), j);
        from_both_ends(v.chunk_by_mut(|a, b| picks(&a.as_row(), i) == picks(&b.as_row(), i)), j);
        v.splitn(j, |r| picks(&r.as_row(), i)).collect::<Vec<_>>();
        v.splitn_mut(j, |r| picks(&r.as_row(), i)).collect::<Vec<_>>();
        v.rsplitn(j, |r| picks(&r.as_row(), i)).collect::<Vec<_>>();
        v.rsplitn_mut(j, |r| picks(&r.as_row(), i)).collect::<Vec<_>>();
        (v.split(|_| true).size_hint(), v.splitn(j, |_| true).size_hint(), v.chunk_by(|_, _| true).size_hint());
        { let mut rest = v.get(..).unwrap(); (rest.split_off(i..), rest.split_off(..j), rest) };
        { let mut rest = v.get(..).unwrap(); (rest.split_off(..=i), rest.split_off_first(), rest.split_off_last(), rest) };
        { let mut rest = v.get_mut(..).unwrap(); (rest.split_off_first_mut(), rest.split_off_mut(i..), rest.split_off_last_mut(), rest) };
    }
}

#[test]
fn searches() {
    agree! { |v, i, j|
        v.contains(&plain(i));
        (v.starts_with(&v.split_at(i).1.to_vec()), v.ends_with(&v.split_at(i).1));
        (v.strip_prefix(&[plain(i), plain(j)]), v.strip_suffix(&[plain(i)]));
        (v.is_sorted(), v.is_sorted_by(|a, b| a.id <= b.id), v.is_sorted_by_key(|r| picks(&r.as_row(), i)));
        { v.sort(); v.binary_search(&plain(i)) };
        v.binary_search_by(|r| (*r.as_row().id as usize / 3).cmp(&i));
        v.binary_search_by_key(&i, |r| *r.as_row().id as usize * 2);
        v.partition_point(|r| (*r.as_row().id as usize) < i);
    }
}

#[test]
fn edits() {
    agree! { |v, i, j|
        v.swap(i, j);
        v.split_at_mut(i).1.reverse();
        v.split_at_mut(i).1.rotate_left(j);
        v.split_at_mut(i).0.rotate_right(j);
        v.copy_within(i.., j);
        v.copy_within(..i, j);
        v.split_at_mut(i).0.copy_from_slice(&[plain(20), plain(21)]);
        { let (mut a, b) = v.split_at_mut(i); a.copy_from_slice(&b.split_at(j).0) };
        { let (mut a, b) = v.split_at_mut(i); a.clone_from_slice(&b.split_at(j).0) };
        v.repeat(i % 9);
        v.extend_from_within(i..j);
        v.retain(|r| picks(&r.as_row(), i));
        v.extend(&[plain(i), plain(j)]);
    }
}

#[test]
fn panics_have_the_messages_of_vec() {
    macro_rules! same_message {
        (|$v:ident| $($body:expr;)*) => {$({
            let (mut model, mut ours) = twins(3);
            let expected = panic_of(|| { let $v = &mut model; let _ = $body; });
            assert_eq!(panic_of(|| { let $v = &mut ours; let _ = $body; }), expected);
        })*};
    }
    same_message! { |v|
        v.insert(4, plain(0));
        v.remove(3);
        v.swap_remove(3);
        v.split_off(4);
        v.swap(0, 3);
        v.drain(..4);
        v.drain(4..);
        v.drain(v.len()..1);
        v.extend_from_within(..4);
        v.chunks(0);
        v.windows(0);
        v.select_nth_unstable(3);
    }
}

#[test]
fn sorts_and_selection_agree_at_larger_sizes() {
    for len in if cfg!(miri) { vec![33] } else { vec![33, 257, 3000] } {
        let (mut model, mut ours) = twins(len);
        model.sort_by_key(|row| row.key);
        ours.sort_by_key(|row| *row.key);
        assert_eq!(ours, model);

        let nth = Rng::with_seed(len as u64).usize(..len);
        model.sort_by_key(|row| row.long);
        let (before, selected, after) = ours.select_nth_unstable_by_key(nth, |row| *row.long);
        assert_eq!((before.len(), selected.to_row()), (nth, model[nth]));
        assert!(before.iter().all(|row| row.long < selected.long));
        assert!(after.iter().all(|row| row.long > selected.long));

        assert_eq!(
            ours.select_nth_unstable_by(0, |a, b| b.long.cmp(a.long)).1.to_row(),
            model[len - 1]
        );
        ours.sort_unstable_by_key(|row| *row.long);
        assert_eq!(ours, model);
    }
}

#[test]
fn parts_of_a_view_outlive_the_view() {
    fn inner<'a>(rows: View<'a, Plain>) -> Vec<View<'a, Plain>> {
        let rest = rows.slice(1..).split_last().unwrap().1;
        rest.chunks(2).chain(rest.windows(3)).collect()
    }
    fn halves<'a>(rows: ViewMut<'a, Plain>) -> Vec<ViewMut<'a, Plain>> {
        rows.into_split_first().unwrap().1.into_chunks(2).collect()
    }
    let (model, mut ours) = twins(5);
    assert_eq!(inner(ours.view()), [&model[1..3], &model[3..4], &model[1..4]]);
    assert_eq!(halves(ours.view_mut()), [&model[1..3], &model[3..]]);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn jumps_take_constant_time() {
    // Walking over this many rows would take centuries.
    let (mut rows, far) = (SoaVec::<()>::new(), 1 << 62);
    // SAFETY: `()` has no columns.
    unsafe { rows.set_len(usize::MAX) };
    assert_eq!((rows.iter().nth(far), rows.iter_mut().nth_back(far)), (Some(()), Some(())));
    assert_eq!(rows.chunks(2).nth(far).unwrap().len(), 2);
    assert_eq!(rows.rchunks_exact_mut(3).nth_back(far).unwrap().len(), 3);
    assert_eq!(rows.windows(9).nth(far).unwrap().len(), 9);
    assert_eq!(rows.drain(..far).nth(far - 1), Some(()));
    assert_eq!(rows.into_iter().nth_back(far), Some(()));
}

#[test]
fn split_inclusive_asks_about_the_same_rows() {
    agree! { |v, i, j|
        {
            let mut asked = Vec::new();
            let pieces = v.split_inclusive(|row| {
                asked.push(row.to_row().id);
                asked.len() == i
            });
            (pieces.count(), asked)
        };
    }
}

#[test]
fn an_exhausted_range_lies_past_its_end() {
    fn exhausted(end: usize) -> std::ops::RangeInclusive<usize> {
        let mut range = end..=end;
        range.next();
        range
    }
    agree! { |v, i, j|
        v.get(exhausted(i));
        v.get_mut(exhausted(i));
    }
}
