//! Field types whose tokens would mean another type inside generated code.

use std::fmt::Debug;

use soa_core::{Soa, SoaArray, SoaVec};

use crate::round_trip;

trait Own {
    type Boxed;
}

impl<T: ?Sized> Own for T {
    type Boxed = Box<T>;
}

#[test]
fn trait_objects_keep_the_lifetime_that_they_have_in_the_struct() {
    #[derive(Soa)]
    #[soa(derive(Debug))]
    struct Row<'a> {
        boxed: Box<dyn Debug>,
        projected: <dyn Debug as Own>::Boxed,
        borrowed: &'a dyn Debug,
    }
    #[derive(Soa)]
    #[soa(derive(Clone, Debug))]
    struct Raw {
        pointer: *const dyn Debug,
        nested: [(*const dyn Debug, u8); 1],
    }

    let local = 3;
    let row = Row { boxed: Box::new(1), projected: Box::new(2), borrowed: &local };
    let mut rows = SoaVec::from([round_trip(row)]);
    let place: &mut Box<dyn Debug + 'static> = rows.at_mut(0).projected;
    *place = Box::new("new");
    assert_eq!(format!("{rows:?}"), r#"[Row { boxed: 1, projected: "new", borrowed: 3 }]"#);

    let pointer: *const (dyn Debug + 'static) = &7;
    let raw = SoaVec::from([Raw { pointer, nested: [(pointer, 0)] }]).clone();
    assert!(std::ptr::addr_eq(*raw.at(0).pointer, raw.at(0).nested[0].0));
}

#[test]
#[allow(non_camel_case_types)]
fn generated_names_hide_no_name_in_a_field() {
    const __LEN: usize = 40;
    struct __Cursor([u64; 64]);
    struct __Unpacker([u64; 64]);
    struct Row__Arrays(u64);
    struct Row__Pointers(u64);
    #[derive(Soa)]
    struct Row(
        __Cursor,
        __Unpacker,
        Row__Arrays,
        Row__Pointers,
        [u8; __LEN],
        #[soa(flatten)] [u8; 2],
    );

    let row = |i: u64| {
        let (a, b) = (__Cursor([i; 64]), __Unpacker([i; 64]));
        Row(a, b, Row__Arrays(i), Row__Pointers(i), [9; __LEN], [1, 2])
    };
    let rows: SoaVec<Row> = SoaArray::new([0, 1, 2, 3].map(row)).into();
    for (i, row) in (0..).zip(&rows) {
        assert_eq!([row.0.0[63], row.1.0[63], row.2.0, row.3.0], [i; 4]);
        assert_eq!(*row.4, [9; 40]);
    }
}

#[test]
fn self_in_a_type_macro_is_the_struct() {
    trait Pick {
        type Picked;
    }
    macro_rules! picked {
        () => {
            <Self as Pick>::Picked
        };
    }
    #[derive(Soa)]
    struct Row {
        value: picked!(),
    }
    impl Pick for Row {
        type Picked = usize;
    }
    impl Pick for RowRef<'_> {
        type Picked = &'static u8;
    }

    let rows = SoaVec::from([round_trip(Row { value: 8 })]);
    let value: &usize = rows.at(0).value;
    assert_eq!((*value, rows.columns().value), (8, &[8][..]));
}

#[test]
fn type_macros_work_in_generic_public_and_flattened_fields() {
    let row = crate::WithMacros { open: [1_u8, 2], closed: [crate::Private(3), crate::Private(4)] };
    let rows = SoaVec::from([round_trip(row)]).clone();
    assert_eq!((rows.columns().open[1], rows.at(0).closed[1].0), (&[2][..], 4));
}
