//! From the shape of a struct to Arrow's nested arrays.

use core::ptr::NonNull;
use std::sync::Arc;
use std::vec::Vec;

use arrow_array::{ArrayRef, NullArray, StructArray};
use arrow_buffer::NullBuffer;
use arrow_schema::{ArrowError, Field};

use super::ArrowRow;
use super::codec::{Codec, Places, codecs};
use super::nested::fixed_list;
use super::values::{Owner, Values, Written};
use crate::row::cursor::Pointer;
use crate::shape::{Kind, Shape, placed_fields};
use crate::slice::table::Table;
use crate::{Soa, SoaSlice, SoaVec};

/// Copies any rows.
pub fn copy<T: ArrowRow>(rows: &SoaSlice<T>) -> Result<StructArray, ArrowError> {
    // SAFETY: `rows` shares its columns.
    unsafe { Writer::run::<T>(Rows::Columns(rows.table().pointers(), None), rows.len(), None) }
}

/// Gives the memory of `rows` to the arrays that can use it, and drops the rows.
pub fn give<T: ArrowRow>(mut rows: SoaVec<T>) -> Result<StructArray, ArrowError> {
    /// An empty list, which is only memory.
    struct Memory<T: Soa> {
        _list: SoaVec<T>,
    }
    // SAFETY: it holds no `T`.
    unsafe impl<T: Soa> Send for Memory<T> {}
    // SAFETY: as for `Send`.
    unsafe impl<T: Soa> Sync for Memory<T> {}
    impl<T: Soa> core::panic::RefUnwindSafe for Memory<T> {}

    let (table, len): (Table<T>, _) = (*rows.table(), rows.len());
    // SAFETY: the rows leave the list's count, and stay in its memory, which `owner` keeps until
    // they are dropped. That moves them out, so the numbers that Arrow shares do not change.
    unsafe {
        rows.set_len(0);
        let owner: Owner = Arc::new(Memory { _list: rows });
        let array = Writer::run::<T>(Rows::Columns(table.pointers(), Some(&owner)), len, None);
        table.drop_rows(0..len);
        array
    }
}

/// Copies structs that are stored whole.
pub fn structs<T: ArrowRow>(values: &Values<'_, T>, nulls: Option<NullBuffer>) -> Written {
    let scattered;
    let rows = match *values {
        Values::Column(all @ [_, ..], _) => Rows::Array(NonNull::from(all).cast(), size_of::<T>()),
        _ => {
            scattered = values.map(|row| row.map(|row| NonNull::from(row).cast()));
            Rows::Structs(&scattered)
        }
    };
    // SAFETY: `values` shares the structs.
    Ok(Arc::new(unsafe { Writer::run::<T>(rows, values.len(), nulls) }?))
}

enum Rows<'a> {
    Columns(&'a [Pointer], Option<&'a Owner>),
    /// The first of some structs that follow each other, and their size.
    Array(Pointer, usize),
    Structs(&'a [Option<Pointer>]),
}

/// Where a member lies in a row. One inside a flattened array has a site for each element.
#[derive(Clone, Copy, Default)]
struct Site {
    column: usize,
    offset: usize,
}

impl Site {
    fn inner(self, column: usize, offset: usize) -> Self {
        Self { column: self.column + column, offset: self.offset + offset }
    }
}

/// `rows` holds `len` live rows, and `codecs` are those of their struct.
struct Writer<'a> {
    rows: Rows<'a>,
    len: usize,
    codecs: Vec<Codec>,
}

impl<'a> Writer<'a> {
    /// # Safety
    ///
    /// `rows` holds `len` live rows of `T`, which may be shared. An owner keeps their memory.
    unsafe fn run<T: ArrowRow>(
        rows: Rows<'a>,
        len: usize,
        nulls: Option<NullBuffer>,
    ) -> Result<StructArray, ArrowError> {
        Self { rows, len, codecs: codecs::<T>() }.fields(T::SHAPE, &[Site::default()], nulls)
    }

    fn fields(
        &self,
        shape: &Shape,
        sites: &[Site],
        nulls: Option<NullBuffer>,
    ) -> Result<StructArray, ArrowError> {
        let (mut fields, mut arrays) = (Vec::new(), Vec::new());
        for (first, field) in placed_fields(shape) {
            let sites: Vec<_> = sites.iter().map(|site| site.inner(first, field.offset)).collect();
            let (array, nullable) = self.member(field.shape, &sites)?;
            fields.push(Field::new(field.name, array.data_type().clone(), nullable));
            arrays.push(array);
        }
        StructArray::try_new_with_length(fields.into(), arrays, nulls, self.len * sites.len())
    }

    /// The values at each of `sites` for each row, and whether their field is nullable.
    fn member(&self, shape: &Shape, sites: &[Site]) -> Result<(ArrayRef, bool), ArrowError> {
        // An array of no elements has no column to tell their type.
        let Some(first) = sites.first() else { return Ok((Arc::new(NullArray::new(0)), true)) };
        Ok(match shape.kind() {
            Kind::Leaf(_) => {
                let codec = &self.codecs[first.column];
                (self.leaf(codec, sites)?, codec.nullable)
            }
            Kind::Array { element, len } => {
                let nth =
                    |site: Site, i| site.inner(i * element.column_count(), i * element.size());
                let inner = sites.iter().flat_map(|&site| (0..len).map(move |i| nth(site, i)));
                let (values, nullable) = self.member(element, &inner.collect::<Vec<_>>())?;
                (fixed_list(values, nullable, len, self.len * sites.len(), None)?, false)
            }
            Kind::Struct { .. } => (Arc::new(self.fields(shape, sites, None)?), false),
        })
    }

    fn leaf(&self, codec: &Codec, sites: &[Site]) -> Written {
        let len = self.len;
        // SAFETY: the sites are one member of each element, so all have the codec's type. Each lies
        // within the struct, and there are `len` of those.
        unsafe {
            let scattered = |rows: &mut dyn Iterator<Item = Option<Pointer>>| {
                let mut places = Vec::with_capacity(len * sites.len());
                for row in rows {
                    places.extend(sites.iter().map(|site| Some(row?.add(site.offset))));
                }
                (codec.write)(Places::Scattered(&places))
            };
            match (&self.rows, sites) {
                (&Rows::Columns(columns, owner), _) => {
                    let starts: Vec<_> = sites.iter().map(|site| columns[site.column]).collect();
                    (codec.write)(Places::Columns { starts: &starts, len, owner })
                }
                (&Rows::Array(first, step), [site]) => {
                    (codec.write)(Places::Spaced { start: first.add(site.offset), step, len })
                }
                (Rows::Structs(rows), [site]) => {
                    let at = |&row: &Option<Pointer>| Some(row?.add(site.offset));
                    (codec.write)(Places::Scattered(&Vec::from_iter(rows.iter().map(at))))
                }
                (&Rows::Array(first, step), _) => {
                    scattered(&mut (0..len).map(|i| Some(first.add(i * step))))
                }
                (Rows::Structs(rows), _) => scattered(&mut rows.iter().copied()),
            }
        }
    }
}
