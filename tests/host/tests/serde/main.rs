//! The feature `serde`: the form of `Vec`, and the column-wise form.

#![forbid(unsafe_code)]

mod by_column;
mod by_row;

use serde::{Deserialize, Serialize};
use soa_core::{Leaf, Soa, Whole};

#[derive(Leaf, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(u8)]
enum Side {
    Left,
    Right,
}

#[derive(Soa, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[soa(pod, derive(Debug, PartialEq, Serialize, Deserialize))]
struct Point {
    x: f32,
    #[serde(rename = "Y")]
    y: f32,
}

/// Stores a value as its text.
mod text {
    use std::fmt::Display;
    use std::str::FromStr;

    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(
        value: &impl Display,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_str(value)
    }

    pub fn deserialize<'de, T: FromStr<Err: Display>, D: Deserializer<'de>>(
        input: D,
    ) -> Result<T, D::Error> {
        String::deserialize(input)?.parse().map_err(de::Error::custom)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn seven() -> u8 {
    7
}

#[derive(Soa, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[soa(derive(Debug, PartialEq, Serialize, Deserialize))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Track {
    track_name: String,
    #[serde(rename = "n", alias = "count")]
    r#type: u32,
    #[serde(skip)]
    cache: Vec<u8>,
    #[serde(default = "seven")]
    layers: u8,
    #[serde(default, skip_serializing_if = "is_default")]
    note: Option<String>,
    #[serde(with = "text")]
    serial: u64,
    #[soa(flatten)]
    #[serde(default, skip_serializing_if = "is_default")]
    start: Point,
    #[soa(flatten)]
    sides: [Side; 2],
    #[soa(flatten)]
    labels: [Whole<String>; 1],
}

fn tracks() -> Vec<Track> {
    let track = |i: u8| Track {
        track_name: format!("t{i}"),
        r#type: i.into(),
        cache: Vec::new(),
        layers: 7,
        note: (i == 1).then(|| "odd".into()),
        serial: 10 + u64::from(i),
        start: Point { x: i.into(), y: 0.0 },
        sides: [Side::Left, Side::Right],
        labels: [Whole("a".into())],
    };
    vec![track(0), track(1)]
}
