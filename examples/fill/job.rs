//! The job of CMS's `fillSoA`: the rows, the kernel that fills them, and the check of every value.

use soa_core::{DevicePtr, Soa};
use soa_gpu::kernel;

#[derive(Soa, Clone, Copy, Debug, PartialEq)]
#[soa(pod)]
#[repr(C)]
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

/// `y` is the address of the first row's `y`, and the others follow `stride` floats apart.
#[kernel]
pub fn fill(i: usize, row: RowMut<'_>, y: DevicePtr<f64>, stride: usize) {
    *row.x = 11.0 * i as f64;
    *row.y = 22.0 * i as f64;
    *row.z = 33.0 * i as f64;
    *row.colour = i as u16;
    *row.value = (0x10001 * i) as i32;
    *row.py = y.add(i * stride);
}

/// Checks every value of the rows that were read back.
pub fn verify(rows: &[Row], y: DevicePtr<f64>, stride: usize) -> Result<(), String> {
    for (i, row) in rows.iter().enumerate() {
        let [x, y_value, z] = [11, 22, 33].map(|factor| (factor * i) as f64);
        let expected = Row {
            x,
            y: y_value,
            z,
            colour: i as u16,
            value: (i as i32).wrapping_mul(0x10001),
            py: y.add(i * stride),
        };
        if *row != expected {
            return Err(format!("row {i} is {row:?}, not {expected:?}"));
        }
    }
    Ok(())
}
