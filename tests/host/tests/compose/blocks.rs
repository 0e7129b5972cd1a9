//! Several layouts in one buffer.

use soa_core::{AlignedBytes, Blocks, Collection, Soa};

use crate::{Hit, Side, hit, refusal};

#[derive(Soa)]
#[soa(pod, scalars_of = Hit)]
struct Run {
    number: u64,
}

#[derive(Soa)]
#[soa(pod, align = 32)]
struct Track {
    side: Side,
}

type Event = Blocks<(Collection<Hit, Run>, Collection<u16>, Collection<Track>)>;

fn event([hits, numbers, tracks]: [usize; 3]) -> (Event, Vec<u8>) {
    let hits = Collection::from_fn(hits, Run { number: 5 }, |i| hit(i as u32));
    let numbers = Collection::from_fn(numbers, (), |i| i as u16);
    let tracks = Collection::from_fn(tracks, (), |_| Track { side: Side::Left });
    let bytes = [hits.as_bytes(), numbers.as_bytes(), tracks.as_bytes()].concat();
    (Event::from_collections((&hits, &numbers, &tracks)), bytes)
}

#[test]
fn each_block_follows_the_last_with_no_gap() {
    for lens in [[33, 70, 3], [0, 0, 0], [1, 0, 40]] {
        let (event, bytes) = event(lens);
        assert_eq!(event.clone().as_bytes(), bytes);
        let (hits, numbers, tracks) = event.blocks();
        assert_eq!([hits.rows.len(), numbers.rows.len(), tracks.rows.len()], lens);
        assert_eq!(*hits.scalars.number, 5);
        assert!(hits.rows.iter().zip(0..).all(|(row, i)| row == hit(i)));
        assert!(tracks.rows.iter().all(|row| *row.side == Side::Left));
    }
    assert_eq!(Event::plan([33, 70, 3]).unwrap(), ([0, 1152, 1408], 1440));
}

#[test]
fn all_blocks_are_mutable_at_once() {
    let mut event = Blocks::<(Collection<Hit, Run>, Collection<u16>)>::zeroed([2, 3]);
    let (mut hits, mut numbers) = event.blocks_mut();
    (*hits.rows.at_mut(1).id, *hits.scalars.number, *numbers.rows.at_mut(2)) = (1, 2, 3);
    let (first, second) = event.as_bytes().split_at(event.offsets()[1]);
    let hits = Collection::<Hit, Run>::from_bytes(first, 2).unwrap();
    assert_eq!((hits.columns().id, *hits.scalars().number), (&[0, 1][..], 2));
    assert_eq!(Collection::<u16>::from_bytes(second, 3).unwrap().columns(), [0, 0, 3]);
}

#[test]
fn stored_bytes_are_checked_and_their_padding_is_cleared() {
    let (event, mut bytes) = event([1, 1, 2]);
    let tracks = event.offsets()[2];
    bytes[tracks + 2] = 9;
    assert_eq!(Event::from_bytes(&bytes, [1, 1, 2]).unwrap().as_bytes(), event.as_bytes());

    let mut aligned = AlignedBytes::copy_of(&bytes, Event::ALIGN).unwrap();
    *Event::view_bytes_mut(&mut aligned, [1, 1, 2]).unwrap().2.rows.at_mut(1).side = Side::Right;
    assert_eq!(*Event::view_bytes(&aligned, [1, 1, 2]).unwrap().2.rows.at(1).side, Side::Right);

    assert!(refusal(Event::from_bytes(&bytes, [1, 1, 33])).contains("has 928 bytes, but"));
    assert!(refusal(Event::from_bytes(&bytes, [1, usize::MAX, 2])).contains("capacity overflow"));
    bytes[tracks + 1] = 0;
    assert!(refusal(Event::from_bytes(&bytes, [1, 1, 2])).contains("`side` holds 0 in row 1"));
    let shifted = AlignedBytes::copy_of(&[&[0], event.as_bytes()].concat(), 128).unwrap();
    assert!(refusal(Event::view_bytes(&shifted[1..], [1, 1, 2])).contains("misaligned"));
}
