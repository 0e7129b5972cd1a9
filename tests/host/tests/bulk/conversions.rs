//! Between arrays of structs and columns.

use fastrand::Rng;
use soa_core::{Collection, PodRow, SoaVec, Tiled};

use crate::ledger::panic_of;
use crate::rows::{Mixed, Row, Wide, for_each_shape, random_rows};

#[test]
fn every_shape_converts_both_ways() {
    fn test<T: Row>(rng: &mut Rng, len: usize) {
        let rows = random_rows::<T>(rng, len);
        // Each direction is checked on its own, against single rows.
        assert_eq!(SoaVec::from(&rows[..]), rows);
        assert_eq!(SoaVec::from(rows.clone()), rows);
        let pushed: SoaVec<T> = rows.iter().cloned().collect();
        assert_eq!(pushed.to_vec(), rows);
        assert_eq!(pushed.into_vec(), rows);
    }
    for_each_shape!(test);
}

#[test]
fn a_panic_while_extending_keeps_the_rows_so_far() {
    crate::at_each_level_and_length(|rng, len| {
        let rows = random_rows::<Wide>(rng, len);
        let (mut columns, mut tiles) = (SoaVec::new(), Tiled::<Wide, 48>::new());
        let failing = || (0..=len).map(|i| rows[i].clone());
        panic_of(|| columns.extend(failing()));
        panic_of(|| tiles.extend(failing()));
        assert!(columns == rows && tiles == rows);
    });
}

#[test]
fn a_copy_into_a_range_leaves_its_neighbours() {
    fn test<T: Row + PodRow>(rng: &mut Rng, len: usize) {
        let (mut expected, new) = (random_rows::<T>(rng, len + 6), random_rows::<T>(rng, len));
        let (mut columns, mut structs) = (SoaVec::from(&expected[..]), expected.clone());
        expected[3..len + 3].clone_from_slice(&new);
        columns.slice_mut(3..len + 3).clone_from_slice(&new);
        assert_eq!(columns, expected);
        columns.slice(3..len + 3).copy_to_slice(&mut structs[3..len + 3]);
        assert_eq!(structs, expected);
    }
    for_each_shape!(test: Narrow Five Sixteen Twenty Mixed Padded Bytes);
}

#[test]
fn a_collection_from_structs_has_zero_padding() {
    fn test<T: Row + PodRow>(rng: &mut Rng, len: usize) {
        let rows = random_rows::<T>(rng, len);
        let mut expected = Collection::<T>::zeroed(len);
        rows.iter().enumerate().for_each(|(i, row)| expected.set(i, row.clone()));
        // The allocator is likely to hand these bytes out again.
        drop(vec![0xFF_u8; expected.as_bytes().len() + 112]);
        assert_eq!(Collection::from(&rows[..]).as_bytes(), expected.as_bytes());
    }
    for_each_shape!(test: Mixed Padded);
}

#[test]
fn appending_keeps_the_rows_that_were_there() {
    let rows = random_rows::<Mixed>(&mut Rng::with_seed(1), 200);
    let (mut columns, mut structs) = (SoaVec::from(&rows[..7]), rows[..7].to_vec());
    columns.extend_from_slice(&rows[7..]);
    columns.slice(7..).append_to_vec(&mut structs);
    assert_eq!((columns.to_vec(), structs), (rows.clone(), rows));
    assert!(panic_of(|| columns.copy_to_slice(&mut [])).contains("length (200)"));
}
