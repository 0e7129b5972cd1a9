//! Views split by offsets, and views chained.

use rayon::prelude::*;
use soa_core::{Chain, View};

use crate::{Named, hits, named, refusal};

#[test]
fn segments_are_the_ranges_between_offsets_from_either_end() {
    let (rows, mut random) = (named(20), fastrand::Rng::with_seed(1));
    for count in (0..8).cycle().take(200) {
        let mut offsets: Vec<usize> = (0..count).map(|_| random.usize(..=20)).collect();
        offsets.sort_unstable();
        let mut model = offsets.windows(2).map(|ends| rows.slice(ends[0]..ends[1]));
        let mut segments = rows.split_by_offsets(&offsets).unwrap();
        for _ in 0..8 {
            assert_eq!(segments.len(), model.len());
            match random.usize(..4) {
                0 => assert_eq!(segments.next(), model.next()),
                1 => assert_eq!(segments.next_back(), model.next_back()),
                n => assert_eq!(segments.nth(n - 1), model.nth(n - 1)),
            }
        }
    }
}

#[test]
fn mutable_segments_run_serially_and_in_parallel() {
    let (mut serial, mut parallel) = (named(500), named(500));
    let offsets: Vec<i32> = (0..40).map(|i| 3 + i * i / 4).collect();
    let change = |(i, mut rows): (usize, soa_core::ViewMut<'_, Named>)| {
        rows.reverse();
        rows.iter_mut().for_each(|row| *row.name += &format!("/{i}"));
    };
    serial.split_by_offsets_mut(&offsets).unwrap().enumerate().for_each(change);
    let segments = parallel.split_by_offsets_mut(&offsets).unwrap();
    segments.into_par_iter().with_max_len(1).enumerate().for_each(change);
    assert_eq!(serial, parallel);
    assert_eq!(serial.columns().name[2..7], ["2", "3/1", "4/2", "6/3", "5/3"]);
}

#[test]
fn bad_offsets_are_refused() {
    let rows = hits(5);
    let refused = |offsets: &[i64]| refusal(rows.split_by_offsets(offsets));
    assert_eq!(refused(&[0, 3, 2]), "offset 2 is 2, but must be from 3 to 5");
    assert_eq!(refused(&[0, 6]), "offset 1 is 6, but must be from 0 to 5");
    assert_eq!(refused(&[-1]), "offset 0 is -1, but must be from 0 to 5");
}

#[test]
fn a_chain_finds_every_row_past_empty_views() {
    let rows = hits(6);
    for offsets in [&[0, 0, 2, 2, 2, 5, 6, 6][..], &[0, 1, 2, 3, 6], &[0, 0, 0], &[]] {
        let chain: Chain<View<'_, _>> = rows.split_by_offsets::<u32>(offsets).unwrap().collect();
        let len = offsets.last().copied().unwrap_or(0);
        assert_eq!(chain.len(), len as usize);
        assert!((0..len).all(|i| *chain.at(i as usize).id == i));
        assert!(chain.iter().rev().map(|hit| *hit.id).eq((0..len).rev()));
        assert!(chain.get(len as usize).is_none() && chain.get(usize::MAX).is_none());
    }
}

#[test]
fn a_mutable_chain_writes_to_each_container() {
    let (mut a, mut b, mut c) = (hits(1), hits(0), hits(2));
    let mut chain = Chain::new([a.view_mut(), b.view_mut(), c.view_mut()]);
    *chain.at_mut(2).id = 7;
    chain.iter_mut().for_each(|hit| *hit.id += 1);
    chain.views_mut().for_each(|mut view| view.for_each_mut(|hit| *hit.id *= 2));
    assert_eq!((a.columns().id, c.columns().id), (&[2][..], &[2, 16][..]));
}

#[test]
#[should_panic = "the len is 2 but the index is 2"]
fn a_chain_names_an_index_out_of_bounds() {
    Chain::new([hits(2).view()]).at(2);
}
