//! Macros for the trait impls that the iterators share.

/// `count` and `last` of an iterator that knows its length and has two ends.
macro_rules! counts_without_walking {
    () => {
        #[inline]
        fn count(self) -> usize {
            self.len()
        }

        #[inline]
        fn last(mut self) -> Option<Self::Item> {
            let last = self.next_back();
            // A value that is already being returned would leak if this drop panicked.
            drop(self);
            last
        }
    };
}

/// Makes `$ty` a double-ended, exact-size, fused iterator over the items of one of its fields,
/// which `$convert` turns into its own.
macro_rules! forward_iterator {
    ([$($generics:tt)*] $ty:ty => $field:tt: $item:ty) => {
        forward_iterator!([$($generics)*] $ty => $field: $item, |_this, item| item);
    };
    ([$($generics:tt)*] $ty:ty => $field:tt: $item:ty, |$this:ident, $inner:ident| $convert:expr $(, { $($more:tt)* })?) => {
        impl<$($generics)*> Iterator for $ty {
            type Item = $item;

            forward_iterator!(@step next() $field, |$this, $inner| $convert);
            forward_iterator!(@step nth(n) $field, |$this, $inner| $convert);

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.$field.size_hint()
            }

            counts_without_walking!();
            $($($more)*)?
        }

        impl<$($generics)*> DoubleEndedIterator for $ty {
            forward_iterator!(@step next_back() $field, |$this, $inner| $convert);
            forward_iterator!(@step nth_back(n) $field, |$this, $inner| $convert);
        }

        impl<$($generics)*> ExactSizeIterator for $ty {}
        impl<$($generics)*> core::iter::FusedIterator for $ty {}
    };
    (@step $method:ident($($n:ident)?) $field:tt, |$this:ident, $inner:ident| $convert:expr) => {
        #[inline(always)]
        fn $method(&mut self $(, $n: usize)?) -> Option<Self::Item> {
            let ($inner, $this) = (self.$field.$method($($n)?)?, &*self);
            Some($convert)
        }
    };
}

/// Prints `$ty` as `$name($shown)`.
macro_rules! debug_as {
    ([$($generics:tt)*] $ty:ty, $name:literal, |$this:ident| $shown:expr) => {
        impl<$($generics)*> core::fmt::Debug for $ty {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                let $this = self;
                f.debug_tuple($name).field(&$shown).finish()
            }
        }
    };
}
