//! Gather, scatter, permute, filter, retain and partition.

use fastrand::Rng;
use soa_core::SoaVec;

use crate::ledger::{attempt, live_rows, panic_of, row};
use crate::rows::{Mixed, Row, for_each_shape, random_rows};

#[test]
fn rows_move_by_index() {
    fn test<T: Row>(rng: &mut Rng, len: usize) {
        let mut rows = random_rows::<T>(rng, len);
        let mut columns = SoaVec::from(&rows[..]);
        let pick =
            |rows: &[T], at: &[usize]| at.iter().map(|&i| rows[i].clone()).collect::<Vec<_>>();
        let wide: Vec<usize> = (0..len * 3 / 2).map(|_| rng.usize(..len)).collect();
        let narrow: Vec<u32> = wide.iter().map(|&i| i as u32).collect();
        let expected = pick(&rows, &wide);
        assert_eq!(columns.gather(&wide), expected);
        let mut other = SoaVec::from(random_rows::<T>(rng, 5));
        columns.gather_into(&narrow, &mut other);
        assert_eq!(other, expected);
        other.reverse();
        other.gather_from(&columns, &narrow);
        assert_eq!(other, expected);
        other.reverse();
        other.gather_from(&rows, &wide);
        assert_eq!(other, expected);

        let (new, mut from_structs) = (random_rows::<T>(rng, wide.len()), columns.clone());
        wide.iter().zip(&new).for_each(|(&i, row)| rows[i] = row.clone());
        columns.scatter(&narrow, &SoaVec::from(&new[..]));
        from_structs.scatter(&wide, &new);
        assert!(columns == rows && from_structs == rows);

        let mut order: Vec<usize> = (0..len).collect();
        rng.shuffle(&mut order[len / 8..len - len / 8]);
        columns.permute(&order);
        assert_eq!(columns, pick(&rows, &order));
    }
    for_each_shape!(test: Empty Narrow Triple Five Twenty Forty Mixed Padded Bytes Boxed);
}

#[test]
fn rows_move_by_mask() {
    fn test<T: Row>(rng: &mut Rng, len: usize) {
        let rows = random_rows::<T>(rng, len);
        let columns = SoaVec::from(&rows[..]);
        for percent in [0, 3, 50, 99, 100] {
            let mask: Vec<bool> = (0..len).map(|_| rng.u8(..100) < percent).collect();
            let part = |wanted| {
                rows.iter()
                    .zip(&mask)
                    .filter(move |pair| *pair.1 == wanted)
                    .map(|pair| pair.0.clone())
            };
            let kept: Vec<T> = part(true).collect();
            assert_eq!(columns.filter(&mask), kept);

            let (mut masked, mut tested, mut parted) =
                (columns.clone(), columns.clone(), columns.clone());
            masked.retain_mask(&mask);
            let mut answers = mask.iter().chain(&mask).copied();
            tested.retain(|_| answers.next().unwrap());
            assert!(masked == kept && tested == kept);
            assert_eq!(parted.partition(|_| answers.next().unwrap()), kept.len());
            assert_eq!(parted, part(true).chain(part(false)).collect::<Vec<_>>());
        }
    }
    for_each_shape!(test: Empty Arrays Sixteen Padded Boxed);
}

#[test]
fn rows_are_reversed_rotated_and_filled() {
    fn test<T: Row>(rng: &mut Rng, len: usize) {
        let mut rows = random_rows::<T>(rng, len);
        let mut columns = SoaVec::from(&rows[..]);
        let (mid, row) = (rng.usize(..=len), T::random(rng));
        macro_rules! both {
            ($($method:ident($($argument:expr),*);)*) => {$(
                rows.$method($($argument),*);
                columns.$method($($argument),*);
                assert_eq!(columns, rows);
            )*};
        }
        both! {
            reverse();
            rotate_left(mid);
            rotate_right(len / 3);
            resize(len + mid, row.clone());
        }
        rows[mid / 2..len].fill(row.clone());
        columns.slice_mut(mid / 2..len).fill(row);
        assert_eq!(columns, rows);
    }
    for_each_shape!(test: Empty Arrays Padded);
}

#[test]
fn a_filter_into_a_range_leaves_its_neighbours() {
    crate::at_each_level_and_length(|rng, len| {
        let source = SoaVec::from(random_rows::<Mixed>(rng, len));
        let mask = random_rows::<bool>(rng, len);
        let kept = source.filter(&mask).to_vec();
        let mut expected = random_rows::<Mixed>(rng, kept.len() + 70);
        let mut target = SoaVec::from(&expected[..]);
        target.slice_mut(1..=kept.len()).filter_from(&source, &mask);
        expected.splice(1..=kept.len(), kept);
        assert_eq!(target, expected);
    });
}

#[test]
fn bad_indices_and_masks_panic_before_anything_changes() {
    let rows = random_rows::<Mixed>(&mut Rng::with_seed(1), 3);
    let (source, mut target) = (SoaVec::from(&rows[..]), SoaVec::from(&rows[..]));
    let mut refused = |message: &str, call: &dyn Fn(&mut SoaVec<Mixed>)| {
        let found = panic_of(|| call(&mut target));
        assert!(found.contains(message), "{found}");
        assert_eq!(target, rows);
    };
    let (bad, outside) = ([2u32, 0, 3], "the len is 3 but the index is 3, at position 2");
    refused(outside, &|target| source.gather_into(&bad, target));
    refused(outside, &|target| target.gather_from(&source, &bad));
    refused(outside, &|target| target.gather_from(&rows, &bad));
    refused(outside, &|target| target.scatter(&bad, &source));
    refused(outside, &|target| target.permute(&bad));
    refused("the len is 0 but the index is 0", &|target| {
        source.slice(..0).gather_into(&[0usize], target)
    });
    refused("index 2 repeats at position 2", &|target| target.permute(&[2usize, 0, 2]));
    refused("2 indices for 3 rows", &|target| target.permute(&[1u32, 0]));
    refused("2 indices for 3 rows", &|target| target.scatter(&[1u32, 0], &source));
    refused("2 indices for 3 rows", &|target| target.gather_from(&source, &[1u32, 0]));
    refused("1 mask entries for 3 rows", &|target| target.retain_mask(&[false]));
    refused("1 mask entries for 3 rows", &|target| source.filter_into(&[true], target));
    refused("0 true entries for 3 rows", &|target| target.filter_from(&source, &[false; 3]));
}

#[test]
fn a_panic_in_a_later_batch_of_retain_keeps_the_untested_rows() {
    let mut rows: SoaVec<_> = (0..9000).map(row).collect();
    let outcome = attempt(None, || {
        rows.retain(|row| {
            assert!(row.value() != 5002);
            row.value() % 3 == 0
        })
    });
    assert!(outcome.is_err());
    assert!(rows.iter().map(|row| row.value()).eq((0..9000).filter(|i| i % 3 == 0 || *i >= 5002)));
    assert_eq!(live_rows(), rows.len());
}
