//! The traits that the derive implements.

mod array;
pub(crate) mod capabilities;
pub(crate) mod cursor;
mod leaf;
mod unit;
mod whole;

use crate::shape::Shape;
use cursor::{Cursor, Unpacker};
pub use whole::Whole;

/// The alignment of columns when the struct does not choose one.
const DEFAULT_ALIGN: usize = 128;

/// A type that can be stored as columns. Implement it with [`#[derive(Soa)]`](macro@crate::Soa).
///
/// Leaves and arrays of `Soa` types implement it too, which is what lets an array be flattened.
///
/// # Safety
///
/// - `SHAPE` gives the type of each leaf, and calls the type `pod` only if it is [`PodRow`].
/// - `Pointers` has the layout of an array of one pointer for each leaf. So have [`Ref`] and
///   [`Mut`], whose pointers are shared and mutable references to the leaves.
/// - `Arrays<N>` is the type with each leaf `F` replaced by `[F; N]`, and each struct `repr(C)`.
/// - `ALIGN` is a power of two, and at least the alignment of each leaf.
/// - Each hidden function, here and in [`Proxies`], visits each leaf once, in order, as its own type.
/// - A value is nothing but its leaves: the type does not implement `Drop`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be split into columns",
    note = "add `#[derive(Soa)]` to it; or, if it is a field, remove `flatten` to store it whole in one column",
    note = "to flatten an array of other values, wrap each in `Whole`, as in `[Whole<String>; 2]`"
)]
pub unsafe trait Soa: Sized + for<'a> Proxies<'a> {
    /// How the type divides into columns.
    const SHAPE: &'static Shape;

    /// The alignment of every column in a container: `#[soa(align = N)]`, or else 128 or the largest
    /// alignment of a leaf, whichever is more.
    const ALIGN: usize = {
        let needed = Self::SHAPE.column_align();
        if needed > DEFAULT_ALIGN { needed } else { DEFAULT_ALIGN }
    };

    #[doc(hidden)]
    type Pointers: Copy;

    #[doc(hidden)]
    type Arrays<const LEN: usize>;

    /// Moves a row out of the columns. The cursor must be at a live row of this type.
    #[doc(hidden)]
    unsafe fn read_row(at: &mut Cursor) -> Self;

    /// Copies a row's bits into the columns. The cursor must be at room for a row of this type.
    #[doc(hidden)]
    unsafe fn write_row(row: &Self, at: &mut Cursor);

    /// Borrows a mutable proxy as a shared one.
    #[inline(always)]
    fn share_row<'short>(row: &'short Mut<'_, Self>) -> Ref<'short, Self> {
        // SAFETY: both are one reference for each leaf, and `row` stays shared for `'short`.
        unsafe { core::ptr::from_ref(row).cast::<Ref<'short, Self>>().read() }
    }
}

/// The borrowed forms of a [`Soa`] type. Name them through [`Ref`], [`Mut`], [`Columns`] and
/// [`ColumnsMut`].
///
/// `Outlives` is always left at its default. It limits `for<'a>` to the lifetimes that the row
/// outlives, where a generic associated type would demand `'static`.
pub trait Proxies<'a, Outlives = &'a Self> {
    /// One row, shared.
    type Ref: Copy;
    /// One row, mutable.
    type Mut;
    /// All columns, as slices.
    type Columns: Copy;
    /// All columns, as mutable slices.
    type ColumnsMut;

    // The callers of these four may borrow what the cursor covers, in that way, for `'a`.
    #[doc(hidden)]
    unsafe fn row(at: &mut Cursor) -> Self::Ref;
    #[doc(hidden)]
    unsafe fn row_mut(at: &mut Cursor) -> Self::Mut;
    #[doc(hidden)]
    unsafe fn column(at: &mut Cursor) -> Self::Columns;
    #[doc(hidden)]
    unsafe fn column_mut(at: &mut Cursor) -> Self::ColumnsMut;

    #[doc(hidden)]
    fn unpack(columns: Self::Columns, to: &mut Unpacker<'_>);
    #[doc(hidden)]
    fn unpack_mut(columns: Self::ColumnsMut, to: &mut Unpacker<'_>);
}

/// A shared borrow of one row: `HitRef` for `Hit`.
pub type Ref<'a, T> = <T as Proxies<'a>>::Ref;
/// A mutable borrow of one row: `HitMut` for `Hit`.
pub type Mut<'a, T> = <T as Proxies<'a>>::Mut;
/// The columns as slices: `HitColumns` for `Hit`.
pub type Columns<'a, T> = <T as Proxies<'a>>::Columns;
/// The columns as mutable slices: `HitColumnsMut` for `Hit`.
pub type ColumnsMut<'a, T> = <T as Proxies<'a>>::ColumnsMut;

/// A row that is plain bytes. Implement it with `#[soa(pod)]`.
///
/// # Safety
///
/// - Each leaf keeps the contract of [`Leaf`](crate::Leaf) for the type that `SHAPE` gives it.
/// - Any valid leaves make a valid row.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `pod` struct",
    note = "add `#[derive(Soa)]` and `#[soa(pod)]` to it"
)]
pub unsafe trait PodRow: capabilities::CloneRow {}

/// Values stored once for each collection of `T`. Implement it with `#[soa(pod, scalars_of = T)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a struct of scalars for `{T}`",
    note = "add `#[soa(pod, scalars_of = {T})]` to it"
)]
pub trait ScalarsOf<T>: PodRow {}

/// `F` itself. A trait object in it has the lifetime that it has in a field, even behind a reference.
#[doc(hidden)]
pub type Same<F> = F;

/// `align`, once it is known to suit every leaf of `T`.
#[doc(hidden)]
#[track_caller]
pub const fn checked_align<T: Soa>(align: usize) -> usize {
    assert!(
        align >= T::SHAPE.column_align(),
        "`align` is below the alignment of one of the struct's fields"
    );
    align
}

/// The shape of a struct that is flattened into a `pod` struct.
#[doc(hidden)]
pub const fn pod_shape<T: PodRow>() -> &'static Shape {
    T::SHAPE
}

/// Compiles only if `T` can be flattened.
#[doc(hidden)]
pub const fn can_flatten<T: Soa>() {}

/// Stops the build if zero bytes are not a valid `T` and a valid `S`.
#[doc(hidden)]
#[track_caller]
pub const fn assert_zeroable<T: Soa, S: Soa>() {
    assert!(
        T::SHAPE.is_zeroable() && S::SHAPE.is_zeroable(),
        "`zeroed` needs a variant with the value 0 in each enum; build the rows with `Collection::from_fn`"
    );
}
