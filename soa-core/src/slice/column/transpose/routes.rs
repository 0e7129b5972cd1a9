//! Chooses the passes of x86-64 for a struct, while compiling.

use super::window::{Cut, OfRow};
use super::x86::*;
use super::{Pass, Route};
use crate::{SimdLevel, Soa};
#[cfg(feature = "alloc")]
use {
    super::bundles::BundlePass,
    super::window::{Bundle, Window},
    crate::bulk::Index,
};

/// The route through the `$step` for each `$k`, where that carries at least `$fewest` leaves. Only the
/// passes that it keeps are compiled.
macro_rules! route {
    ($fewest:expr, |$k:ident < 16| $step:expr) => { route!($fewest, |$k in 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15| $step) };
    ($fewest:expr, |$k:ident in $($n:literal)*| $step:expr) => {
        Route::through($fewest, &[$({ const $k: usize = $n; $step }),*])
    };
}

/// The bytes of the widest bundle on the [`bundle_route`], which is the first. It is 0 if there is none.
#[cfg(feature = "alloc")]
#[inline]
pub(super) const fn widest_bundle<T: Soa, const BYTES: usize>() -> usize {
    let first = &Bundle::<T, BYTES, 0>::WINDOW;
    if first.count >= 2 { first.bytes } else { 0 }
}

/// The route through the bundles of `T` that have at most `BYTES`, and the bytes of the widest.
#[cfg(feature = "alloc")]
#[inline]
pub(super) fn bundle_route<T: Soa, I: Index, const BYTES: usize>()
-> Option<(&'static Route<BundlePass<I>>, usize)> {
    const fn step<C: Cut, I: Index>() -> (&'static Window, BundlePass<I>) {
        match C::WINDOW.bytes {
            ..=16 => (&C::WINDOW, gather_16::<C, I>),
            17..=32 => (&C::WINDOW, gather_32::<C, I>),
            _ => (&C::WINDOW, gather_64::<C, I>),
        }
    }
    let route = &const { route!(2, |K < 16| step::<Bundle<T, BYTES, K>, I>()) };
    let needed = if BYTES > 32 { SimdLevel::Avx512 } else { SimdLevel::Avx2 };
    (route.count > 0 && SimdLevel::current() >= needed)
        .then_some((route, widest_bundle::<T, BYTES>()))
}

/// The route to convert `T` by, if the processor has the instructions.
#[inline]
pub(super) fn route<T: Soa, const SPLIT: bool>() -> Option<&'static Route> {
    macro_rules! step {
        ($convert:ident, $width:literal, $k:expr) => {
            (
                &OfRow::<T, $width, { $k }>::WINDOW,
                $convert::<T, OfRow<T, $width, { $k }>, SPLIT> as Pass,
            )
        };
    }
    let avx2 = &const {
        match size_of::<T>() {
            _ if !T::SHAPE.is_pod() => Route::BY_VALUE,
            ..32 => route!(1, |K in 0 1| step!(convert_16, 16, K)),
            _ => route!(1, |K < 16| step!(convert_32, 32, K)),
        }
    };
    let avx512 = &const {
        match size_of::<T>() {
            // Where one small square carries all that fits in planes, a large one is wasted.
            17..32 if OfRow::<T, 16, 0>::WINDOW.count == OfRow::<T, 64, 0>::WINDOW.count => None,
            17..32 if OfRow::<T, 16, 1>::WINDOW.count == OfRow::<T, 64, 0>::WINDOW.count => None,
            17.. if T::SHAPE.is_pod() => Some(route!(1, |K in 0 1 2 3 4 5 6 7| {
                // Where at most half a window is left, a smaller square does for it.
                let (whole, half) = (step!(convert_64, 64, K), step!(convert_32, 32, 2 * K));
                if size_of::<T>() >= 32 && half.0.count == whole.0.count { half } else { whole }
            })),
            _ => None,
        }
    };
    match SimdLevel::current() {
        SimdLevel::Avx512 => Some(avx512.as_ref().unwrap_or(avx2)),
        SimdLevel::Avx2 => Some(avx2),
        SimdLevel::Portable => None,
    }
}
