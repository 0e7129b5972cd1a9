//! Generics, tuples, nesting and visibility.

use std::fmt::Debug;
use std::marker::PhantomData;

use soa_core::{Soa, SoaVec};

use crate::round_trip;

#[test]
fn parameters_of_every_kind_with_defaults_and_bounds() {
    #[derive(Soa, Clone, Debug, PartialEq)]
    #[soa(derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash))]
    struct Generic<'soa, 'b: 'soa, T: Iterator + ?Sized, U = u8, const N: usize = 2>
    where
        T::Item: Debug,
    {
        text: &'soa &'b str,
        item: T::Item,
        #[soa(flatten)]
        many: [U; N],
        marker: PhantomData<T>,
        #[cfg(false)]
        absent: Missing,
    }
    let text = String::from("x");
    let text = text.as_str();
    let row: Generic<'_, '_, std::ops::Range<i8>> =
        Generic { text: &text, item: -1, many: [2, 3], marker: PhantomData };
    assert_eq!(round_trip(row.clone()), row);
    assert_eq!(format!("{:?}", SoaVec::from([row.clone()]).clone()), format!("{:?}", [row]));
}

#[test]
fn tuple_structs_of_1_to_20_fields() {
    macro_rules! tuples {
        () => {};
        ($first:literal $($rest:literal)*) => {{
            #[derive(Soa, Clone, Copy, Debug, PartialEq)]
            #[soa(pod, derive(Debug))]
            struct Tuple([u8; $first] $(, [u8; $rest])*);
            let row = Tuple([$first; $first] $(, [$rest; $rest])*);
            assert_eq!((round_trip(row), Tuple::SHAPE.column_count()), (row, $first));
            assert_eq!(format!("{:?}", SoaVec::from([row])), format!("{:?}", [row]));
            tuples!($($rest)*);
        }};
    }
    tuples!(20 19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1);
}

#[test]
fn structs_with_no_fields() {
    #[derive(Soa, Debug, PartialEq)]
    #[soa(pod, derive(Debug, PartialEq))]
    struct Unit;
    #[derive(Soa, Debug, PartialEq)]
    struct Holder {
        #[soa(flatten)]
        unit: Unit,
        #[soa(flatten)]
        none: [u64; 0],
        last: u8,
    }
    assert_eq!(SoaVec::from([Unit, Unit]), [Unit, Unit]);
    assert_eq!(round_trip(Holder { unit: Unit, none: [], last: 4 }).last, 4);
}

#[test]
fn a_row_can_hold_its_own_kind() {
    #[derive(Soa, Clone, Debug, PartialEq)]
    #[soa(derive(Clone, Debug, PartialEq))]
    struct Node {
        next: Option<Box<Self>>,
        children: SoaVec<Self>,
    }
    let leaf = Node { next: None, children: SoaVec::new() };
    let node = Node { next: Some(Box::new(leaf.clone())), children: [leaf].into() };
    assert_eq!(round_trip(node.clone()), node);
}

mod elsewhere {
    #[derive(soa_core::Soa, Clone, Copy, Debug, Default, PartialEq)]
    #[soa(pod)]
    pub(super) struct Pair<T>(pub(super) T, T);

    pub(super) type Floats = Pair<f32>;

    #[derive(soa_core::Soa, Default)]
    struct Secret(u8);

    /// Its fields have types that are less visible than it is.
    #[derive(soa_core::Soa, Default)]
    pub(super) struct Sealed {
        whole: Secret,
        #[soa(flatten)]
        split: Secret,
        pub(super) id: u8,
    }
}

#[test]
fn flattened_types_by_path_alias_or_from_another_crate() {
    #[derive(Soa, Clone, Copy, Debug, PartialEq)]
    #[soa(pod)]
    struct Outer {
        #[soa(flatten)]
        by_path: elsewhere::Pair<u8>,
        #[soa(flatten)]
        by_alias: [elsewhere::Floats; 2],
        #[soa(flatten)]
        foreign: soa_host_tests::Foreign,
    }
    let (by_path, floats) = (elsewhere::Pair::default(), elsewhere::Floats::default());
    let row = Outer { by_path, by_alias: [floats; 2], foreign: soa_host_tests::Foreign::new(3) };
    assert_eq!((round_trip(row), Outer::SHAPE.column_count()), (row, 8));
    assert_eq!(round_trip(elsewhere::Sealed::default()).id, 0);
}

#[test]
fn a_row_whose_proxies_are_never_used_raises_no_warning() {
    #[derive(Soa)]
    #[allow(non_snake_case)]
    struct Physics {
        pT: f32,
        _unused: u8,
    }
    assert!(round_trip(Physics { pT: 1.0, _unused: 0 }).pT > 0.0);
}

#[test]
fn a_generic_row_can_hold_its_own_kind() {
    #[derive(Soa, serde::Deserialize)]
    #[soa(derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize))]
    struct Node<T> {
        value: T,
        kids: SoaVec<Node<T>>,
    }
    let leaf = Node { value: 2_u8, kids: SoaVec::new() };
    let tree = SoaVec::from([Node { value: 1, kids: SoaVec::from([leaf]) }]);
    let text = serde_json::to_string(&tree.clone()).unwrap();
    assert_eq!(text, r#"[{"value":1,"kids":[{"value":2,"kids":[]}]}]"#);
    assert_eq!(serde_json::from_str::<SoaVec<Node<u8>>>(&text).unwrap(), tree);
}
