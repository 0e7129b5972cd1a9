//! Stored forms: serde by row and by column, and the bytes of a collection.

use std::hint::black_box;

use serde::{Deserialize, Serialize};
use soa_core::serde::ByColumn;
use soa_core::{Collection, Soa, SoaVec};

use crate::Table;

#[derive(Soa, Clone, Copy, Serialize, Deserialize)]
#[soa(pod, derive(Serialize, Deserialize))]
struct Hit {
    #[soa(flatten)]
    pos: [f32; 3],
    time: f64,
    id: u32,
    layer: u8,
    good: bool,
}

/// The stored form of `ByColumn`.
#[derive(Serialize, Deserialize)]
struct Lists {
    pos: [Vec<f32>; 3],
    time: Vec<f64>,
    id: Vec<u32>,
    layer: Vec<u8>,
    good: Vec<bool>,
}

/// Writes and reads `$ours`, beside `$theirs`, which has the same stored form.
macro_rules! both_ways {
    ($table:ident, $format:literal, $write:path, $read:path, $form:literal, $len:ident,
     $ours:ident: $our_type:ty, $beside:literal, $theirs:ident: $their_type:ty) => {
        let stored = $write(&$ours).unwrap();
        assert!(stored == $write(&$theirs).unwrap());
        $table.compare(
            (concat!("write ", $format, " by ", $form), $len, $beside),
            || $write(black_box(&$ours)).unwrap(),
            || $write(black_box(&$theirs)).unwrap(),
        );
        $table.compare(
            (concat!("read ", $format, " by ", $form), $len, $beside),
            || -> $our_type { $read(black_box(&stored)).unwrap() },
            || -> $their_type { $read(black_box(&stored)).unwrap() },
        );
    };
}

pub fn time(table: &mut Table) {
    let mut random = fastrand::Rng::with_seed(9);
    for len in [23, 70_001] {
        let hit = |_| Hit {
            pos: [random.f32(), random.f32(), random.f32()],
            time: random.f64(),
            id: random.u32(..),
            layer: random.u8(..12),
            good: random.bool(),
        };
        let structs: Vec<Hit> = (0..len).map(hit).collect();
        let rows = SoaVec::from(&structs[..]);
        let columns = ByColumn(&rows);
        let lists: Lists = postcard::from_bytes(&postcard::to_allocvec(&columns).unwrap()).unwrap();
        macro_rules! format {
            ($name:literal, $write:path, $read:path) => {
                both_ways!(table, $name, $write, $read, "row", len, rows: SoaVec<Hit>, "`Vec<T>`", structs: Vec<Hit>);
                both_ways!(table, $name, $write, $read, "column", len, columns: ByColumn<SoaVec<Hit>>, "a struct of `Vec`s", lists: Lists);
            };
        }
        format!("JSON", serde_json::to_vec, serde_json::from_slice);
        format!("postcard", postcard::to_allocvec, postcard::from_bytes);

        let collection = Collection::from(&structs[..]);
        let bytes = collection.as_bytes();
        let good = collection.layout().member("good").unwrap().offset;
        let valid = |bytes: &[u8]| bytes[good..][..len].iter().fold(0, |all, it| all | it) <= 1;
        table.compare(
            ("Collection::from_bytes", len, "`to_vec`, and a check of the `bool`s"),
            || Collection::<Hit>::from_bytes(black_box(bytes), len).unwrap(),
            || valid(black_box(bytes)).then(|| bytes.to_vec()),
        );
        table.compare(
            ("View::from_bytes", len, "a check of the `bool`s"),
            || soa_core::View::<Hit>::from_bytes(black_box(bytes), len).unwrap(),
            || valid(black_box(bytes)),
        );
    }
}
