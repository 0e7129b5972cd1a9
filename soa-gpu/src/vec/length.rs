//! A length in a device's memory, and what can turn out wrong with one. lengths.cuh has the device side.

use crate::borrows::pointer;
use crate::{Cause, Device, Error, Result};

/// The source of the device side.
pub const LENGTHS: &str = include_str!("lengths.cuh");

/// It has four bytes, not eight.
const NARROW: u64 = 1;
/// It may hold any value: a user's scalar of eight bytes, or beside [`NARROW`] a `u32`. Alone, that
/// means a user's `i32`.
const SCALAR: u64 = 2;

mod sealed {
    pub trait Sealed {
        const FLAGS: u64;
    }
}

/// An integer that can be a collection's live length: one of 32 or 64 bits.
pub trait LengthType: soa_core::__private::kernel::KernelType + sealed::Sealed + 'static {}

macro_rules! length_types {
    ($($ty:ty: $flags:expr),*) => {$(
        impl sealed::Sealed for $ty {
            const FLAGS: u64 = $flags;
        }
        impl LengthType for $ty {}
    )*};
}

length_types!(u32: NARROW | SCALAR, i32: NARROW, u64: SCALAR, i64: SCALAR, usize: SCALAR, isize: SCALAR);

/// The address of a length, with flags in its low bits. It borrows nothing.
#[derive(Clone, Copy)]
pub struct Length(u64);

impl Length {
    /// A `u64` that only this crate writes.
    pub(crate) fn own(address: u64) -> Self {
        Self(address)
    }

    pub(crate) fn scalar<L: LengthType>(address: u64) -> Self {
        Self(address | L::FLAGS)
    }

    pub(crate) fn word(self) -> u64 {
        self.0
    }

    pub(crate) fn address(self) -> u64 {
        self.0 & !(NARROW | SCALAR)
    }

    pub(crate) fn size(self) -> usize {
        if self.0 & NARROW == 0 { 8 } else { 4 }
    }

    /// How many of `rows` it can count. The top bit stays free for appends that are taken back.
    pub(crate) fn limit(self, rows: usize) -> usize {
        rows.min(usize::MAX >> (65 - 8 * self.size()))
    }

    fn check(self, bytes: [u8; 8], capacity: usize) -> Result<usize, Problem> {
        let bits = usize::from_le_bytes(bytes);
        match if self.0 & (NARROW | SCALAR) == NARROW { bits as i32 as usize } else { bits } {
            len if len <= capacity => Ok(len),
            len => Err(Problem::Overflow { len, capacity }),
        }
    }

    /// # Safety
    ///
    /// It is borrowed, in host memory.
    pub(crate) unsafe fn on_host(self, capacity: usize) -> Result<usize, Problem> {
        let mut bytes = [0; 8];
        // SAFETY: the caller's promise.
        unsafe { pointer(self.address()).as_ptr().copy_to(bytes.as_mut_ptr(), self.size()) };
        self.check(bytes, capacity)
    }

    /// # Safety
    ///
    /// It is borrowed mutably, in host memory, and that many rows are valid.
    pub(crate) unsafe fn set_on_host(self, len: usize) {
        let bytes = len.to_le_bytes();
        // SAFETY: the caller's promise.
        unsafe { pointer(self.address()).as_ptr().copy_from(bytes.as_ptr(), self.size()) };
    }

    /// Waits for the device, and reads it.
    ///
    /// # Safety
    ///
    /// It is borrowed, on `device`.
    pub(crate) unsafe fn download(self, device: &Device, capacity: usize) -> Result<usize> {
        device.wait()?;
        let mut bytes = [0; 8];
        // SAFETY: the caller's promise.
        unsafe { device.runtime().read(&mut bytes[..self.size()], self.address()) }?;
        self.check(bytes, capacity).map_err(|problem| problem.error("", &[]))
    }

    /// # Safety
    ///
    /// It is borrowed mutably, on `device`, and that many rows are valid.
    pub(crate) unsafe fn upload(self, device: &Device, len: usize) -> Result<()> {
        let (runtime, bytes) = (device.runtime(), &len.to_le_bytes()[..self.size()]);
        // SAFETY: the caller's promise.
        unsafe {
            match len {
                // This does not wait.
                0 => runtime.fill(self.address(), 0, bytes.len()),
                _ => runtime.write(self.address(), bytes),
            }
        }
    }
}

/// What a device finds wrong with the lengths or indices that it is given.
#[derive(Clone, Copy)]
pub enum Problem {
    /// A `len` with its top bit set is negative.
    Overflow {
        len: usize,
        capacity: usize,
    },
    /// `argument` and `other` are positions among the arguments.
    Mismatch {
        argument: usize,
        has: usize,
        other: usize,
        needs: usize,
    },
    Index {
        row: usize,
        index: usize,
        len: usize,
    },
}

impl Problem {
    pub(crate) fn from_record(record: &[u64; 8]) -> Option<Self> {
        let [kind, a, b, c, d, ..] = record.map(|word| word as usize);
        Some(match kind {
            1 => Self::Overflow { len: a, capacity: b },
            2 if c.cast_signed() < 0 => Self::Overflow { len: c, capacity: b },
            2 => Self::Overflow { len: b + a, capacity: b },
            3 => Self::Mismatch { has: a, needs: b, argument: c, other: d },
            4 => Self::Index { index: a, len: b, row: c },
            _ => return None,
        })
    }

    pub(crate) fn is_negative(self) -> bool {
        matches!(self, Self::Overflow { len, .. } if len.cast_signed() < 0)
    }

    /// `names` are those of the arguments of `kernel`.
    pub(crate) fn error(self, kernel: &'static str, names: &[&str]) -> Error {
        match self {
            Self::Overflow { len, .. } if self.is_negative() => {
                Error::NegativeLength { len: len as i64 }
            }
            Self::Overflow { len, capacity } => Error::Overflow { len: len as u64, capacity },
            Self::Mismatch { argument, has, other, needs } => {
                let (name, other) = (names[argument], names[other]);
                let reason = if name == other {
                    format!(
                        "`{name}` has {has} rows, which is no multiple of the rows for each index"
                    )
                } else {
                    format!("`{name}` has {has} rows, but to match `{other}` it needs {needs}")
                };
                Error::Refused { kernel: kernel.into(), reason }
            }
            Self::Index { row, index, len } => {
                Error::RowFailed { kernel, row, cause: Cause::Index { index, len } }
            }
        }
    }
}
