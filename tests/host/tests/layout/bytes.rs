//! Collections and views made from bytes.

use std::mem::offset_of;

use soa_core::{AlignedBytes, Collection, Leaf, Soa, SoaVec, View, ViewMut};

use crate::{Event, Hit, hit};

fn event(len: usize) -> Collection<Hit, Event> {
    Collection::from_fn(len, Event { total: 2.5, closed: true }, hit)
}

/// The message for these bytes, which every way of opening them must agree on.
fn refusal(bytes: &[u8], len: usize) -> String {
    let mut aligned = AlignedBytes::copy_of(bytes, 128).unwrap();
    let message = Collection::<Hit, Event>::from_bytes(bytes, len).unwrap_err().to_string();
    assert_eq!(
        View::<Hit>::from_bytes_with_scalars::<Event>(&aligned, len).unwrap_err().to_string(),
        message
    );
    assert_eq!(
        ViewMut::<Hit>::from_bytes_with_scalars::<Event>(&mut aligned, len)
            .unwrap_err()
            .to_string(),
        message
    );
    message
}

fn with_byte(member: &str, offset: usize, value: u8) -> Vec<u8> {
    let event = event(20);
    let mut bytes = event.as_bytes().to_vec();
    bytes[event.layout().member(member).unwrap().offset + offset] = value;
    bytes
}

#[test]
fn bytes_round_trip_from_any_alignment() {
    for len in [0, 1, 33, 128] {
        let original = event(len);
        let shifted = [&[0], original.as_bytes()].concat();
        assert_eq!(Collection::<Hit, Event>::from_bytes(&shifted[1..], len).unwrap(), original);
    }
}

#[test]
fn a_view_uses_the_bytes_in_place() {
    let mut bytes = AlignedBytes::copy_of(event(33).as_bytes(), 128).unwrap();
    let (mut rows, scalars) =
        ViewMut::<Hit>::from_bytes_with_scalars::<Event>(&mut bytes, 33).unwrap();
    *rows.at_mut(32).cov[1][0] = -1.0;
    *scalars.total = 9.0;

    let (rows, scalars) = View::<Hit>::from_bytes_with_scalars::<Event>(&bytes, 33).unwrap();
    assert_eq!((*rows.at(32).cov[1][0], *scalars.total), (-1.0, 9.0));
    assert_eq!(rows.columns().good.as_ptr().addr(), bytes.as_ptr().addr());
}

#[test]
fn no_bytes_make_a_view_of_no_rows() {
    let rows = View::<Hit>::from_bytes(&[], 0).unwrap();
    assert!(rows.is_empty() && rows.columns().parent.as_ptr().is_aligned());
}

#[test]
fn the_wrong_size_is_refused() {
    let bytes = event(20).as_bytes().to_vec();
    assert_eq!(
        refusal(&bytes[1..], 20),
        "the buffer is too short: 20 rows need 2304 bytes, but it has 2303"
    );
    assert!(
        refusal(&bytes, 10)
            .starts_with("the buffer is too long: 10 rows need 1664 bytes, but it has 2304")
    );
    assert!(refusal(&bytes, usize::MAX).starts_with("capacity overflow"));
}

#[test]
fn a_view_refuses_misaligned_bytes() {
    let bytes = AlignedBytes::zeroed(8 + 1408, 128).unwrap();
    let error = View::<Hit>::from_bytes(&bytes[8..], 1).unwrap_err().to_string();
    assert!(
        error.starts_with("the buffer is misaligned: it starts 8 bytes past a multiple of 128"),
        "{error}"
    );
}

#[test]
fn an_invalid_bool_or_enum_is_refused_by_name() {
    let message = |member, offset, value| refusal(&with_byte(member, offset, value), 20);
    assert_eq!(
        message("good", 19, 2),
        "column `good` holds 2 in row 19, which is not a valid `bool`"
    );
    assert_eq!(
        message("fired", 7, 255),
        "column `fired` holds 255 in row 2, which is not a valid `[bool; 3]`"
    );
    assert_eq!(
        message("charge", 2, 2),
        "column `charge` holds 2 in row 1, which is not a valid `layout::Charge`"
    );
    assert_eq!(message("closed", 0, 7), "scalar `closed` holds 7, which is not a valid `bool`");
}

#[test]
fn an_array_of_structs_is_checked_field_by_field() {
    let check = |changes: &[(usize, usize)]| {
        let mut bytes = vec![0; 3 * size_of::<Hit>()];
        changes.iter().for_each(|(row, offset)| bytes[row * size_of::<Hit>() + offset] = 7);
        soa_core::__private::check_structs::<Hit>(&bytes).map_err(|error| error.to_string())
    };
    assert_eq!(check(&[(0, offset_of!(Hit, pos)), (2, offset_of!(Hit, parent))]), Ok(()));
    for (name, offset) in [
        ("good", offset_of!(Hit, good)),
        ("fired", offset_of!(Hit, fired) + 2),
        ("charge", offset_of!(Hit, charge)),
    ] {
        let error = check(&[(2, offset)]).unwrap_err();
        assert!(error.starts_with(&format!("column `{name}` holds 7 in row 2")), "{error}");
    }
}

#[test]
fn exactly_the_variants_of_a_sparse_enum_are_valid() {
    #[derive(Leaf, Clone, Copy)]
    #[repr(u8)]
    enum Ascending {
        A = 1,
        B = 2,
        C = 200,
    }
    #[derive(Leaf, Clone, Copy)]
    #[repr(i8)]
    enum Shuffled {
        A = 2,
        B = -56,
        C = 1,
    }

    for value in 0..=255 {
        let valid = [1, 2, 200].contains(&value);
        assert_eq!(Collection::<Ascending>::from_bytes(&[value; 128], 128).is_ok(), valid);
        assert_eq!(Collection::<Shuffled>::from_bytes(&[value; 128], 128).is_ok(), valid);
    }
}

#[test]
fn equal_contents_give_equal_bytes() {
    let clean = event(20);
    let dirty = Collection::<Hit, Event>::from_bytes(&with_byte("good", 20, 0xAB), 20).unwrap();
    let rows: SoaVec<Hit> = (0..20).map(hit).collect();
    let copied = Collection::from_slice(&rows, Event { total: 2.5, closed: true });
    for other in [dirty, copied, clean.clone()] {
        assert_eq!(other.as_bytes(), clean.as_bytes());
    }
}

#[test]
fn a_bytemuck_type_is_one_column() {
    #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Rgb(u8, u8, u8);
    #[derive(Soa)]
    #[soa(pod)]
    struct Pixel<Extra: bytemuck::Pod>(Rgb, Extra);

    let pixels = Collection::from_fn(2, (), |i| Pixel(Rgb(1, 2, i as u8), [Rgb(7, 8, 9)]));
    assert_eq!(pixels.column_bytes(0), [1, 2, 0, 1, 2, 1]);
    assert_eq!(*pixels.at(1).1, [Rgb(7, 8, 9)]);
}

#[test]
fn slices_of_unequal_length_make_no_view() {
    let columns = crate::Vec3Columns { x: &[1.0, 2.0], y: &[1.0, 2.0], z: &[1.0] };
    let error = View::<crate::Vec3>::from_columns(columns).unwrap_err();
    assert_eq!(error.to_string(), "column `z` has 1 rows, but column `x` has 2");
}
