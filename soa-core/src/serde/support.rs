//! The field types of the twins that `#[soa(derive(Serialize, Deserialize))]` declares.

#![allow(missing_docs)]

use alloc::boxed::Box;
pub use alloc::vec::Vec;
use core::fmt::Display;
use core::marker::PhantomData;

pub use ::serde as library;
use ::serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{DeserializeColumns, SerializeRow};
use crate::{AsRow, CloneRow, Columns, Ref, Soa, View};

/// A stored row as a `Serialize` value.
pub struct OneRow<'a, T: Soa + 'a>(pub Ref<'a, T>);

impl<T: SerializeRow> Serialize for OneRow<'_, T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::serialize_row(self.0, serializer)
    }
}

/// The columns of a flattened member as a `Serialize` value.
pub struct AllColumns<'a, T: Soa + 'a>(pub Columns<'a, T>);

impl<T: SerializeRow> Serialize for AllColumns<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::serialize_columns(self.0, serializer)
    }
}

pub fn write_proxy<S: Serializer, R: AsRow<Row: SerializeRow>>(
    row: &R,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    R::Row::serialize_row(row.as_row(), serializer)
}

pub fn write_struct<S: Serializer, T: SerializeRow>(
    row: &T,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    T::serialize_row(crate::proxy::borrow_fields(row), serializer)
}

/// The user's `serialize_with` and `skip_serializing_if` for field `I`, of type `F`.
pub trait WriteField<F, const I: usize> {
    fn write<S: Serializer>(value: &F, serializer: S) -> Result<S::Ok, S::Error>;
    fn skips(value: &F) -> bool;
}

/// The user's `deserialize_with` for field `I`, of type `F`.
pub trait ReadField<'de, F, const I: usize> {
    fn read<D: Deserializer<'de>>(deserializer: D) -> Result<F, D::Error>;
}

/// A borrow of a field, or a clone of a flattened one. `Cow` would demand `Clone` of both.
pub enum Held<'a, F: ?Sized> {
    Borrowed(&'a F),
    Cloned(Box<F>),
}

impl<F: ?Sized> Held<'_, F> {
    fn get(&self) -> &F {
        match self {
            Self::Borrowed(value) => value,
            Self::Cloned(value) => value,
        }
    }
}

pub fn clone_row<'a, T: CloneRow>(row: Ref<'a, T>) -> Held<'a, T> {
    Held::Cloned(Box::new(T::clone_row(row)))
}

pub fn clone_columns<'a, T: CloneRow>(columns: Columns<'a, T>) -> Held<'a, [T]> {
    Held::Cloned(crate::error::or_raise(View::<T>::from_columns(columns)).to_vec().into())
}

/// A value of field `I` of `T`, which a user's function writes.
pub struct Custom<'a, T, F, const I: usize>(pub Held<'a, F>, pub PhantomData<T>);

impl<T: WriteField<F, I>, F, const I: usize> Custom<'_, T, F, I> {
    pub fn skips(&self) -> bool {
        T::skips(self.0.get())
    }
}

impl<T: WriteField<F, I>, F, const I: usize> Serialize for Custom<'_, T, F, I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::write(self.0.get(), serializer)
    }
}

/// A column of such values.
pub struct CustomColumn<'a, T, F, const I: usize>(pub Held<'a, [F]>, pub PhantomData<T>);

impl<T: WriteField<F, I>, F, const I: usize> Serialize for CustomColumn<'_, T, F, I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let one = |value| Custom::<T, F, I>(Held::Borrowed(value), PhantomData);
        serializer.collect_seq(self.0.get().iter().map(one))
    }
}

/// A way to read all values of a field.
pub trait Reader<'de, F> {
    fn read<D: Deserializer<'de>>(deserializer: D) -> Result<Vec<F>, D::Error>;
}

/// A list of values.
pub struct Values;

impl<'de, F: Deserialize<'de>> Reader<'de, F> for Values {
    fn read<D: Deserializer<'de>>(deserializer: D) -> Result<Vec<F>, D::Error> {
        Vec::deserialize(deserializer)
    }
}

/// The columns of a flattened member.
pub struct Nested;

impl<'de, F: DeserializeColumns<'de>> Reader<'de, F> for Nested {
    fn read<D: Deserializer<'de>>(deserializer: D) -> Result<Vec<F>, D::Error> {
        F::deserialize_columns(deserializer)
    }
}

/// A list of values of field `I` of `T`, which a user's function reads.
pub struct CustomValues<T, const I: usize>(PhantomData<T>);

impl<'de, T: ReadField<'de, F, I>, F, const I: usize> Reader<'de, F> for CustomValues<T, I> {
    fn read<D: Deserializer<'de>>(deserializer: D) -> Result<Vec<F>, D::Error> {
        struct One<T, F, const I: usize>(F, PhantomData<T>);

        impl<'de, T: ReadField<'de, F, I>, F, const I: usize> Deserialize<'de> for One<T, F, I> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                T::read(deserializer).map(|value| Self(value, PhantomData))
            }
        }

        Ok(Vec::<One<T, F, I>>::deserialize(deserializer)?.into_iter().map(|one| one.0).collect())
    }
}

/// The values of one field, which `R` has read. The default is a column that is absent.
pub struct Column<F, R>(Option<alloc::vec::IntoIter<F>>, PhantomData<R>);

#[allow(clippy::len_without_is_empty, clippy::should_implement_trait)]
impl<F, R> Column<F, R> {
    pub fn len(&self) -> Option<usize> {
        self.0.as_ref().map(ExactSizeIterator::len)
    }

    pub fn next(&mut self) -> F {
        self.next_or(|| {
            unreachable!("a column with no default is present, with a value for each row")
        })
    }

    pub fn next_or(&mut self, default: impl FnOnce() -> F) -> F {
        self.0.as_mut().and_then(Iterator::next).unwrap_or_else(default)
    }
}

impl<F, R> Default for Column<F, R> {
    fn default() -> Self {
        Self(None, PhantomData)
    }
}

impl<'de, F, R: Reader<'de, F>> Deserialize<'de> for Column<F, R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        R::read(deserializer).map(|values| Self(Some(values.into_iter()), PhantomData))
    }
}

/// Calls `row` once for each row, given the name of each column and its length if it is present.
pub fn assemble<T, E: de::Error>(
    columns: &[(impl Display, Option<usize>)],
    row: impl FnMut() -> T,
) -> Result<Vec<T>, E> {
    let mut present = columns.iter().filter_map(|(name, len)| Some((name, (*len)?)));
    let (first, expected) = present
        .next()
        .ok_or_else(|| E::custom("no column is present, so the number of rows is unknown"))?;
    match present.find(|&(_, len)| len != expected) {
        None => Ok(core::iter::repeat_with(row).take(expected).collect()),
        Some((column, found)) => Err(E::custom(format_args!(
            "column `{column}` has {found} rows, but column `{first}` has {expected}"
        ))),
    }
}
