//! Which column of one struct stands for each column of another.

use alloc::vec::Vec;
use core::any::TypeId;

use crate::members::{Members, Visitor};
use crate::shape::{ColumnName, Kind, Shape};
use crate::slice::table::Table;
use crate::{Soa, View};

/// The compiler matches up to this many columns, among up to four times as many.
const FEW: usize = 32;

/// A struct that can be projected from, or to: any `'static` one whose [`Members`] can be walked.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be projected",
    note = "it needs `#[derive(Soa)]`, and either `#[soa(pod)]` or every field as visible as the struct; so do its flattened members"
)]
pub trait Projectable: Soa + Members<TypeIds> + Members<TypeAt> + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Soa + Members<TypeIds> + Members<TypeAt> + 'static> Projectable for T {}

/// The type of each column.
pub struct TypeIds(Vec<TypeId>);

impl<F: 'static> Visitor<F> for TypeIds {
    fn visit(&mut self, _: ColumnName, _: &[F]) {
        self.0.push(TypeId::of::<F>());
    }
}

pub(super) fn type_ids<T: Projectable>() -> Vec<TypeId> {
    let mut types = TypeIds(Vec::with_capacity(T::SHAPE.column_count()));
    View::<T>::default().visit_columns(&mut types);
    types.0
}

/// The type of the column that comes after `skips` others.
pub struct TypeAt {
    skips: usize,
    found: Option<TypeId>,
}

impl<F: 'static> Visitor<F> for TypeAt {
    #[inline(always)]
    fn visit(&mut self, _: ColumnName, _: &[F]) {
        if self.skips == 0 {
            self.found = Some(TypeId::of::<F>());
        }
        self.skips = self.skips.wrapping_sub(1);
    }
}

#[inline(always)]
fn type_at<T: Projectable>(column: usize) -> Option<TypeId> {
    let mut visitor = TypeAt { skips: column, found: None };
    View::<T>::default().visit_columns(&mut visitor);
    visitor.found
}

/// The columns of `source` with the paths and the types of those of `P`, as the compiler works them
/// out. It gives `None` if there is no such column, or if the structs are too wide for that.
#[inline]
pub(super) fn known_match<T: Projectable, P: Projectable>(source: &Table<T>) -> Option<Table<P>> {
    let (paths, mut table) = (const { &known_paths(P::SHAPE, T::SHAPE) }.as_ref()?, Table::EMPTY);
    for (index, start) in table.pointers_mut().iter_mut().enumerate() {
        if type_at::<T>(paths[index]) != type_at::<P>(index) {
            return None;
        }
        *start = source.pointers()[paths[index]];
    }
    Some(table)
}

/// [`same_path`] of each column, if each has one and they are few.
const fn known_paths(target: &Shape, source: &Shape) -> Option<[usize; FEW]> {
    if target.column_count() > FEW || source.column_count() > 4 * FEW {
        return None;
    }
    let (mut known, mut index) = ([0; FEW], 0);
    while index < target.column_count() {
        let Some(found) = same_path(target, index, source) else { return None };
        known[index] = found;
        index += 1;
    }
    Some(known)
}

/// The column of `source` that has the path of column `index` of `target`.
pub(super) const fn same_path(
    mut target: &Shape,
    mut index: usize,
    mut source: &Shape,
) -> Option<usize> {
    let mut found = 0;
    loop {
        (target, source) = match (target.kind(), source.kind()) {
            (Kind::Leaf(_), Kind::Leaf(_)) => return Some(found),
            (Kind::Array { element: ours, .. }, Kind::Array { element: theirs, len })
                if index / ours.column_count() < len =>
            {
                found += index / ours.column_count() * theirs.column_count();
                index %= ours.column_count();
                (ours, theirs)
            }
            (Kind::Struct { fields: ours, .. }, Kind::Struct { fields: theirs, .. }) => {
                let (mut i, mut k) = (0, 0);
                while index >= ours[i].shape.column_count() {
                    index -= ours[i].shape.column_count();
                    i += 1;
                }
                while k < theirs.len() && !same_name(ours[i].name, theirs[k].name) {
                    found += theirs[k].shape.column_count();
                    k += 1;
                }
                if k == theirs.len() {
                    return None;
                }
                (ours[i].shape, theirs[k].shape)
            }
            _ => return None,
        };
    }
}

/// `==`, which is not `const`. It starts from the end, where numbered names differ.
const fn same_name(a: &str, b: &str) -> bool {
    let (a, b, mut len) = (a.as_bytes(), b.as_bytes(), a.len());
    if len != b.len() {
        return false;
    }
    while len > 0 && a[len - 1] == b[len - 1] {
        len -= 1;
    }
    len == 0
}
