//! The default form is that of `Vec`.

use std::collections::BTreeMap;
use std::sync::Mutex;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use soa_core::serde::SerializeRow;
use soa_core::{Soa, SoaArray, SoaVec};

use crate::{Point, text, tracks};

/// Checks that both layouts write the same text, and that it reads back to the same again.
#[track_caller]
fn same_as_vec<T: SerializeRow + Serialize + DeserializeOwned>(rows: Vec<T>) {
    let (json, bytes) = (serde_json::to_string(&rows).unwrap(), postcard::to_allocvec(&rows).ok());
    let ours = SoaVec::from(rows);
    assert_eq!(serde_json::to_string(&ours).unwrap(), json);
    assert_eq!(postcard::to_allocvec(&ours.view()).ok(), bytes);
    let again: SoaVec<T> = serde_json::from_str(&json).unwrap();
    assert_eq!(serde_json::to_string(&again).unwrap(), json);
}

/// Declares rows that can be stored.
macro_rules! stored {
    ($($row:item)*) => {$(
        #[derive(Soa, Serialize, Deserialize)]
        #[soa(derive(Serialize, Deserialize))]
        $row
    )*};
}

#[test]
fn field_attributes_are_honoured() {
    same_as_vec(tracks());
    same_as_vec(tracks()[..0].to_vec());
}

#[test]
fn each_form_of_struct_is_kept() {
    stored! {
        struct Unit;
        struct Empty {}
        struct Newtype(u8);
        struct Tuple(u8, #[serde(skip)] u16, #[soa(flatten)] Point);
        #[serde(transparent)]
        struct Transparent { inner: u8 }
        #[serde(tag = "kind")]
        struct Tagged { id: u8 }
        #[serde(tag = "kind", rename = "Other")]
        struct Renamed { id: u8 }
        struct Flat { #[serde(flatten)] #[soa(flatten)] at: Point, #[serde(flatten)] rest: BTreeMap<String, u8> }
    }
    same_as_vec(vec![Unit, Unit]);
    same_as_vec(vec![Empty {}]);
    same_as_vec(vec![Newtype(1)]);
    same_as_vec(vec![Tuple(1, 2, Point::default())]);
    same_as_vec(vec![Transparent { inner: 1 }]);
    same_as_vec(vec![Tagged { id: 1 }]);
    same_as_vec(vec![Renamed { id: 1 }]);
    same_as_vec(vec![Flat { at: Point::default(), rest: [("z".into(), 1)].into() }]);
}

#[test]
fn rows_need_not_be_cloned_and_can_be_generic() {
    stored! {
        struct Locked { count: Mutex<u8> }
        struct Generic<T, P, const N: usize = 1> { value: Option<T>, #[soa(flatten)] at: P }
        #[serde(bound(serialize = "T: std::fmt::Display", deserialize = "T: std::str::FromStr<Err: std::fmt::Display>"))]
        struct Bounded<T> { #[serde(with = "text")] value: T }
    }
    same_as_vec(vec![Locked { count: Mutex::new(3) }]);
    same_as_vec(vec![Generic::<_, _> { value: Some('x'), at: Point::default() }]);
    same_as_vec(vec![Bounded { value: 5 }]);
}

#[test]
fn a_row_that_is_converted_whole_is_still_checked() {
    #[derive(Soa, Clone, Serialize, Deserialize)]
    #[soa(derive(Clone, Serialize, Deserialize))]
    #[serde(into = "u8", try_from = "u8")]
    struct Even {
        half: u8,
    }
    impl From<Even> for u8 {
        fn from(even: Even) -> u8 {
            even.half * 2
        }
    }
    impl TryFrom<u8> for Even {
        type Error = &'static str;

        fn try_from(value: u8) -> Result<Self, Self::Error> {
            value.is_multiple_of(2).then_some(Self { half: value / 2 }).ok_or("odd")
        }
    }

    same_as_vec(vec![Even { half: 2 }]);
    assert!(serde_json::from_str::<SoaVec<Even>>("[2,3]").is_err());
    let by_column =
        serde_json::from_str::<soa_core::serde::ByColumn<SoaVec<Even>>>(r#"{"half":[1]}"#);
    assert_eq!(
        by_column.err().unwrap().to_string(),
        "`Even` cannot be stored by column: serde converts it as a whole"
    );
}

#[test]
fn proxies_and_arrays_are_stored() {
    let mut points = SoaArray::new([Point { x: 1.0, y: 2.0 }]);
    assert_eq!(serde_json::to_string(&points.at_mut(0)).unwrap(), r#"{"x":1.0,"Y":2.0}"#);
    let json = serde_json::to_string(&points).unwrap();
    assert_eq!(serde_json::from_str::<SoaArray<Point, 1>>(&json).unwrap(), points);
    let error = serde_json::from_str::<SoaArray<Point, 2>>(&json).unwrap_err();
    assert_eq!(error.to_string(), "expected 2 rows, but found 1");
}

#[test]
fn a_false_count_is_an_error_and_not_an_allocation() {
    let bytes = postcard::to_allocvec(&(usize::MAX / 16, Point::default())).unwrap();
    assert_eq!(
        postcard::from_bytes::<SoaVec<Point>>(&bytes),
        Err(postcard::Error::DeserializeUnexpectedEnd)
    );
}
