//! Several operands as one.

use core::ptr::NonNull;

use super::Operand;
use super::rows::{Lengths, Rows};
use crate::Error;
use crate::row::cursor::Pointer;

/// The greatest common factor.
const fn common_factor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { common_factor(b, a % b) }
}

macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $name:ident $i:tt $($rest:tt)*) => {
        tuples!(@one $($done)* $name $i);
        tuples!([$($done)* $name $i] $($rest)*);
    };
    (@one $($name:ident $i:tt)*) => {
        impl<$($name: Operand),*> Operand for ($($name,)*) {
            type Item = ($($name::Item,)*);
            type Rows = ($($name::Rows,)*);

            #[inline]
            fn into_rows(self) -> Self::Rows {
                ($(self.$i.into_rows(),)*)
            }
        }

        // SAFETY: the exclusive columns are those of each member in turn, and are separate borrows.
        #[allow(unused_assignments)]
        unsafe impl<$($name: Rows),*> Rows for ($($name,)*) {
            type Item = ($($name::Item,)*);
            const EXCLUSIVE: usize = 0 $(+ $name::EXCLUSIVE)*;
            const STRIDED: bool = false $(|| $name::STRIDED)*;
            const TILE: usize = {
                let mut tile = 1;
                $(tile *= $name::TILE / common_factor(tile, $name::TILE);)*
                tile
            };
            const RUN: usize = {
                let mut run = 0;
                $(run = common_factor(run, $name::RUN);)*
                run
            };

            #[inline]
            fn measure(&self, lengths: &mut Lengths) -> Result<(), Error> {
                $(self.$i.measure(lengths)?;)*
                Ok(())
            }

            fn split_at(self, mid: usize) -> (Self, Self) {
                let halves = ($(self.$i.split_at(mid),)*);
                (($(halves.$i.0,)*), ($(halves.$i.1,)*))
            }

            #[inline(always)]
            fn exclusive(&self, mut k: usize, len: usize) -> (Pointer, usize) {
                $(
                    if k < $name::EXCLUSIVE {
                        return self.$i.exclusive(k, len);
                    }
                    k -= $name::EXCLUSIVE;
                )*
                (NonNull::dangling(), 0)
            }

            #[inline(always)]
            unsafe fn rebind(&mut self, mut starts: &[Pointer]) {
                $(
                    // SAFETY: `starts` now begins at this member's columns.
                    unsafe { self.$i.rebind(starts) };
                    starts = if $name::EXCLUSIVE < starts.len() { &starts[$name::EXCLUSIVE..] } else { &[] };
                )*
            }

            #[inline(always)]
            unsafe fn item(&self, i: usize) -> Self::Item {
                // SAFETY: the caller's promise holds for each member.
                unsafe { ($(self.$i.item(i),)*) }
            }

            #[inline(always)]
            unsafe fn run_item(&self, first: usize, i: usize) -> Self::Item {
                // SAFETY: the caller's promise holds for each member.
                unsafe { ($(self.$i.run_item(first, i),)*) }
            }
        }
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
