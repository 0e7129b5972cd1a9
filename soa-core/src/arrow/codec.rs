//! How each column of a struct converts.

use core::ptr::NonNull;
use std::boxed::Box;
use std::vec::Vec;

use arrow_array::Array;
use arrow_buffer::NullBuffer;

use super::error::Fault;
use super::picks::Picks;
use super::taken::{Erased, Read, take};
use super::values::{Owner, Spaced, Values, Written};
use super::{export, import, nested};
use crate::members::raw::{Derived, Struct};
use crate::members::{Members, Visitor};
use crate::row::cursor::Pointer;
use crate::shape::ColumnName;
use crate::{Soa, View};

/// A type that a field can have in Arrow. Only this crate implements it.
///
/// This mapping is a stored format: later releases will open it. `flatten` does not change it.
///
/// | field | is written as | is also read from |
/// |---|---|---|
/// | `u8` to `u64`, `i8` to `i64`, `f32`, `f64` | the same number | any integer, float or decimal that it holds exactly |
/// | `usize`, `isize` | `UInt64`, `Int64` | the same |
/// | `f16`, `bf16` | `Float16`, `Float32` | the same |
/// | `bool` | `Boolean` | |
/// | `String`, `Box<str>` | `Utf8`, or `LargeUtf8` past 2 GiB | `Utf8View` |
/// | an enum that derives `Leaf` | `Dictionary(Int32, Utf8)` of the variants' names | any string; a number, as the discriminant |
/// | `Option<T>` | `T`, nullable | `Null` |
/// | `[T; N]`, a nalgebra vector or matrix | `FixedSizeList` of `item` | any list, or binary, with `N` values in each row |
/// | `Vec<T>` | `List` of `item`, or `LargeList` past `i32::MAX` values | any list; binary, as its bytes; a map, as structs of its entries |
/// | a struct that derives `Soa` | `Struct` | |
///
/// Any of them is also read through a dictionary or run ends, and from a nullable column that has
/// no null.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no Arrow type",
    note = "a field can be a number of at most 64 bits, `bool`, `String`, an enum that derives `Leaf`, a struct that derives `Soa`, or an `Option`, array or `Vec` of those"
)]
pub trait ArrowValue: Sized + 'static {
    /// Whether it takes nulls. If not, `read` gets a plain array that has none among the picks.
    #[doc(hidden)]
    const NULLABLE: bool = false;

    #[doc(hidden)]
    fn write(values: Values<'_, Self>, nulls: Option<NullBuffer>) -> Written;

    #[doc(hidden)]
    fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, Self>;

    /// The picks of any array, where `nulls` says which places are null.
    #[doc(hidden)]
    fn read_options<'a>(
        array: &'a dyn Array,
        picks: &Picks,
        nulls: NullBuffer,
    ) -> Read<'a, Option<Self>> {
        nested::options(array, picks, nulls)
    }
}

/// A struct that converts to and from a record batch.
///
/// That is any whose [`Members`] can be walked, and are each an [`ArrowValue`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the row of a record batch",
    note = "it needs `#[derive(Soa)]`, and either `#[soa(pod)]` or every field as visible as the struct"
)]
pub trait ArrowRow: Soa + Derived<Kind = Struct> + Members<Codecs> + 'static {}

impl<T: Soa + Derived<Kind = Struct> + Members<Codecs> + 'static> ArrowRow for T {}

/// [`Values`] whose type is hidden.
pub enum Places<'a> {
    Columns { starts: &'a [Pointer], len: usize, owner: Option<&'a Owner> },
    Spaced { start: Pointer, step: usize, len: usize },
    Scattered(&'a [Option<Pointer>]),
}

type Reader = for<'a> fn(&'a dyn Array, &Picks) -> Result<Box<dyn Erased + 'a>, Fault>;

/// The conversions of one column, with its type hidden so that the rest is compiled once.
pub struct Codec {
    pub nullable: bool,
    /// The places must hold live values of the column's type, which may be shared.
    pub write: unsafe fn(Places<'_>) -> Written,
    pub read: Reader,
    /// Drops the first so many values of a column, which must be live and are not used again.
    pub drop: unsafe fn(Pointer, usize),
}

/// One codec for each column of a struct.
pub struct Codecs(Vec<Codec>);

pub fn codecs<T: ArrowRow>() -> Vec<Codec> {
    let mut codecs = Codecs(Vec::new());
    View::<T>::default().visit_columns(&mut codecs);
    codecs.0
}

impl<F: ArrowValue> Visitor<F> for Codecs {
    fn visit(&mut self, _: ColumnName, _: &[F]) {
        let read: Reader = |array, picks| Ok(Box::new(take::<F>(array, picks)?));
        self.0.push(Codec { nullable: F::NULLABLE, write: write::<F>, read, drop: drop::<F> });
    }
}

unsafe fn drop<F>(column: Pointer, len: usize) {
    // SAFETY: the caller's promise.
    unsafe { NonNull::slice_from_raw_parts(column.cast::<F>(), len).drop_in_place() }
}

unsafe fn write<F: ArrowValue>(places: Places<'_>) -> Written {
    match places {
        Places::Columns { starts, len, owner } => {
            // SAFETY: the caller's promise.
            let column = |start: &Pointer| unsafe {
                NonNull::slice_from_raw_parts(start.cast::<F>(), len).as_ref()
            };
            match starts.iter().map(column).collect::<Vec<_>>()[..] {
                [column] => F::write(Values::Column(column, owner), None),
                ref planes => F::write(Values::Planes(planes), None),
            }
        }
        Places::Spaced { start, step, len } => {
            // SAFETY: the caller's promise.
            F::write(Values::Spaced(unsafe { Spaced::new(start.cast(), step, len) }), None)
        }
        Places::Scattered(places) => {
            // SAFETY: each pointer may be a reference, by the caller's promise, and an `Option` of
            // either has the same layout.
            let values =
                unsafe { core::slice::from_raw_parts(places.as_ptr().cast(), places.len()) };
            F::write(Values::Scattered(values), None)
        }
    }
}

/// The conversions of the derived types of one [`Derived::Kind`].
pub trait KindOf<T> {
    fn write(values: Values<'_, T>, nulls: Option<NullBuffer>) -> Written;
    fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, T>;
}

#[diagnostic::do_not_recommend]
impl<T: Derived<Kind: KindOf<T>> + 'static> ArrowValue for T {
    fn write(values: Values<'_, Self>, nulls: Option<NullBuffer>) -> Written {
        T::Kind::write(values, nulls)
    }

    fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, Self> {
        T::Kind::read(array, picks)
    }
}

impl<T: ArrowRow> KindOf<T> for Struct {
    fn write(values: Values<'_, T>, nulls: Option<NullBuffer>) -> Written {
        export::structs(&values, nulls)
    }

    fn read<'a>(array: &'a dyn Array, picks: &Picks) -> Read<'a, T> {
        import::structs(array, picks)
    }
}
