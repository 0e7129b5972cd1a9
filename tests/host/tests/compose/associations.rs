//! Runs of rows, one for each key.

use std::cell::Cell;

use soa_core::{Association, Blocks, Collection, Soa};

use crate::{Hit, Side, hit, refusal};

#[test]
fn each_key_gets_its_rows_in_their_order() {
    let mut random = fastrand::Rng::with_seed(2);
    for (keys, len) in [(0, 0), (3, 0), (1, 5), (40, 30), (7, 200)] {
        let pairs: Vec<_> = (0..len).map(|id| (random.usize(..keys), hit(id))).collect();
        let mut grouped = Association::<Hit>::from_pairs(keys, pairs.iter().copied()).unwrap();
        assert_eq!((grouped.key_count(), grouped.iter().len()), (keys, keys));
        assert!(grouped.get(keys).is_none() && grouped.get(usize::MAX).is_none());

        grouped.iter_mut().for_each(|mut rows| rows.reverse());
        let again = Association::<Hit>::from_bytes(grouped.as_bytes(), keys, len as usize).unwrap();
        for key in 0..keys {
            let model = pairs.iter().rev().filter(|pair| pair.0 == key).map(|pair| pair.1);
            assert_eq!(again.clone().at(key).to_vec(), model.collect::<Vec<_>>());
        }
    }
}

#[test]
fn the_bytes_are_a_block_of_offsets_and_a_block_of_rows() {
    let grouped = Association::<u32>::from_pairs(2, [(1, 7), (0, 8), (1, 9)]).unwrap();
    let (offsets, rows) =
        (Collection::from(&[0_u32, 1, 3][..]), Collection::from(&[8_u32, 7, 9][..]));
    let blocks = Blocks::<(Collection<u32>, Collection<u32>)>::from_collections((&offsets, &rows));
    assert_eq!(grouped.as_bytes(), blocks.as_bytes());
}

#[test]
fn the_rows_must_match_the_counts() {
    let mut filler = Association::<Side>::with_counts(&[1, 2]).unwrap();
    filler.push(0, Side::Left).unwrap();
    filler.push(1, Side::Right).unwrap();
    assert_eq!(refusal(filler.push(0, Side::Left)), "key 0 was counted with 1 rows, but given 2");
    assert!(refusal(filler.push(2, Side::Left)).starts_with("key 2 is out of range"));
    assert_eq!(refusal(filler.finish()), "key 1 was counted with 2 rows, but given 1");

    let calls = Cell::new(0);
    let fickle = (0..2).map(|row| (calls.replace(calls.get() + 1) / 2, row));
    assert!(refusal(Association::<u32>::from_pairs(2, fickle)).contains("was counted"));
    // The first run counts one row for each key, and the second gives both to one of them.
    for key in [0, 1] {
        let runs = Cell::new(0);
        let pairs = (0..2).map(|i| (if runs.replace(runs.get() + 1) < 2 { i } else { key }, 0));
        let message = format!("key {key} was counted with 1 rows, but given 2");
        assert_eq!(refusal(Association::<u32>::from_pairs(2, pairs)), message);
    }
    assert!(refusal(Association::<u32>::from_pairs(2, [(2, 0)])).contains("out of range"));
    assert!(refusal(Association::<u32>::from_pairs(usize::MAX, [])).contains("capacity overflow"));
    assert!(refusal(Association::<u32>::with_counts(&[u32::MAX, 1])).contains("at most"));
}

#[test]
fn stored_offsets_and_rows_are_checked() {
    #[derive(Soa, Clone, Copy)]
    #[soa(pod, align = 1)]
    struct Tight {
        side: Side,
    }
    let open = |offsets: [u32; 3], sides: [u8; 2]| {
        Association::<Tight>::from_bytes(&[bytemuck::bytes_of(&offsets), &sides].concat(), 2, 2)
    };
    assert_eq!(open([0, 0, 2], [1, 2]).unwrap().at(1).columns().side, [Side::Left, Side::Right]);
    assert!(refusal(open([1, 1, 2], [1, 2])).starts_with("offset 0 is 1"));
    assert!(refusal(open([0, 3, 2], [1, 2])).starts_with("offset 1 is 3"));
    assert!(refusal(open([0, 1, 1], [1, 2])).starts_with("offset 2 is 1"));
    assert!(refusal(open([0, 1, 2], [1, 3])).contains("`side` holds 3 in row 1"));
    assert!(refusal(Association::<Tight>::from_bytes(&[0; 13], 2, 2)).contains("need 14"));
}

#[test]
fn associations_are_iterated_and_compared_key_by_key() {
    let of = |pairs: [(usize, u32); 2]| Association::<u32>::from_pairs(2, pairs).unwrap();
    let mut grouped = of([(1, 7), (0, 8)]);
    assert_ne!(grouped, of([(0, 8), (0, 7)]));
    assert_ne!(grouped, of([(0, 9), (1, 8)]));
    for mut rows in &mut grouped {
        *rows.at_mut(0) += 1;
    }
    assert_eq!(grouped, of([(0, 9), (1, 8)]));
    assert_eq!(Vec::from_iter(&grouped), [grouped.at(0), grouped.at(1)]);
}
