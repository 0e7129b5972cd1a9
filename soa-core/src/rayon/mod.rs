//! Parallel iterators, sorts and collection, with the feature `rayon`.
//!
//! `par_iter`, `par_iter_mut`, `into_par_iter`, `par_drain`, `collect` and `par_extend` come from
//! rayon's prelude. Chunks, windows and sorts are methods of [`SoaSlice`].
//!
//! ```
//! use rayon::prelude::*;
//! use soa_core::{Soa, SoaVec};
//!
//! #[derive(Soa)]
//! struct Hit { id: u32 }
//!
//! let mut hits: SoaVec<Hit> = (0..100).into_par_iter().map(|id| Hit { id }).collect();
//! hits.par_iter_mut().for_each(|hit| *hit.id = 99 - *hit.id);
//! hits.par_sort_by_key(|hit| *hit.id);
//! assert!(hits.columns().id.is_sorted());
//! ```

mod iter;
mod owned;
mod sort;

pub use iter::{Divisible, Par};
pub use owned::ParOwned;

use crate::slice::{AnyView, Chunks, ChunksExact, Windows};
use crate::{Soa, SoaSlice, View, ViewMut};

macro_rules! pieces {
    ($($name:ident $serial:ident ($($mutable:tt)?) -> $iter:ty;)*) => {
        impl<T: Soa> SoaSlice<T> {$(
            #[doc = concat!("The parallel form of [`", stringify!($serial), "`](Self::", stringify!($serial), ").")]
            #[track_caller]
            pub fn $name(&$($mutable)? self, size: usize) -> Par<$iter> {
                Par(self.$serial(size))
            }
        )*}
    };
}

pieces! {
    par_chunks chunks() -> Chunks<View<'_, T>>;
    par_chunks_mut chunks_mut(mut) -> Chunks<ViewMut<'_, T>>;
    par_rchunks rchunks() -> Chunks<View<'_, T>>;
    par_rchunks_mut rchunks_mut(mut) -> Chunks<ViewMut<'_, T>>;
    par_chunks_exact chunks_exact() -> ChunksExact<View<'_, T>>;
    par_chunks_exact_mut chunks_exact_mut(mut) -> ChunksExact<ViewMut<'_, T>>;
    par_rchunks_exact rchunks_exact() -> ChunksExact<View<'_, T>>;
    par_rchunks_exact_mut rchunks_exact_mut(mut) -> ChunksExact<ViewMut<'_, T>>;
    par_windows windows() -> Windows<'_, T>;
}

impl<V: AnyView> Par<ChunksExact<V>> {
    /// The rows that fill no chunk.
    pub fn remainder(&self) -> View<'_, V::Row> {
        self.0.remainder.view()
    }

    /// The rows that fill no chunk, for as long as the chunks are borrowed. It leaves none behind.
    pub fn take_remainder(&mut self) -> V {
        core::mem::take(&mut self.0.remainder)
    }
}
