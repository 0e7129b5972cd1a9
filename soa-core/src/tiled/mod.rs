//! The blocked layout.

/// Rows in tiles of `N`.
pub struct Tiled<T, const N: usize>(core::marker::PhantomData<T>);
