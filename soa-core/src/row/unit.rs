//! `()` as a struct with no fields: the scalars of a collection that has none.

use core::fmt;

use super::capabilities::{CloneRow, DebugRow, EqRow, PartialEqRow};
use super::cursor::{Cursor, Pointer, Unpacker};
use super::{PodRow, Proxies, Ref, ScalarsOf, Soa};
use crate::shape::Shape;

impl Proxies<'_> for () {
    type Ref = ();
    type Mut = ();
    type Columns = ();
    type ColumnsMut = ();

    unsafe fn row(_: &mut Cursor) {}
    unsafe fn row_mut(_: &mut Cursor) {}
    unsafe fn column(_: &mut Cursor) {}
    unsafe fn column_mut(_: &mut Cursor) {}
    fn unpack((): (), _: &mut Unpacker<'_>) {}
    fn unpack_mut((): (), _: &mut Unpacker<'_>) {}
}

// SAFETY: there are no leaves.
unsafe impl Soa for () {
    const SHAPE: &'static Shape = &Shape::of_struct::<()>("()", true, &[]);
    type Pointers = [Pointer; 0];
    type Arrays<const LEN: usize> = ();

    unsafe fn read_row(_: &mut Cursor) {}
    unsafe fn write_row((): &(), _: &mut Cursor) {}
}

// SAFETY: there are no leaves.
unsafe impl PodRow for () {}

impl<T> ScalarsOf<T> for () {}

impl CloneRow for () {
    fn clone_row((): Ref<'_, Self>) {}
}

impl DebugRow for () {
    fn fmt_row((): Ref<'_, Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("()")
    }
}

impl PartialEqRow for () {
    fn eq_rows((): Ref<'_, Self>, (): Ref<'_, Self>) -> bool {
        true
    }
}

impl EqRow for () {}
