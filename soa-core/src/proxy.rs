//! One interface to a row, whether it is a struct or a proxy.

use core::mem::ManuallyDrop;
use core::ptr::NonNull;

use crate::slice::table::Table;
use crate::{CloneRow, Mut, PodRow, Ref, Soa, View, ViewMut};

/// A row in any form: `Hit`, `HitRef`, `HitMut`, or a flattened member of one of those.
///
/// A method that is written against this trait can be called on all of them.
///
/// ```
/// use soa_core::{AsRow, Soa, SoaVec};
///
/// #[derive(Soa)]
/// struct Point { x: f32, y: f32 }
///
/// trait Norm: AsRow<Row = Point> {
///     fn norm(&self) -> f32 {
///         let point = self.as_row();
///         point.x.hypot(*point.y)
///     }
/// }
/// impl<R: AsRow<Row = Point>> Norm for R {}
///
/// let point = Point { x: 3.0, y: 4.0 };
/// assert_eq!(point.norm(), 5.0);
/// let mut points = SoaVec::from([point]);
/// assert_eq!(points.at(0).norm(), 5.0);
/// assert_eq!(points.at_mut(0).norm(), 5.0);
/// ```
///
/// # Safety
///
/// The derive implements it. If `IS_PROXY` is true, `Self` is a [`Ref`] or a [`Mut`] of `Row`;
/// otherwise it is `Row`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a row or the proxy of one")]
pub unsafe trait AsRow: Sized {
    /// The struct.
    type Row: Soa;

    #[doc(hidden)]
    const IS_PROXY: bool = true;

    /// Borrows each field.
    #[inline(always)]
    fn as_row(&self) -> Ref<'_, Self::Row> {
        // SAFETY: `self` shares the row for that lifetime.
        unsafe { table(NonNull::from_ref(self)).row(0) }
    }

    /// An owned clone of the row.
    #[doc(alias = "to_owned", alias = "get")]
    #[inline(always)]
    fn to_row(&self) -> Self::Row
    where
        Self::Row: CloneRow,
    {
        CloneRow::clone_row(self.as_row())
    }
}

/// A row that can be changed: `Hit`, `HitMut`, or a flattened member of one of those.
///
/// ```
/// use soa_core::{AsRow, AsRowMut, Soa, SoaVec};
///
/// #[derive(Soa, Debug, PartialEq)]
/// #[soa(pod)]
/// struct Point { x: f32, y: f32 }
///
/// let mut points = SoaVec::from([Point { x: 1.0, y: 2.0 }]);
/// let mut point = points.at_mut(0);
/// assert_eq!(point.replace_row(Point { x: 3.0, y: 4.0 }), Point { x: 1.0, y: 2.0 });
/// point.with_row(|point: &mut Point| point.x += point.y);
/// assert_eq!(point.to_row(), Point { x: 7.0, y: 4.0 });
/// ```
///
/// # Safety
///
/// The derive implements it. `Self` is `Row` or its [`Mut`].
#[diagnostic::on_unimplemented(message = "`{Self}` is not a row or the mutable proxy of one")]
pub unsafe trait AsRowMut: AsRow {
    /// Borrows each field mutably. It lets a proxy be passed by value and then used again.
    #[doc(alias = "reborrow")]
    #[inline(always)]
    fn as_row_mut(&mut self) -> Mut<'_, Self::Row> {
        // SAFETY: `self` holds the row exclusively for that lifetime.
        unsafe { table(NonNull::from_mut(self)).row_mut(0) }
    }

    /// Stores `row`, and drops the old one. It stands for `*place = row`.
    #[doc(alias = "assign", alias = "set")]
    #[inline(always)]
    fn set_row(&mut self, row: Self::Row) {
        drop(self.replace_row(row));
    }

    /// Stores `row`, and returns the old one.
    #[inline(always)]
    fn replace_row(&mut self, row: Self::Row) -> Self::Row {
        // SAFETY: `self` holds the row exclusively.
        unsafe { table(NonNull::from_mut(self)).replace(0, row) }
    }

    /// Exchanges this row with another, which may be a struct or a proxy.
    #[inline]
    fn swap_row(&mut self, other: &mut impl AsRowMut<Row = Self::Row>) {
        // SAFETY: both rows are held exclusively, so they are distinct, and no step can panic.
        unsafe {
            let (ours, theirs) = (table(NonNull::from_mut(self)), table(NonNull::from_mut(other)));
            ours.write(0, theirs.replace(0, ours.read(0)));
        }
    }

    /// Moves the row into a struct, lends that to `body`, and moves it back, even on a panic.
    ///
    /// That lets any method of the struct run on a stored row.
    #[inline(always)]
    fn with_row<R>(&mut self, body: impl FnOnce(&mut Self::Row) -> R) -> R {
        struct Lent<T: Soa>(Table<T>, ManuallyDrop<T>);

        impl<T: Soa> Drop for Lent<T> {
            #[inline(always)]
            fn drop(&mut self) {
                // SAFETY: the row returns to the place that it left, and is not used again here.
                unsafe { self.0.write(0, ManuallyDrop::take(&mut self.1)) }
            }
        }

        // SAFETY: `self` holds the row exclusively, so nothing sees its place while it is away.
        let mut lent = unsafe {
            let table = table(NonNull::from_mut(self));
            Lent(table, ManuallyDrop::new(table.read(0)))
        };
        body(&mut lent.1)
    }
}

/// The table of one row, with the access that `row` has.
///
/// # Safety
///
/// `row` points to a live value.
#[inline(always)]
pub(crate) unsafe fn table<R: AsRow>(row: NonNull<R>) -> Table<R::Row> {
    // SAFETY: `AsRow` promises which of the two it is.
    unsafe { if R::IS_PROXY { Table::of_proxy(row) } else { Table::of_struct(row.cast()) } }
}

// SAFETY: an array of rows is a row, and its proxies are the arrays of their proxies.
unsafe impl<R: AsRow, const N: usize> AsRow for [R; N] {
    type Row = [R::Row; N];
    const IS_PROXY: bool = R::IS_PROXY;
}

// SAFETY: as for `AsRow`.
unsafe impl<R: AsRowMut, const N: usize> AsRowMut for [R; N] {}

/// # Safety
///
/// A copy of the bits of a `T` is a `T` of its own.
#[inline(always)]
pub(crate) unsafe fn copy_bits<T: Soa>(row: Ref<'_, T>) -> T {
    // SAFETY: the proxy shares a live row, and the caller allows the copy.
    unsafe { Table::<T>::of_proxy(NonNull::from_ref(&row)).read(0) }
}

/// `CloneRow::clone_row` of a `pod` struct.
#[doc(hidden)]
#[inline(always)]
pub fn copy_pod<T: PodRow>(row: Ref<'_, T>) -> T {
    // SAFETY: its leaves are `Copy`, and any valid leaves make a row.
    unsafe { copy_bits::<T>(row) }
}

/// [`AsRow::as_row`] for a struct that is known only to be `Soa`.
#[inline(always)]
pub(crate) fn borrow_fields<T: Soa>(row: &T) -> Ref<'_, T> {
    // SAFETY: the struct is live, and shared for that lifetime.
    unsafe { Table::of_struct(NonNull::from_ref(row)).row(0) }
}

impl<'a, T: Soa> View<'a, T> {
    /// A view of one row, which may be a struct or a proxy. It stands for `slice::from_ref`.
    #[inline]
    pub fn from_ref(row: &'a impl AsRow<Row = T>) -> Self {
        // SAFETY: the row is live, and shared for `'a`.
        unsafe { Self::from_table(table(NonNull::from_ref(row)), 1) }
    }
}

impl<'a, T: Soa> ViewMut<'a, T> {
    /// The mutable form of [`View::from_ref`].
    #[inline]
    pub fn from_mut(row: &'a mut impl AsRowMut<Row = T>) -> Self {
        // SAFETY: the row is live, and held exclusively for `'a`.
        unsafe { Self::from_table(table(NonNull::from_mut(row)), 1) }
    }
}
