//! Names that could collide with those in generated code.

use soa_core::SoaVec;

use crate::round_trip;

#[test]
fn fields_named_like_locals_methods_and_keywords() {
    #[derive(soa_core::Soa, Clone, Copy, Debug, Default, PartialEq)]
    #[soa(pod, derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize))]
    struct r#Awkward {
        __at: u8,
        __row: u8,
        __columns: u8,
        len: u8,
        push: u8,
        as_row: u8,
        clone: u8,
        r#type: u8,
        r#fn: u8,
        class: u8,
        template: u8,
    }
    let row = Awkward { len: 9, r#type: 4, ..Awkward::default() };
    let rows = SoaVec::from([round_trip(row)]);
    assert_eq!((rows.len(), rows.columns().len, *rows.at(0).r#type), (1, &[9][..], 4));
    assert_eq!(format!("{rows:?}"), format!("{:?}", [row]));
}

#[allow(dead_code, non_camel_case_types)]
mod shadowed {
    #![no_implicit_prelude]

    pub(super) use ::soa_core as renamed;

    struct Result;
    struct Option;
    struct Vec;
    struct Some;
    struct Ok;
    struct usize;
    struct bool;
    trait Clone {}
    trait Copy {}
    mod core {}
    mod soa_core {}

    /// It would be called in place of any method that generated code names too loosely.
    trait Meddler: ::core::marker::Sized {
        fn clone(self) {}
        fn eq(self) {}
        fn cmp(self) {}
        fn fmt(self) {}
        fn hash(self) {}
        fn read(self) {}
        fn write(self) {}
        fn row(self) {}
        fn row_mut(self) {}
        fn column(self) {}
        fn column_mut(self) {}
        fn unpack(self) {}
        fn unpack_mut(self) {}
        fn placed_before(self) {}
    }
    impl<T> Meddler for T {}

    #[derive(renamed::Leaf, ::core::clone::Clone, ::core::marker::Copy)]
    #[soa(crate = renamed)]
    #[repr(u8)]
    pub(super) enum Kind {
        Only,
    }

    #[derive(renamed::Soa)]
    #[soa(crate = renamed, pod, derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash))]
    pub(super) struct Row {
        pub(super) id: u32,
        #[soa(flatten)]
        pub(super) pair: [u8; 2],
    }

    #[derive(renamed::Soa)]
    #[soa(crate = renamed, pod, scalars_of = Row)]
    pub(super) struct Scalars {
        #[soa(before = pair)]
        pub(super) kind: Kind,
    }
}

#[test]
fn the_user_may_shadow_any_name_and_rename_the_crate() {
    let new = || shadowed::Row { id: 1, pair: [2, 3] };
    let event =
        soa_core::Collection::from_fn(1, shadowed::Scalars { kind: shadowed::Kind::Only }, |_| {
            round_trip(new())
        });
    assert!(*event == [new()]);
}
