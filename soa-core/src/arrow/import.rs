//! From Arrow's nested arrays to the columns of a struct.
//!
//! Every column is read and checked first, so an error leaves no half-built row.

use core::iter::{once, repeat_n};
use core::marker::PhantomData;
use core::ops::Range;
use std::boxed::Box;
use std::string::ToString;
use std::vec::Vec;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::Fields;

use super::codec::{Codec, codecs};
use super::error::{Fault, Problem};
use super::hollow::{is_dense, is_encoded};
use super::picks::{Picks, fixed_lists, plain};
use super::taken::{Erased, Read, Taken};
use super::{ArrowRow, Error};
use crate::row::cursor::{Cursor, Pointer};
use crate::shape::{ColumnName, Field, Kind, Shape, placed_fields};
use crate::slice::table::Table;
use crate::{SoaVec, View};

/// `len` rows of `T`. For a copy, the parts cover each column once, unless there are no rows.
struct Staged<'a, T> {
    parts: Parts<'a>,
    len: usize,
    row: PhantomData<T>,
}

/// Reads structs that are stored whole.
pub fn structs<'a, T: ArrowRow>(array: &dyn Array, picks: &Picks) -> Read<'a, T> {
    let stage =
        || Staged::new(picks.len(), Goal::Copy, |parts| parts.member(T::SHAPE, &[0], array, picks));
    Ok(Taken::from_items(picks.len(), assemble::<T>(picks.len(), stage)?.into_iter()))
}

/// Copies the rows of a batch.
pub fn rows<T: ArrowRow>(batch: &RecordBatch) -> Result<SoaVec<T>, Error> {
    Ok(assemble(batch.num_rows(), || Staged::of_batch(batch, Goal::Copy))?)
}

/// Borrows the rows of a batch.
pub fn view<T: ArrowRow>(batch: &RecordBatch) -> Result<View<'_, T>, Error> {
    Staged::of_batch(batch, Goal::View)?.into_view()
}

/// Makes room first: with nulls or run ends, a few bytes can stand for more rows than fit.
fn assemble<'a, T: ArrowRow>(
    len: usize,
    stage: impl FnOnce() -> Result<Staged<'a, T>, Fault>,
) -> Result<SoaVec<T>, Fault> {
    let mut rows = SoaVec::new();
    rows.try_reserve_exact(len).map_err(Fault::Memory)?;
    stage()?.move_to(&mut rows);
    Ok(rows)
}

impl<'a, T: ArrowRow> Staged<'a, T> {
    fn new(
        len: usize,
        goal: Goal,
        read: impl FnOnce(&mut Parts<'a>) -> Result<(), Fault>,
    ) -> Result<Self, Fault> {
        let mut parts =
            Parts { goal, codecs: codecs::<T>(), values: Vec::new(), defaults: Vec::new() };
        read(&mut parts).map(|()| Self { parts, len, row: PhantomData })
    }

    fn of_batch(batch: &'a RecordBatch, goal: Goal) -> Result<Self, Fault> {
        let (len, names) = (batch.num_rows(), batch.schema_ref().fields());
        let picks = Picks::Run(0..len);
        Self::new(len, goal, |parts| parts.fields(T::SHAPE, &[0], names, batch.columns(), &picks))
    }

    fn move_to(self, rows: &mut SoaVec<T>) {
        assert!(rows.is_empty() && rows.capacity() >= self.len, "there is room for the rows");
        let table = *rows.table();
        // SAFETY: there is room for the rows, and each column is written once, as its own type.
        // `T: Members` lets any fields make a row.
        unsafe {
            self.parts.write_defaults(table.pointers(), self.len);
            for (columns, values) in self.parts.values {
                let starts: Vec<_> = columns.iter().map(|&index| table.pointers()[index]).collect();
                values.move_to(&starts, self.len);
            }
            rows.set_len(self.len);
        }
    }

    fn into_view(self) -> Result<View<'a, T>, Error> {
        let refuse = |index| Error::Column {
            column: ColumnName::new(T::SHAPE, index).to_string(),
            row: None,
            problem: Problem::NeedsCopy,
        };
        if self.len == 0 {
            return Ok(View::default());
        }
        let mut starts = std::vec![None; T::SHAPE.column_count()];
        for (columns, values) in &self.parts.values {
            if let [index] = columns[..] {
                starts[index] = values.in_place(self.len);
            }
        }
        let mut table = Table::<T>::EMPTY;
        for (index, pointer) in table.pointers_mut().iter_mut().enumerate() {
            *pointer = starts[index].ok_or_else(|| refuse(index))?;
        }
        // SAFETY: each column is a slice of `len` values of its own type, shared for `'a`.
        Ok(unsafe { View::from_table(table, self.len) })
    }
}

type WriteDefault = unsafe fn(&mut Cursor);

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Copy,
    View,
}

/// What has been read so far.
///
/// A member inside a flattened array starts at several columns, one for each element. Its picks
/// then hold one value for each of those in turn.
struct Parts<'a> {
    goal: Goal,
    codecs: Vec<Codec>,
    values: Vec<(Vec<usize>, Box<dyn Erased + 'a>)>,
    /// The columns of each field that takes its default.
    defaults: Vec<(Range<usize>, WriteDefault)>,
}

impl<'a> Parts<'a> {
    fn fields(
        &mut self,
        shape: &Shape,
        starts: &[usize],
        names: &Fields,
        arrays: &'a [ArrayRef],
        picks: &Picks,
    ) -> Result<(), Fault> {
        for (first, field) in placed_fields(shape) {
            let starts: Vec<_> = starts.iter().map(|start| start + first).collect();
            match (find(names, field)?, field.default) {
                (Some(index), _) => self
                    .member(field.shape, &starts, arrays[index].as_ref(), picks)
                    .map_err(|fault| fault.in_field(names[index].name()))?,
                (None, Some(write)) => {
                    let count = field.shape.column_count();
                    self.defaults.extend(starts.iter().map(|&at| (at..at + count, write)));
                }
                (None, None) => return Err(Fault::new(None, Problem::Missing).in_field(field.name)),
            }
        }
        Ok(())
    }

    fn member(
        &mut self,
        shape: &Shape,
        starts: &[usize],
        array: &'a dyn Array,
        picks: &Picks,
    ) -> Result<(), Fault> {
        let Some(&first) = starts.first() else { return Ok(()) };
        let (is_leaf, ty) = (matches!(shape.kind(), Kind::Leaf(_)), array.data_type());
        // What a view will refuse has only its type checked, since it may claim any length.
        let skips = self.goal == Goal::View && if is_leaf { !is_dense(ty) } else { is_encoded(ty) };
        let picks = if skips { &Picks::Run(0..0) } else { picks };
        if is_leaf {
            self.values.push((starts.to_vec(), (self.codecs[first].read)(array, picks)?));
            return Ok(());
        }
        let Some(plain) = plain(array, picks)? else { return Ok(()) };
        if let Kind::Array { element, len } = shape.kind() {
            let elements = |start| (0..len).map(move |i| start + i * element.column_count());
            let starts: Vec<_> = starts.iter().copied().flat_map(elements).collect();
            return fixed_lists(plain.array, &plain.picks, len, |values, picks| {
                self.member(element, &starts, values, picks)
            });
        }
        let structs = plain.array.as_struct_opt();
        let structs = structs.ok_or_else(|| Fault::wrong_type(array, "a struct"))?;
        self.fields(shape, starts, structs.fields(), structs.columns(), &plain.picks)
    }

    /// Writes `len` values of each default. If one panics, those before it are dropped.
    ///
    /// # Safety
    ///
    /// `columns` are those of the struct, and have room for `len` rows.
    unsafe fn write_defaults(&self, columns: &[Pointer], len: usize) {
        /// So many `fields` have `len` values, and the next has `rows`.
        struct Progress<'p> {
            parts: &'p Parts<'p>,
            columns: &'p [Pointer],
            len: usize,
            fields: usize,
            rows: usize,
        }
        impl Drop for Progress<'_> {
            fn drop(&mut self) {
                let counts = repeat_n(self.len, self.fields).chain([self.rows]);
                for ((field, _), count) in self.parts.defaults.iter().zip(counts) {
                    for index in field.clone() {
                        // SAFETY: that many values were written, and no list counts them.
                        unsafe { (self.parts.codecs[index].drop)(self.columns[index], count) };
                    }
                }
            }
        }
        let mut done = Progress { parts: self, columns, len, fields: 0, rows: 0 };
        for (field, write) in &self.defaults {
            while done.rows < len {
                // SAFETY: the caller promises room. A default is made whole before it is written.
                unsafe { write(&mut Cursor::new(&columns[field.start..], done.rows)) };
                done.rows += 1;
            }
            (done.fields, done.rows) = (done.fields + 1, 0);
        }
        core::mem::forget(done);
    }
}

/// The column that has the field's name, or else the first of its former names that one has.
fn find(names: &Fields, field: &Field) -> Result<Option<usize>, Fault> {
    for &name in once(&field.name).chain(field.formerly) {
        let mut matches = (0..names.len()).filter(|&index| names[index].name() == name);
        match (matches.next(), matches.next()) {
            (None, _) => {}
            (found, None) => return Ok(found),
            _ => return Err(Fault::new(None, Problem::Repeated).in_field(name)),
        }
    }
    Ok(None)
}
