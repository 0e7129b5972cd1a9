//! Offsets, sizes and auto traits, against memoffset and static_assertions.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::MutexGuard;

use memoffset::offset_of;
use soa_core::shape::columns;
use soa_core::{
    Collection, DevicePtr, IntoIter, Iter, IterMut, Soa, SoaSlice, SoaVec, View, ViewMut,
};
use static_assertions::{
    assert_eq_align, assert_eq_size, assert_impl_all, assert_not_impl_any, const_assert_eq,
};

use crate::{Event, Hit, HitColumns, HitMut, HitRef, Vec3, hit};

#[derive(Soa)]
struct One<F>(F);

assert_eq_size!(DevicePtr<u8>, u64);
assert_eq_align!(DevicePtr<u8>, u64);
assert_impl_all!(DevicePtr<Rc<u8>>: Copy, Send, Sync);

// A proxy is a pointer for each column, and a view adds only a length.
assert_eq_size!(HitRef<'_>, HitMut<'_>, [usize; 11]);
assert_eq_size!(View<'_, Hit>, ViewMut<'_, Hit>, [usize; 12]);
assert_eq_size!(&SoaSlice<Hit>, &[Hit]);
assert_eq_size!(Option<SoaVec<Hit>>, SoaVec<Hit>);
const_assert_eq!(Hit::ALIGN, 128);

assert_impl_all!(View<'static, One<String>>: Copy);
assert_impl_all!(HitRef<'static>: Copy, Send, Sync);
assert_impl_all!(HitColumns<'static>: Copy, Send, Sync);
assert_impl_all!(Collection<Hit, Event>: Clone, Send, Sync, Unpin, std::panic::UnwindSafe);
assert_not_impl_any!(ViewMut<'static, Hit>: Clone);
assert_not_impl_any!(HitMut<'static>: Clone);
assert_not_impl_any!(SoaSlice<Hit>: Sized);

/// Asserts that each type on the left has the trait, and that none on the right has.
macro_rules! split {
    ($auto:ident: $($yes:ty),* ; $($no:ty),*) => {
        $(assert_impl_all!($yes: $auto);)*
        $(assert_not_impl_any!($no: $auto);)*
    };
}

type OnlySend = One<Cell<u8>>;
type OnlySync = One<MutexGuard<'static, u8>>;

split!(Send: SoaVec<OnlySend>, IntoIter<OnlySend>, ViewMut<'static, OnlySend>, IterMut<'static, OnlySend>;
    SoaVec<OnlySync>, IntoIter<OnlySync>, ViewMut<'static, OnlySync>, IterMut<'static, OnlySync>);
split!(Send: View<'static, OnlySync>, Iter<'static, OnlySync>, &SoaSlice<OnlySync>;
    View<'static, OnlySend>, Iter<'static, OnlySend>, &SoaSlice<OnlySend>);
split!(Sync: SoaVec<OnlySync>, View<'static, OnlySync>, ViewMut<'static, OnlySync>;
    SoaVec<OnlySend>, View<'static, OnlySend>, ViewMut<'static, OnlySend>);

#[test]
fn the_table_of_columns_has_the_offsets_of_the_struct() {
    let (pos, cov) = (offset_of!(Hit, pos), offset_of!(Hit, cov));
    let expected = [
        (offset_of!(Hit, good), 1),
        (pos + offset_of!(Vec3, x), 4),
        (pos + offset_of!(Vec3, y), 4),
        (pos + offset_of!(Vec3, z), 4),
        (cov, 8),
        (cov + 8, 8),
        (cov + 16, 8),
        (cov + 24, 8),
        (offset_of!(Hit, fired), 3),
        (offset_of!(Hit, charge), 2),
        (offset_of!(Hit, parent), 8),
    ];
    assert_eq!(columns::<Hit>().iter().map(|c| (c.offset, c.size)).collect::<Vec<_>>(), expected);
}

#[test]
fn a_collection_has_the_offsets_of_the_equivalent_c_struct() {
    #[repr(C, align(128))]
    struct Column([f32; 33]);
    #[repr(C)]
    struct Twin {
        x: Column,
        y: Column,
        z: Column,
    }

    let points = Collection::<Vec3>::zeroed(33);
    let (base, c) = (points.as_bytes().as_ptr().addr(), points.columns());
    let found = [c.x, c.y, c.z].map(|column| column.as_ptr().addr() - base);
    assert_eq!(found, [offset_of!(Twin, x), offset_of!(Twin, y), offset_of!(Twin, z)]);
    assert_eq!(points.as_bytes().len(), size_of::<Twin>());
}

#[test]
fn every_column_is_aligned_at_every_length() {
    let mut grown = SoaVec::new();
    for len in 0..300 {
        let fixed = Collection::<Hit, Event>::zeroed(len);
        assert_eq!(fixed.as_bytes().as_ptr().addr() % 128, 0);
        for column in 0..columns::<Hit>().len() {
            assert_eq!(fixed.column_bytes(column).as_ptr().addr() % 128, 0);
            assert_eq!(SoaSlice::<Hit>::column_bytes(&grown, column).as_ptr().addr() % 128, 0);
        }
        assert_eq!(grown.to_vec(), (0..len).map(hit).collect::<Vec<_>>());
        grown.push(hit(len));
    }
}

#[test]
fn a_vec_staggers_columns_whose_size_is_a_power_of_two() {
    let points = SoaVec::<Vec3>::with_capacity(1024);
    let c = points.columns();
    assert_eq!(c.y.as_ptr().addr() - c.x.as_ptr().addr(), 4096 + 128);
}
