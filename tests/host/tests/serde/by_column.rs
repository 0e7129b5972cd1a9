//! The column-wise form.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use soa_core::serde::ByColumn;
use soa_core::{Soa, SoaArray, SoaVec, soa_vec};

use crate::{Point, Track, tracks};

fn stored() -> Value {
    json!({
        "trackName": ["t0", "t1"],
        "n": [0, 1],
        "layers": [7, 7],
        "note": [null, "odd"],
        "serial": ["10", "11"],
        "start": { "x": [0.0, 1.0], "Y": [0.0, 0.0] },
        "sides": [["Left", "Left"], ["Right", "Right"]],
        "labels": [["a", "a"]],
    })
}

fn read_after(
    change: impl FnOnce(&mut serde_json::Map<String, Value>),
) -> Result<SoaVec<Track>, String> {
    let mut value = stored();
    change(value.as_object_mut().unwrap());
    serde_json::from_value(value).map(|ByColumn(rows)| rows).map_err(|error| error.to_string())
}

#[test]
fn each_field_is_a_list_under_its_serde_name() {
    assert_eq!(serde_json::to_value(ByColumn(SoaVec::from(tracks()))).unwrap(), stored());
    assert_eq!(read_after(|_| {}).unwrap(), tracks());
}

#[test]
fn it_reads_back_from_a_format_with_no_names() {
    for len in 0..3 {
        let bytes = postcard::to_allocvec(&ByColumn(SoaVec::from(tracks()).slice(..len))).unwrap();
        assert_eq!(
            postcard::from_bytes::<ByColumn<SoaVec<Track>>>(&bytes).unwrap().0,
            tracks()[..len]
        );
    }
}

#[test]
fn defaults_and_aliases_are_honoured() {
    let rows = read_after(|columns| {
        columns.remove("layers");
        let renamed = columns.remove("n").unwrap();
        columns.insert("count".into(), renamed);
    });
    assert_eq!(rows.unwrap(), tracks());
}

#[test]
fn bad_columns_are_errors_that_name_them() {
    let errors = [
        read_after(|columns| columns["layers"] = json!([])),
        read_after(|columns| columns["start"]["Y"] = json!([1, 2, 3])),
        read_after(|columns| columns["sides"][1] = json!(["Left"])),
        read_after(|columns| drop(columns.remove("serial"))),
    ];
    let expected = [
        "column `layers` has 0 rows, but column `track_name` has 2",
        "column `y` has 3 rows, but column `x` has 2",
        "column `1` has 1 rows, but column `0` has 2",
        "missing field `serial`",
    ];
    assert_eq!(errors.map(Result::unwrap_err), expected);
    let unknown = read_after(|columns| drop(columns.insert("extra".into(), json!([]))));
    assert!(unknown.unwrap_err().starts_with("unknown field `extra`"));
}

#[test]
fn a_field_asks_for_it_and_rows_can_borrow() {
    #[derive(Soa, Debug, Serialize, Deserialize)]
    #[soa(derive(Debug, PartialEq, Serialize, Deserialize))]
    #[serde(default)]
    struct Word<'a> {
        text: &'a str,
        weight: u8,
        #[soa(flatten)]
        #[serde(serialize_with = "only_x", skip_deserializing)]
        at: Point,
    }
    impl Default for Word<'_> {
        fn default() -> Self {
            Self { text: "", weight: 9, at: Point { x: 1.0, y: 2.0 } }
        }
    }
    fn only_x<S: serde::Serializer>(point: &Point, serializer: S) -> Result<S::Ok, S::Error> {
        point.x.serialize(serializer)
    }
    #[derive(Serialize, Deserialize)]
    struct Page<'a> {
        #[serde(borrow, with = "soa_core::serde::by_column")]
        words: SoaVec<Word<'a>>,
    }

    let json = String::from(r#"{"words":{"text":["a"]}}"#);
    let page: Page<'_> = serde_json::from_str(&json).unwrap();
    assert_eq!(page.words, [Word { text: "a", ..Word::default() }]);
    assert_eq!(
        serde_json::to_string(&page).unwrap(),
        r#"{"words":{"text":["a"],"weight":[9],"at":[1.0]}}"#
    );
}

#[test]
fn rows_with_no_column_to_write_are_refused() {
    #[derive(Soa, Serialize)]
    #[soa(derive(Serialize))]
    struct Hidden {
        #[serde(skip)]
        _id: u8,
    }
    let error = serde_json::to_string(&ByColumn(soa_vec![Hidden { _id: 1 }])).unwrap_err();
    assert!(error.to_string().ends_with("the number of rows would be lost"));
}

#[test]
fn a_transparent_struct_passes_over_its_marker() {
    #[derive(Soa, Serialize, Deserialize)]
    #[soa(derive(Serialize, Deserialize))]
    #[serde(transparent)]
    struct Id<T> {
        id: u32,
        marker: std::marker::PhantomData<T>,
    }
    struct NotStored;

    let ByColumn(ids): ByColumn<SoaVec<Id<NotStored>>> = serde_json::from_str("[4,5]").unwrap();
    assert_eq!(ids.columns().id, [4, 5]);
    assert_eq!(json!([ids, ByColumn(&ids)]), json!([[4, 5], [4, 5]]));
}

#[test]
fn an_absent_column_of_options_is_none_in_each_row() {
    #[derive(Soa, Serialize, Deserialize)]
    #[soa(derive(Serialize, Deserialize))]
    struct Login {
        user: u8,
        #[serde(skip_serializing)]
        secret: Option<u8>,
    }
    let stored = json!(ByColumn(soa_vec![Login { user: 1, secret: Some(2) }]));
    assert_eq!(stored, json!({ "user": [1] }));
    let ByColumn(logins): ByColumn<SoaVec<Login>> = serde_json::from_value(stored).unwrap();
    assert_eq!(logins.columns().secret, [None]);
}

#[test]
fn an_array_is_read_if_it_has_its_number_of_rows() {
    let two = serde_json::from_value::<ByColumn<SoaArray<Track, 2>>>(stored());
    assert_eq!(two.unwrap().0, tracks());
    let three = soa_core::serde::by_column::deserialize::<SoaArray<Track, 3>, _>(stored());
    assert_eq!(three.unwrap_err().to_string(), "expected 3 rows, but found 2");
}
