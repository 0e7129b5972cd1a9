//! The stored forms of leaves and of flattened arrays.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use ::serde::de::{Error, SeqAccess, Visitor};
use ::serde::ser::SerializeTuple;
use ::serde::{Deserializer, Serialize, Serializer};

use super::support::{AllColumns, Column, Nested, OneRow, assemble};
use super::{DeserializeColumns, SerializeRow};
use crate::{Columns, Ref};

/// Implements the two traits for a row of one column, if the type has serde's own.
#[doc(hidden)]
#[macro_export]
macro_rules! __leaf_serde {
    ([$($generics:tt)*] $ty:ty) => {
        const _: () = {
            use $crate::__private::serde::{Vec as __Vec, library as __serde};

            impl<$($generics)*> $crate::serde::SerializeRow for $ty where for<'any> Self: __serde::Serialize {
                #[inline]
                fn serialize_row<__S: __serde::Serializer>(
                    __row: $crate::Ref<'_, Self>,
                    __serializer: __S,
                ) -> ::core::result::Result<__S::Ok, __S::Error> {
                    __serde::Serialize::serialize(__row, __serializer)
                }

                fn serialize_columns<__S: __serde::Serializer>(
                    __column: $crate::Columns<'_, Self>,
                    __serializer: __S,
                ) -> ::core::result::Result<__S::Ok, __S::Error> {
                    __serde::Serialize::serialize(__column, __serializer)
                }
            }

            impl<'de, $($generics)*> $crate::serde::DeserializeColumns<'de> for $ty where Self: __serde::Deserialize<'de> {
                fn deserialize_columns<__D: __serde::Deserializer<'de>>(
                    __deserializer: __D,
                ) -> ::core::result::Result<__Vec<Self>, __D::Error> {
                    <__Vec<Self> as __serde::Deserialize<'de>>::deserialize(__deserializer)
                }
            }
        };
    };
}

#[inline]
fn write_tuple<S: Serializer, const N: usize>(
    elements: [impl Serialize; N],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut tuple = serializer.serialize_tuple(N)?;
    for element in &elements {
        tuple.serialize_element(element)?;
    }
    tuple.end()
}

impl<T: SerializeRow, const N: usize> SerializeRow for [T; N] {
    #[inline]
    fn serialize_row<S: Serializer>(row: Ref<'_, Self>, serializer: S) -> Result<S::Ok, S::Error> {
        write_tuple(row.map(OneRow::<T>), serializer)
    }

    fn serialize_columns<S: Serializer>(
        columns: Columns<'_, Self>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        if N == 0 {
            return Err(::serde::ser::Error::custom(
                "a flattened array of length 0 cannot be stored by column",
            ));
        }
        write_tuple(columns.map(AllColumns::<T>), serializer)
    }
}

struct Elements<T, const N: usize>(PhantomData<T>);

impl<'de, T: DeserializeColumns<'de>, const N: usize> Visitor<'de> for Elements<T, N> {
    type Value = Vec<[T; N]>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the columns of an array of length {N}")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Self::Value, A::Error> {
        let mut read = |i| input.next_element()?.ok_or_else(|| A::Error::invalid_length(i, &self));
        let mut columns: Vec<Column<T, Nested>> =
            (0..N).map(&mut read).collect::<Result<_, _>>()?;
        let lengths: Vec<_> = columns.iter().map(Column::len).enumerate().collect();
        assemble(&lengths, || core::array::from_fn(|i| columns[i].next()))
    }
}

impl<'de, T: DeserializeColumns<'de>, const N: usize> DeserializeColumns<'de> for [T; N] {
    fn deserialize_columns<D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Self>, D::Error> {
        deserializer.deserialize_tuple(N, Elements(PhantomData))
    }
}
