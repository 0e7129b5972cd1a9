//! The default form: a list of rows, as a `Vec` has.

use core::fmt;
use core::marker::PhantomData;

use ::serde::de::{Error, SeqAccess, Visitor};
use ::serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::SerializeRow;
use super::support::OneRow;
use crate::{Soa, SoaArray, SoaSlice, SoaVec};

impl<T: SerializeRow> Serialize for SoaSlice<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(OneRow::<T>))
    }
}

struct Rows<T>(PhantomData<T>);

impl<'de, T: Soa + Deserialize<'de>> Visitor<'de> for Rows<T> {
    type Value = SoaVec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    /// The input's own count of its rows is not used, since it may be false.
    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<SoaVec<T>, A::Error> {
        core::iter::from_fn(|| input.next_element().transpose()).collect()
    }
}

impl<'de, T: Soa + Deserialize<'de>> Deserialize<'de> for SoaVec<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Rows(PhantomData))
    }
}

impl<'de, T: Soa + Deserialize<'de>, const N: usize> Deserialize<'de> for SoaArray<T, N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        into_array(SoaVec::deserialize(deserializer)?)
    }
}

/// The rows that were read, if they are `N`.
pub(super) fn into_array<T: Soa, E: Error, const N: usize>(
    rows: SoaVec<T>,
) -> Result<SoaArray<T, N>, E> {
    let found = rows.len();
    rows.try_into().map_err(|_| E::custom(format_args!("expected {N} rows, but found {found}")))
}
