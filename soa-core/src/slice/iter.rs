//! Iterators over borrowed rows.

use core::marker::PhantomData;
use core::ops::Range;

use super::table::Table;
use super::{SoaSlice, View, ViewMut};
use crate::{Mut, Ref, Soa};

/// An iterator over shared rows.
#[must_use = "iterators are lazy"]
pub struct Iter<'a, T: Soa> {
    /// Holds the live rows `rest`, shared for `'a`.
    table: Table<T>,
    rest: Range<usize>,
    borrows: PhantomData<&'a T>,
}

/// An iterator over mutable rows.
#[must_use = "iterators are lazy"]
pub struct IterMut<'a, T: Soa> {
    /// Holds the live rows `rest`, which nothing else uses during `'a`.
    table: Table<T>,
    rest: Range<usize>,
    borrows: PhantomData<&'a mut T>,
}

macro_rules! iterator {
    ($name:ident of $view:ident, $item:ident, $row:ident) => {
        impl<'a, T: Soa> $name<'a, T> {
            #[inline(always)]
            fn take_row(
                &mut self,
                pick: impl FnOnce(&mut Range<usize>) -> Option<usize>,
            ) -> Option<$item<'a, T>> {
                let i = pick(&mut self.rest)?;
                // SAFETY: `i` has just left `rest`, so its borrow passes to the proxy.
                Some(unsafe { self.table.$row(i) })
            }
        }

        impl<'a, T: Soa> IntoIterator for $view<'a, T> {
            type Item = $item<'a, T>;
            type IntoIter = $name<'a, T>;

            #[inline]
            fn into_iter(self) -> $name<'a, T> {
                $name { table: *self.table(), rest: 0..self.len(), borrows: PhantomData }
            }
        }

        impl<'a, T: Soa> Iterator for $name<'a, T> {
            type Item = $item<'a, T>;

            #[inline(always)]
            fn next(&mut self) -> Option<Self::Item> {
                self.take_row(Iterator::next)
            }

            #[inline]
            fn nth(&mut self, n: usize) -> Option<Self::Item> {
                self.take_row(|rest| rest.nth(n))
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.rest.size_hint()
            }

            #[inline]
            fn count(self) -> usize {
                self.rest.len()
            }

            #[inline]
            fn last(mut self) -> Option<Self::Item> {
                self.next_back()
            }
        }

        impl<T: Soa> DoubleEndedIterator for $name<'_, T> {
            #[inline(always)]
            fn next_back(&mut self) -> Option<Self::Item> {
                self.take_row(DoubleEndedIterator::next_back)
            }

            #[inline]
            fn nth_back(&mut self, n: usize) -> Option<Self::Item> {
                self.take_row(|rest| rest.nth_back(n))
            }
        }

        impl<T: Soa> ExactSizeIterator for $name<'_, T> {}
        impl<T: Soa> core::iter::FusedIterator for $name<'_, T> {}
    };
}

iterator!(Iter of View, Ref, row);
iterator!(IterMut of ViewMut, Mut, row_mut);

impl<T: Soa> Clone for Iter<'_, T> {
    fn clone(&self) -> Self {
        Self { rest: self.rest.clone(), ..*self }
    }
}

impl<'a, T: Soa> IntoIterator for &'a SoaSlice<T> {
    type Item = Ref<'a, T>;
    type IntoIter = Iter<'a, T>;

    #[inline]
    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

impl<'a, T: Soa> IntoIterator for &'a mut SoaSlice<T> {
    type Item = Mut<'a, T>;
    type IntoIter = IterMut<'a, T>;

    #[inline]
    fn into_iter(self) -> IterMut<'a, T> {
        self.iter_mut()
    }
}
