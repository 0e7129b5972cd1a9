//! Structs whose shapes take different paths.

use std::fmt::Debug;

use fastrand::Rng;
use soa_core::{CloneRow, DebugRow, PartialEqRow, Soa};

pub trait Random {
    fn random(rng: &mut Rng) -> Self;
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        impl Random for $ty {
            fn random(rng: &mut Rng) -> Self {
                rng.$ty(..)
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 u128);

impl Random for bool {
    fn random(rng: &mut Rng) -> Self {
        rng.bool()
    }
}

impl Random for Box<u32> {
    fn random(rng: &mut Rng) -> Self {
        Box::new(rng.u32(..))
    }
}

impl<F: Random, const N: usize> Random for [F; N] {
    fn random(rng: &mut Rng) -> Self {
        std::array::from_fn(|_| F::random(rng))
    }
}

pub trait Row: Random + CloneRow + DebugRow + PartialEqRow + Clone + Debug + PartialEq {}

pub fn random_rows<T: Random>(rng: &mut Rng, len: usize) -> Vec<T> {
    (0..len).map(|_| T::random(rng)).collect()
}

macro_rules! rows {
    ($($(#[$attribute:meta])* $name:ident { $($(#[$flatten:meta])? $field:ident: $ty:ty),* })*) => {$(
        #[derive(Soa, Clone, Debug, PartialEq)]
        #[soa(derive(Debug, PartialEq))]
        $(#[$attribute])*
        pub struct $name { $($(#[$flatten])? pub $field: $ty),* }

        impl Random for $name {
            #[allow(unused_variables)]
            fn random(rng: &mut Rng) -> Self {
                Self { $($field: Random::random(rng)),* }
            }
        }

        impl Row for $name {}
    )*};
}

rows! {
    #[soa(pod)] Empty {}
    #[soa(pod)] Narrow { a: u32, b: u16, c: bool }
    #[soa(pod)] Triple { #[soa(flatten)] a: [u32; 3] }
    #[soa(pod)] Five { #[soa(flatten)] a: [u8; 2], b: [u8; 3] }
    // Leaves that are packed in parts, or copied in pieces.
    #[soa(pod)] Arrays { a: [u16; 3], b: [u8; 5], c: [u8; 9], d: [u8; 17], e: [u8; 33], f: [u8; 64], g: [u8; 65], h: [u8; 97], i: [u8; 129] }
    #[soa(pod)] Sixteen { a: u64, b: u32, c: u8, d: u8, e: u16 }
    // Two windows that overlap.
    #[soa(pod)] Twenty { #[soa(flatten)] a: [u32; 4], b: u8, c: u8 }
    #[soa(pod)] Forty { #[soa(flatten)] a: [u32; 9], b: u16, c: u8, d: bool }
    #[soa(pod)] Mixed { #[soa(flatten)] a: [u32; 9], #[soa(flatten)] b: [u64; 2], c: u16, d: u8 }
    // Holes between the leaves, and leaves that are in no plane.
    #[soa(pod)] #[repr(C)] Padded { a: u8, b: u64, c: u16, d: [u8; 3], e: u32, f: u128, g: [u32; 3], none: [u8; 0], h: bool }
    // An odd size, and leaves that straddle planes and windows.
    #[soa(pod, align = 1)] #[repr(C)] Bytes { a: u8, b: [u8; 2], c: [u8; 2], d: [u8; 4], #[soa(flatten)] e: [u8; 19], f: [u8; 8], g: [u8; 24], h: [u8; 8], #[soa(flatten)] i: [u8; 3] }
    #[soa(pod)] Wide { #[soa(flatten)] a: [u32; 37], #[soa(flatten)] b: [u64; 3], c: u16 }
    #[soa(derive(Clone))] Boxed { a: u32, b: Box<u32>, c: u8, d: u64 }
}

/// Calls the generic function `$test` for each struct.
macro_rules! for_each_shape {
    ($test:ident) => {
        $crate::rows::for_each_shape!($test: Empty Narrow Triple Five Arrays Sixteen Twenty Forty Mixed Padded Bytes Wide Boxed)
    };
    ($test:ident: $($row:ident)*) => {{
        $($crate::at_each_level_and_length($test::<$crate::rows::$row>);)*
    }};
}
pub(crate) use for_each_shape;
