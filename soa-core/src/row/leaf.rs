//! A leaf as a row of one column, so that arrays of leaves can be flattened.

/// Implements `Soa` and every capability that the type supports for a [`Leaf`](crate::Leaf).
///
/// A bound such as `for<'any> f32: Eq` may be false without being an error, and then turns its impl off.
#[doc(hidden)]
#[macro_export]
macro_rules! __leaf_row {
    ([$($generics:tt)*] $ty:ty) => {
        $crate::__leaf_row!(@any [$($generics)*] $ty, $crate::shape::Shape::of_leaf::<Self>(<Self as $crate::Leaf>::TYPE));

        // SAFETY: the row is one `Leaf`.
        unsafe impl<$($generics)*> $crate::PodRow for $ty {}
    };
    (@any [$($generics:tt)*] $ty:ty, $shape:expr) => {
        impl<'a, $($generics)*> $crate::Proxies<'a> for $ty {
            type Ref = &'a Self;
            type Mut = &'a mut Self;
            type Columns = &'a [Self];
            type ColumnsMut = &'a mut [Self];

            $crate::__leaf_row!(@build row Ref row_mut Mut column Columns column_mut ColumnsMut);

            #[inline]
            fn unpack(__column: &'a [Self], __to: &mut $crate::__private::Unpacker<'_>) {
                $crate::__private::Unpacker::unpack(__to, __column);
            }
            #[inline]
            fn unpack_mut(__column: &'a mut [Self], __to: &mut $crate::__private::Unpacker<'_>) {
                $crate::__private::Unpacker::unpack_mut(__to, __column);
            }
        }

        // SAFETY: the shape, the pointers and each function have one leaf, of this type.
        unsafe impl<$($generics)*> $crate::Soa for $ty {
            const SHAPE: &'static $crate::shape::Shape = &$shape;
            type Pointers = $crate::__private::Pointer;
            type Arrays<const __LEN: ::core::primitive::usize> = [Self; __LEN];

            #[inline(always)]
            unsafe fn read_row(__at: &mut $crate::__private::Cursor) -> Self {
                // SAFETY: the caller's promise.
                unsafe { $crate::__private::Cursor::read(__at) }
            }
            #[inline(always)]
            unsafe fn write_row(__row: &Self, __at: &mut $crate::__private::Cursor) {
                // SAFETY: the caller's promise.
                unsafe { $crate::__private::Cursor::write(__at, __row) }
            }
        }

        $crate::__leaf_row!(@as_row [$($generics)*] $ty: $ty, false);
        $crate::__leaf_row!(@as_row [$($generics)*] $ty: &$ty, true);
        $crate::__leaf_row!(@as_row [$($generics)*] $ty: &mut $ty, true);
        // SAFETY: a value is its own leaf, and `&mut` reaches it exclusively.
        unsafe impl<$($generics)*> $crate::AsRowMut for $ty {}
        // SAFETY: this is the mutable proxy.
        unsafe impl<$($generics)*> $crate::AsRowMut for &mut $ty {}

        $crate::__leaf_serde!([$($generics)*] $ty);

        impl<$($generics)*> $crate::CloneRow for $ty where for<'any> Self: ::core::clone::Clone {
            #[inline]
            fn clone_row(__row: $crate::Ref<'_, Self>) -> Self {
                ::core::clone::Clone::clone(__row)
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
    (@as_row [$($generics:tt)*] $ty:ty: $form:ty, $is_proxy:literal) => {
        // SAFETY: the forms are the row itself and its two proxies.
        unsafe impl<$($generics)*> $crate::AsRow for $form {
            type Row = $ty;
            const IS_PROXY: ::core::primitive::bool = $is_proxy;
        }
    };
    (@build $($function:ident $form:ident)*) => {$(
        #[inline(always)]
        unsafe fn $function(__at: &mut $crate::__private::Cursor) -> <Self as $crate::Proxies<'a>>::$form {
            // SAFETY: the caller's promise.
            unsafe { $crate::__private::Cursor::$function(__at) }
        }
    )*};
}

/// With the feature `serde`, another macro of this name lets a leaf be stored.
#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __leaf_serde {
    ($($ignored:tt)*) => {};
}
