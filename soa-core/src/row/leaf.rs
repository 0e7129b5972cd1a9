//! A leaf as a row of one column, so that arrays of leaves can be flattened.

/// Implements `Soa` and every capability that the type supports for a [`Leaf`](crate::Leaf).
///
/// A bound such as `for<'any> f32: Eq` may be false without being an error, and then turns its impl off.
#[doc(hidden)]
#[macro_export]
macro_rules! __leaf_row {
    ([$($generics:tt)*] $ty:ty) => {
        impl<'a, $($generics)*> $crate::Proxies<'a> for $ty {
            type Ref = &'a Self;
            type Mut = &'a mut Self;
            type Columns = &'a [Self];
            type ColumnsMut = &'a mut [Self];

            $crate::__leaf_row!(@build row Ref row_mut Mut column Columns column_mut ColumnsMut);

            #[inline]
            fn unpack(__column: &'a [Self], __to: &mut $crate::__private::Unpacker<'_>) {
                __to.unpack(__column);
            }
            #[inline]
            fn unpack_mut(__column: &'a mut [Self], __to: &mut $crate::__private::Unpacker<'_>) {
                __to.unpack_mut(__column);
            }
        }

        // SAFETY: the shape, the pointers and each function have one leaf, of this type.
        unsafe impl<$($generics)*> $crate::Soa for $ty {
            const SHAPE: &'static $crate::shape::Shape =
                &$crate::shape::Shape::of_leaf::<Self>(<Self as $crate::Leaf>::TYPE);
            type Pointers = $crate::__private::Pointer;

            #[inline(always)]
            unsafe fn read_row(__at: &mut $crate::__private::Cursor) -> Self {
                // SAFETY: the caller's promise.
                unsafe { __at.read() }
            }
            #[inline(always)]
            unsafe fn write_row(__row: &Self, __at: &mut $crate::__private::Cursor) {
                // SAFETY: the caller's promise.
                unsafe { __at.write(__row) }
            }
            #[inline(always)]
            fn share_row<'short>(__row: &'short $crate::Mut<'_, Self>) -> $crate::Ref<'short, Self> {
                __row
            }
        }

        // SAFETY: the row is one `Leaf`.
        unsafe impl<$($generics)*> $crate::PodRow for $ty {}

        impl<$($generics)*> $crate::CloneRow for $ty {
            #[inline]
            fn clone_row(__row: $crate::Ref<'_, Self>) -> Self {
                *__row
            }
        }

        impl<$($generics)*> $crate::DebugRow for $ty where for<'any> Self: ::core::fmt::Debug {
            fn fmt_row(__row: $crate::Ref<'_, Self>, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(__row, __f)
            }
        }

        impl<$($generics)*> $crate::PartialEqRow for $ty where for<'any> Self: ::core::cmp::PartialEq {
            #[inline]
            fn eq_rows(__a: $crate::Ref<'_, Self>, __b: $crate::Ref<'_, Self>) -> ::core::primitive::bool {
                ::core::cmp::PartialEq::eq(__a, __b)
            }
        }

        impl<$($generics)*> $crate::EqRow for $ty where for<'any> Self: ::core::cmp::Eq {}

        impl<$($generics)*> $crate::PartialOrdRow for $ty where for<'any> Self: ::core::cmp::PartialOrd {
            #[inline]
            fn partial_cmp_rows(
                __a: $crate::Ref<'_, Self>,
                __b: $crate::Ref<'_, Self>,
            ) -> ::core::option::Option<::core::cmp::Ordering> {
                ::core::cmp::PartialOrd::partial_cmp(__a, __b)
            }
        }

        impl<$($generics)*> $crate::OrdRow for $ty where for<'any> Self: ::core::cmp::Ord {
            #[inline]
            fn cmp_rows(__a: $crate::Ref<'_, Self>, __b: $crate::Ref<'_, Self>) -> ::core::cmp::Ordering {
                ::core::cmp::Ord::cmp(__a, __b)
            }
        }

        impl<$($generics)*> $crate::HashRow for $ty where for<'any> Self: ::core::hash::Hash {
            #[inline]
            fn hash_row<__H: ::core::hash::Hasher>(__row: $crate::Ref<'_, Self>, __state: &mut __H) {
                ::core::hash::Hash::hash(__row, __state);
            }
        }
    };
    (@build $($function:ident $form:ident)*) => {$(
        #[inline(always)]
        unsafe fn $function(__at: &mut $crate::__private::Cursor) -> <Self as $crate::Proxies<'a>>::$form {
            // SAFETY: the caller's promise.
            unsafe { __at.$function() }
        }
    )*};
}
