//! The job: the rows in both layouts, what each row must hold, and the check of that.

use soa_core::{Collection, DevicePtr, Soa};
use soa_gpu::{DeviceCollection, Source};

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod)]
pub struct Row {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub colour: u16,
    pub value: i32,
    /// The address of this row's `y` on the device.
    pub py: DevicePtr<f64>,
}

#[derive(Soa)]
#[soa(pod, scalars_of = Row)]
pub struct Scalars {
    pub description: DevicePtr<u8>,
}

/// The same fields as one C struct.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Record {
    x: f64,
    y: f64,
    z: f64,
    py: DevicePtr<f64>,
    value: i32,
    colour: u16,
    padding: u16,
}

/// A single column of whole records is an array of structs.
#[derive(Soa)]
#[soa(pod)]
pub struct Whole {
    pub record: Record,
}

/// Row `i`, given the address of the column `y`.
#[inline]
pub fn row(i: usize, y: DevicePtr<f64>) -> Row {
    let n = i as f64;
    let (colour, value) = (i as u16, (i as i32).wrapping_mul(0x10001));
    Row { x: 11.0 * n, y: 22.0 * n, z: 33.0 * n, colour, value, py: y.add(i) }
}

/// Record `i`, given the address of the array.
#[inline]
pub fn record(i: usize, array: DevicePtr<Record>) -> Record {
    let Row { x, y, z, colour, value, .. } = row(i, DevicePtr::NULL);
    Record { x, y, z, py: array.add(i).cast().add(1), value, colour, padding: 0 }
}

pub fn source() -> Source {
    Source::new("fill.cu", include_str!("fill.cu")).declare::<Row>().declare::<Whole>()
}

/// Checks every value that was read back from `there`.
pub fn verify_soa(
    back: &Collection<Row, Scalars>,
    there: &DeviceCollection<Row, Scalars>,
) -> Result<(), String> {
    if !back.scalars().description.is_null() {
        return Err("the scalar was overwritten".into());
    }
    let y = there.column_base(|c| c.y);
    verify(back.iter().map(soa_core::CloneRow::clone_row), |i| row(i, y))
}

/// Checks every value that was read back from `there`.
pub fn verify_aos(back: &Collection<Whole>, there: &DeviceCollection<Whole>) -> Result<(), String> {
    let array = there.column_base(|c| c.record);
    verify(back.columns().record.iter().copied(), |i| record(i, array))
}

fn verify<T: PartialEq + std::fmt::Debug>(
    rows: impl Iterator<Item = T>,
    expected: impl Fn(usize) -> T,
) -> Result<(), String> {
    match rows.enumerate().find(|(i, row)| *row != expected(*i)) {
        Some((i, row)) => Err(format!("row {i} is {row:?}, not {:?}", expected(i))),
        None => Ok(()),
    }
}
