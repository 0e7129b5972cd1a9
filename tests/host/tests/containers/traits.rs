//! The standard traits and conversions.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::{BinaryHeap, HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::panic::UnwindSafe;
use std::rc::Rc;
use std::sync::{Arc, MutexGuard};

use soa_core::slice::{Chunks, Windows};
use soa_core::{
    Collection, Drain, IntoIter, Iter, IterMut, Soa, SoaArray, SoaSlice, SoaVec, View, ViewMut,
    soa_vec,
};
use static_assertions::{assert_impl_all, assert_not_impl_any};

use crate::ledger::{live_rows, row};
use crate::{Plain, plain, twins};

#[test]
fn lists_compare_print_and_hash_as_vec_does() {
    let ids: [&[usize]; 6] = [&[], &[1], &[1, 2], &[1, 2, 3], &[2], &[1, 3]];
    let lists = ids.map(|ids| Vec::from_iter(ids.iter().copied().map(plain)));
    let hasher = RandomState::new();
    for a in &lists {
        let ours = SoaVec::from(&a[..]);
        assert_eq!(format!("{ours:#?}"), format!("{a:#?}"));
        assert_eq!(hasher.hash_one(&ours), hasher.hash_one(a));
        for b in &lists {
            let other = SoaVec::from(&b[..]);
            assert_eq!(
                [ours == other, ours == *b, *a == other, ours.view() == other, *ours == b[..]],
                [a == b; 5]
            );
            assert_eq!((ours.cmp(&other), ours.partial_cmp(b)), (a.cmp(b), a.partial_cmp(b)));
        }
    }
}

#[test]
fn a_nan_is_unordered_and_unequal() {
    let rows = soa_vec![1.0, f32::NAN];
    assert!(rows != rows.clone() && !rows.is_sorted());
    assert_eq!(rows.partial_cmp(&[1.0, 2.0]), None);
}

#[test]
fn a_list_is_a_key_that_its_slice_finds() {
    let set = HashSet::from([twins(2).1]);
    assert!(set.contains(&*twins(3).1.slice(..2)));
    let rows = twins(2).1;
    assert_eq!(Cow::Borrowed(rows.as_slice()).into_owned(), rows);
}

#[test]
fn conversions_keep_the_rows() {
    let (model, ours) = twins(3);
    let array: [Plain; 3] = ours.clone().try_into().unwrap();
    let all = [
        SoaVec::from(array),
        SoaVec::from(&array),
        SoaVec::from(SoaArray::from(array)),
        SoaVec::from(Box::<[Plain]>::from(ours.clone())),
        SoaVec::from(VecDeque::from(ours.clone())),
        SoaVec::from(ours.clone().into_vec()),
        SoaVec::from(ours.clone().leak()),
        Collection::from(&ours).to_soa_vec(),
    ];
    assert!(all.iter().all(|rows| *rows == model));
    assert_eq!(<[Plain; 2]>::try_from(ours).unwrap_err(), model);
}

#[test]
fn a_collection_has_the_slice_methods() {
    let (mut model, ours) = twins(40);
    let mut fixed = Collection::from(&ours);
    model.sort();
    fixed.sort();
    assert_eq!(fixed.as_bytes(), Collection::from(&model[..]).as_bytes());
}

#[test]
fn the_rest_of_an_owning_iterator_can_be_changed() {
    let mut rows = soa_vec![row(1), row(2), row(3)].into_iter();
    rows.next();
    rows.as_mut_slice().set(1, row(9));
    assert_eq!(Vec::from_iter(rows), [row(2), row(9)]);
    assert_eq!(live_rows(), 0);
}

#[derive(Soa)]
struct One<F>(F);

macro_rules! threads {
    ($field:ty: owners $owners:tt, shared $shared:tt) => {
        threads!(@all $owners Vec<One<$field>>, SoaVec<One<$field>>, SoaSlice<One<$field>>, SoaArray<One<$field>, 2>,
            IntoIter<One<$field>>, Drain<'static, One<$field>>, ViewMut<'static, One<$field>>,
            IterMut<'static, One<$field>>, Chunks<ViewMut<'static, One<$field>>>, OneMut<'static, $field>);
        threads!(@all $shared &'static [One<$field>], View<'static, One<$field>>, Iter<'static, One<$field>>,
            Windows<'static, One<$field>>, OneRef<'static, $field>);
    };
    (@all $traits:tt $($ty:ty),*) => { $(threads!(@one $traits $ty);)* };
    (@one [$($has:ident)* ; $($lacks:ident)*] $ty:ty) => {
        $(assert_impl_all!($ty: $has);)*
        $(assert_not_impl_any!($ty: $lacks);)*
    };
}

threads!(String: owners [Send Sync;], shared [Send Sync;]);
threads!(Rc<u8>: owners [; Send Sync], shared [; Send Sync]);
threads!(Cell<u8>: owners [Send; Sync], shared [; Send Sync]);
threads!(MutexGuard<'static, u8>: owners [Sync; Send], shared [Send Sync;]);
assert_impl_all!(SoaVec<Plain>: Unpin, UnwindSafe);
assert_not_impl_any!(SoaVec<Plain, &'static bumpalo::Bump>: Send, Sync);

#[test]
fn lists_convert_to_shared_slices_and_heaps() {
    let (model, ours) = twins(5);
    assert_eq!(*Rc::<[Plain]>::from(ours.clone()), model);
    assert_eq!(*Arc::<[Plain]>::from(ours.clone()), model);
    assert_eq!(BinaryHeap::from(ours.clone()).peek(), model.iter().max());
    assert_eq!(Vec::from(ours.as_slice()), model);
    assert_eq!(Vec::from(ours.slice(1..)), model[1..]);
    assert_eq!(SoaVec::from(Cow::from(&model)), ours);
}

#[test]
fn a_list_extends_from_proxies() {
    let (model, ours) = twins(3);
    let mut longer = SoaVec::<Plain>::new();
    longer.extend(&ours);
    longer.extend(ours.iter().skip(1));
    assert_eq!(longer, [&model[..], &model[1..]].concat());
}

#[test]
fn a_proxy_compares_with_a_row_in_any_form() {
    let ((model, shared), (_, mut mutable)) = (twins(3), twins(3));
    for (i, j) in [(0, 0), (0, 1), (2, 1)] {
        let expected = (model[i] == model[j], model[i] < model[j]);
        assert_eq!((shared.at(i) == model[j], shared.at(i) < model[j]), expected);
        assert_eq!((mutable.at_mut(i) == shared.at(j), mutable.at_mut(i) < shared.at(j)), expected);
        assert_eq!(shared.at(i) == mutable.at_mut(j), expected.0);
    }
}

#[test]
fn rows_swap_with_structs() {
    let (mut model, mut ours) = twins(2);
    let mut others = [plain(7), plain(8)];
    ours.swap_with_slice(&mut others);
    assert_eq!((&ours.to_vec()[..], &others[..]), (&[plain(7), plain(8)][..], &model[..]));
    ours.swap_with_slice(&mut model);
    assert_eq!((ours.to_vec(), model), (others.to_vec(), vec![plain(7), plain(8)]));
    let uneven = std::panic::catch_unwind(move || ours.swap_with_slice(&mut others[..1]));
    assert!(uneven.is_err());
}

#[test]
fn errors_convert_to_those_of_io() {
    let overflow = SoaVec::<Plain>::new().try_reserve(usize::MAX).unwrap_err();
    assert_eq!(io::Error::from(overflow).kind(), io::ErrorKind::OutOfMemory);
    let short = Collection::<Plain>::from_bytes(&[], 1).unwrap_err();
    let converted = io::Error::from(short);
    assert_eq!(
        (converted.kind(), converted.to_string()),
        (io::ErrorKind::InvalidData, short.to_string())
    );
}
