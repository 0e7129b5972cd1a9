//! What can go wrong on a device.

use std::fmt;

/// The result of an operation on a device.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. `Debug` prints the message too, so that `unwrap` shows a compiler's log legibly.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message says what its fields are.
pub enum Error {
    /// A length or some bytes were refused.
    #[error(transparent)]
    Data(#[from] soa_core::Error),

    /// The name is not that of any back end.
    #[error(
        "unknown device {name:?}; the names are cpu, emulator[:warp64][:reversed], cuda:N and hip:N"
    )]
    UnknownDevice { name: String },

    /// The device cannot be opened here.
    #[error("cannot open `{device}`: {reason}")]
    Unavailable { device: String, reason: String },

    /// The compiler that is needed is missing or does not suit the device.
    #[error("cannot compile device source: {reason}")]
    NoCompiler { reason: String },

    /// This back end cannot do that.
    #[error("`{device}` cannot {operation}")]
    Unsupported { device: String, operation: &'static str },

    /// A call to a driver, a compiler library or the operating system failed.
    #[error("{call} failed: {reason}")]
    Call { call: &'static str, reason: String },

    /// The device has too little memory.
    #[error("the device is out of memory: {bytes} bytes were asked for, and {free} are free")]
    OutOfMemory { bytes: usize, free: usize },

    /// The source did not compile. The log gives the user's own file name and lines.
    #[error("kernel `{kernel}` does not compile:\n{log}")]
    Compile { kernel: String, log: String },

    /// A launch was refused before anything ran.
    #[error("cannot launch `{kernel}`: {reason}")]
    Refused { kernel: String, reason: String },

    /// A row kernel stopped at a row. If several did, it is the lowest. The other rows have run.
    #[error("kernel `{kernel}` failed at row {row}: {cause}")]
    RowFailed { kernel: &'static str, row: usize, cause: crate::Cause },

    /// The two sides of a copy do not fit.
    #[error("cannot copy {from} to {to}")]
    CannotCopy { from: String, to: String },

    /// A chunk of [`Chunks`](crate::Chunks) failed. A row that `error` names counts from its start.
    #[error("in the chunk of rows {rows:?}: {error}")]
    InChunk { rows: std::ops::Range<usize>, error: Box<Error> },

    /// A column cannot be lent mutably and in any other way at once.
    #[error("column `{column}` is already borrowed")]
    ColumnLent { column: String },

    /// The closure that names a column returned something else.
    #[error("the closure must return columns that it was given, as they are")]
    NotAColumn,

    /// More rows were appended on the device than there is room for. None was written past the end.
    #[error("{len} rows do not fit in a capacity of {capacity}")]
    Overflow { len: u64, capacity: usize },

    /// A scalar that serves as a live length is below zero, or is a 64-bit one that has wrapped past it.
    #[error("a live length is negative: {len}")]
    NegativeLength { len: i64 },

    /// A live length is one value, on the device that has the rows.
    #[error("a length for rows on `{device}` must be one value there, not {values} on `{found}`")]
    NotALength { values: usize, found: String, device: String },

    /// Borrows that are to become one are not on one device and stream.
    #[error("{what} must be on one `Device` or its clones, but are on `{first}` and `{other}`")]
    DifferentDevices { what: &'static str, first: String, other: String },

    /// A [`DeviceProjector`](crate::DeviceProjector) was given no rows.
    #[error("a projection needs a source; add one with `with` or `with_mut`")]
    NoSource,

    /// A stream or a buffer of another library does not suit.
    #[error("cannot use this {what}: {reason}")]
    Foreign { what: &'static str, reason: String },

    /// A member cannot be exported as a tensor.
    #[cfg(feature = "dlpack")]
    #[error(transparent)]
    Member(#[from] soa_core::dlpack::MemberError),

    /// A tensor map breaks one of the hardware's rules.
    #[error(transparent)]
    Tensor(#[from] crate::tensor::TensorError),

    /// A range check in C++ failed. That thread stopped, and the device is still usable.
    #[error("kernel `{kernel}`: index {index} is out of range for length {len}")]
    IndexOutOfRange { kernel: String, index: i64, len: u64 },
}

impl Error {
    pub(crate) fn call(call: &'static str, reason: impl fmt::Display) -> Self {
        Self::Call { call, reason: reason.to_string() }
    }

    pub(crate) fn no_compiler(reason: impl Into<String>) -> Self {
        Self::NoCompiler { reason: reason.into() }
    }

    pub(crate) fn compile(kernel: &str, log: impl Into<String>) -> Self {
        Self::Compile { kernel: kernel.into(), log: log.into() }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
