//! The columns of some containers, viewed as another struct.

use alloc::vec::Vec;
use core::any::TypeId;
use core::marker::PhantomData;

use super::matching::{Projectable, known_match, same_path, type_ids};
use crate::row::cursor::Pointer;
use crate::shape::{ColumnName, Shape, columns};
use crate::slice::table::Table;
use crate::{Error, Soa, SoaSlice, View, ViewMut};

/// Lends the columns of some containers to views of other structs, with no copy.
///
/// A column is matched by its path, such as `pos.x`, and must have the same type. Any number of
/// views can be taken, as long as none changes a column that another has.
///
/// ```
/// use soa_core::{Projector, Soa, SoaVec};
///
/// #[derive(Soa)]
/// struct Hit { x: f32, energy: f32 }
/// #[derive(Soa)]
/// struct Gain { gain: f32 }
/// #[derive(Soa)]
/// struct Input { x: f32, gain: f32 }
/// #[derive(Soa)]
/// struct Output { energy: f32 }
///
/// let mut hits = SoaVec::from([Hit { x: 2.0, energy: 0.0 }]);
/// let gains = SoaVec::from([Gain { gain: 3.0 }]);
///
/// let mut columns = Projector::new().with_mut(&mut hits).with(&gains);
/// let (input, mut output) = (columns.view::<Input>()?, columns.view_mut::<Output>()?);
/// *output.at_mut(0).energy = input.at(0).x * input.at(0).gain;
/// assert_eq!(hits.columns().energy, [6.0]);
/// # Ok::<(), soa_core::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Projector<'a> {
    sources: Vec<Source>,
    /// The columns of all sources. Each holds its source's rows, borrowed for `'a` as `access` says.
    columns: Vec<Lent>,
    borrows: PhantomData<&'a ()>,
}

#[derive(Debug)]
struct Source {
    shape: &'static Shape,
    len: usize,
    first_column: usize,
}

#[derive(Debug)]
struct Lent {
    start: Pointer,
    ty: TypeId,
    shape: &'static Shape,
    access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Access {
    Exclusive,
    Shared,
    /// A mutable view has it.
    Gone,
}

impl<'a> Projector<'a> {
    /// A projector with no columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the columns of `rows`, for shared views.
    #[must_use]
    pub fn with<T: Projectable>(self, rows: &'a SoaSlice<T>) -> Self {
        // SAFETY: the rows are shared for `'a`.
        unsafe { self.add(rows, Access::Shared) }
    }

    /// Adds the columns of `rows`, for views of either kind.
    #[must_use]
    pub fn with_mut<T: Projectable>(self, rows: &'a mut SoaSlice<T>) -> Self {
        // SAFETY: the rows are borrowed exclusively for `'a`.
        unsafe { self.add(rows, Access::Exclusive) }
    }

    /// # Safety
    ///
    /// The rows may be borrowed for `'a` as `access` says.
    unsafe fn add<T: Projectable>(mut self, rows: &SoaSlice<T>, access: Access) -> Self {
        let first_column = self.columns.len();
        self.sources.push(Source { shape: T::SHAPE, len: rows.len(), first_column });
        let all = rows.table().pointers().iter().zip(type_ids::<T>()).zip(columns::<T>());
        self.columns.extend(all.map(|((&start, ty), it)| Lent {
            start,
            ty,
            shape: it.shape,
            access,
        }));
        self
    }

    /// The columns that `P` names, shared.
    ///
    /// # Errors
    ///
    /// If the sources differ in length; or if a column is in none, is in several, has another type
    /// or went to a mutable view. The projector is then unchanged.
    pub fn view<P: Projectable>(&mut self) -> Result<View<'a, P>, Error> {
        let (table, len) = self.lend::<P>(Access::Shared)?;
        // SAFETY: each column has `len` values of its type in `P`, and stays shared for `'a`.
        Ok(unsafe { View::from_table(table, len) })
    }

    /// The columns that `P` names, mutably.
    ///
    /// # Errors
    ///
    /// As for [`view`](Self::view), and if a column is shared.
    pub fn view_mut<P: Projectable>(&mut self) -> Result<ViewMut<'a, P>, Error> {
        let (table, len) = self.lend::<P>(Access::Gone)?;
        // SAFETY: each column has `len` values of its type in `P`, was exclusive, and is never lent
        // again. Paths differ, so the columns do. `Members` lets generic code change both structs.
        Ok(unsafe { ViewMut::from_table(table, len) })
    }

    /// Finds the columns of `P`, and leaves them with the access `after`.
    fn lend<P: Projectable>(&mut self, after: Access) -> Result<(Table<P>, usize), Error> {
        let expected = self.sources.first().map_or(0, |source| source.len);
        if let Some(odd) = self.sources.iter().find(|source| source.len != expected) {
            let name = odd.shape.type_name();
            return Err(Error::UnequalSources { name, found: odd.len, expected });
        }
        let types = type_ids::<P>().into_iter().enumerate();
        let found: Result<Vec<_>, _> = types.map(|(i, ty)| self.find::<P>(i, ty, after)).collect();
        let mut table = Table::<P>::EMPTY;
        for (start, index) in table.pointers_mut().iter_mut().zip(found?) {
            self.columns[index].access = after;
            *start = self.columns[index].start;
        }
        Ok((table, expected))
    }

    fn find<P: Soa>(&self, index: usize, ty: TypeId, after: Access) -> Result<usize, Error> {
        let column = ColumnName::new(P::SHAPE, index);
        let mut matches = (self.sources.iter())
            .filter_map(|it| Some(it.first_column + same_path(P::SHAPE, index, it.shape)?));
        let found = matches.next().ok_or(Error::MissingColumn { column })?;
        let lent = &self.columns[found];
        if matches.next().is_some() {
            Err(Error::AmbiguousColumn { column })
        } else if lent.ty != ty {
            let expected = columns::<P>()[index].shape.type_name();
            Err(Error::ColumnType { column, found: lent.shape.type_name(), expected })
        } else if lent.access == Access::Exclusive || [lent.access, after] == [Access::Shared; 2] {
            Ok(found)
        } else {
            Err(Error::ColumnBorrowed { column })
        }
    }
}

/// The columns of `rows` that `P` names.
#[inline]
fn projected<T: Projectable, P: Projectable>(rows: &SoaSlice<T>) -> Result<Table<P>, Error> {
    match known_match(rows.table()) {
        Some(table) => Ok(table),
        None => Projector::new().with(rows).lend(Access::Shared).map(|(table, _)| table),
    }
}

impl<T: Soa> SoaSlice<T> {
    /// Some of the columns, as the struct `P` that names them. See [`Projector`].
    ///
    /// # Errors
    ///
    /// If `T` lacks a column of `P`, or gives it another type.
    #[inline]
    pub fn project<P: Projectable>(&self) -> Result<View<'_, P>, Error>
    where
        T: Projectable,
    {
        self.view().project()
    }

    /// The mutable form of [`project`](Self::project).
    #[inline]
    pub fn project_mut<P: Projectable>(&mut self) -> Result<ViewMut<'_, P>, Error>
    where
        T: Projectable,
    {
        self.view_mut().into_project()
    }
}

impl<'a, T: Soa> View<'a, T> {
    /// See [`SoaSlice::project`].
    #[inline]
    pub fn project<P: Projectable>(&self) -> Result<View<'a, P>, Error>
    where
        T: Projectable,
    {
        let table = projected(self)?;
        // SAFETY: each column has that many values of its type in `P`, and is shared for `'a`.
        Ok(unsafe { View::from_table(table, self.len()) })
    }
}

impl<'a, T: Soa> ViewMut<'a, T> {
    /// See [`SoaSlice::project_mut`].
    #[inline]
    pub fn into_project<P: Projectable>(self) -> Result<ViewMut<'a, P>, Error>
    where
        T: Projectable,
    {
        let table = projected(&self)?;
        // SAFETY: each column has that many values of its type in `P`, and `self` gives it up for
        // `'a`. Paths differ, so the columns do. `Members` lets generic code change both structs.
        Ok(unsafe { ViewMut::from_table(table, self.len()) })
    }
}
