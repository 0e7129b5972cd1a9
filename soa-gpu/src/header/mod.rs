//! The C++ twin of a set of `pod` structs.

mod emit;
mod names;
mod types;

use std::path::Path;
use std::{fmt, fs, io};

use soa_core::PodRow;
pub(crate) use types::{Spelling, Types, number_name, same as same_type};

/// The text of these files, which lie beside the caller's. Compilers report lines under their names.
macro_rules! device_files {
    ($($file:literal),*) => {
        concat!($("#line 1 \"", $file, "\"\n", include_str!($file)),*)
    };
}
pub(crate) use device_files;

/// A C++ header for `pod` structs, the same for CUDA, HIP and the emulator. It prints as its text.
///
/// A [`Source`](crate::Source) has one already; this is for reading it, or for
/// [writing](Self::write) it to a file.
///
/// ```
/// use soa_core::Soa;
/// use soa_gpu::Header;
///
/// #[derive(Soa)]
/// #[soa(pod)]
/// struct Hit { energy: f32 }
///
/// assert!(Header::new().declare::<Hit>().to_string().contains("struct Hit {"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Header {
    pub(crate) types: Types,
}

impl Header {
    /// A header with views and range checks, and no structs yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares `T`, a struct or a `Leaf` enum, and every such type inside it, under their Rust names.
    ///
    /// A name that C++ reserves, or that an earlier type took, gains a trailing underscore.
    #[must_use]
    pub fn declare<T: PodRow>(mut self) -> Self {
        self.types.add(T::SHAPE, None);
        self
    }

    /// Declares the struct `T` under another name, for example to tell `Pair<f32>` from `Pair<f64>`.
    #[must_use]
    pub fn declare_as<T: PodRow>(mut self, name: &str) -> Self {
        self.types.add(T::SHAPE, Some(name));
        self
    }

    /// Writes it as a file for nvcc or hipcc, from a build script for example. A file that already
    /// has that text is not touched, so nothing is rebuilt.
    ///
    /// In this form a failed range check traps. Define `SOA_RANGE_CHECKS` as 0 to remove the checks.
    ///
    /// # Errors
    ///
    /// If the file cannot be written. The message names it.
    pub fn write(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let (path, text) = (path.as_ref(), format!("{}{self}", include_str!("standalone.cuh")));
        if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
            return Ok(());
        }
        fs::write(path, text).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
        })
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(device_files!("soa.cuh", "warp.cuh", "half.cuh"))?;
        f.write_str(crate::compose::DEVICE_SOURCE)?;
        f.write_str(crate::tiles::DEVICE_SOURCE)?;
        f.write_str(crate::tensor::DEVICE_SOURCE)?;
        f.write_str("#line 1 \"declared structs\"\n")?;
        emit::definitions(f, &self.types)
    }
}
