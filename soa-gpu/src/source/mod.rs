//! A user's device source, and the text that a compiler gets for it.

pub(crate) mod rewrite;

use std::ffi::CString;

use soa_core::PodRow;

use crate::tiles::CopyPath;
use crate::{Binary, Error, Header, Result};

/// CUDA or HIP C++, with the structs that it uses.
///
/// ```no_run
/// # use soa_gpu::{Device, DeviceCollection, Grid, Source};
/// #[derive(soa_core::Soa)]
/// #[soa(pod)]
/// struct Hit { energy: f32 }
///
/// let source = Source::new("fill.cu", "
///     __global__ void fill(soa::ViewMut<Hit> hits, float gain) {
///         auto i = soa::thread_index();
///         if (i < hits.size()) hits[i].energy = gain * i;
///     }").declare::<Hit>();
///
/// let device = Device::best()?;
/// let mut hits = DeviceCollection::<Hit>::zeroed(&device, 100)?;
/// // SAFETY: each thread writes only its own row.
/// unsafe { device.compile(&source, "fill")?.launch(Grid::for_rows(100), (&mut hits, 11.0f32)) }?;
/// # Ok::<(), soa_gpu::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    file: String,
    text: String,
    pub(crate) header: Header,
    pub(crate) range_checks: bool,
    copy_path: CopyPath,
}

impl Source {
    /// Source whose compiler errors are reported as lines of `file`.
    pub fn new(file: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            text: text.into(),
            header: Header::new(),
            range_checks: true,
            copy_path: CopyPath::default(),
        }
    }

    /// Makes `T` known to the source. See [`Header::declare`].
    #[must_use]
    pub fn declare<T: PodRow>(self) -> Self {
        Self { header: self.header.declare::<T>(), ..self }
    }

    /// Makes `T` known to the source as `name`. See [`Header::declare_as`].
    #[must_use]
    pub fn declare_as<T: PodRow>(self, name: &str) -> Self {
        Self { header: self.header.declare_as::<T>(name), ..self }
    }

    /// Whether each index into a view, a column or an array is checked. It is by default.
    #[must_use]
    pub fn range_checks(self, range_checks: bool) -> Self {
        Self { range_checks, ..self }
    }

    /// What moves staged tiles and the tiles of tensors. It is the portable path by default.
    #[must_use]
    pub fn copy_path(self, copy_path: CopyPath) -> Self {
        Self { copy_path, ..self }
    }

    /// The header that is put in front of the source.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Gives `compiler` the text for the kernel named `kernel`.
    pub(crate) fn compile(
        &self,
        kernel: &str,
        compiler: impl Fn(&Unit) -> Result<Binary>,
    ) -> Result<Binary> {
        let own = self.text.strip_prefix('\u{feff}').unwrap_or(&self.text);
        if let Some(less) = rewrite::without_other_kernels(own, kernel) {
            match compiler(&self.unit(&less, kernel)?) {
                // The log must be about the source as it was written.
                Err(Error::Compile { .. }) => {}
                outcome => return outcome,
            }
        }
        compiler(&self.unit(own, kernel)?)
    }

    fn unit(&self, own: &str, kernel: &str) -> Result<Unit> {
        let allowed = |letter: char| letter.is_ascii_alphanumeric() || "_:<>, ".contains(letter);
        if kernel.trim().is_empty() || !kernel.chars().all(allowed) {
            return Err(Error::compile(
                kernel,
                "a kernel is named like `fill`, `hits::fill` or `fill<float, 4>`",
            ));
        }
        let file: String = self.file.chars().flat_map(escape).flatten().collect();
        // The blank line after the user's text ends it even if its last character is a backslash.
        let text = format!(
            "{}#define SOA_RANGE_CHECKS {}\n#define SOA_KERNEL ::{}\n\
             {}#line 1 \"signature.cuh\"\n{}\
             #line 1 \"{file}\"\n{own}\n\n\
             #line 1 \"the kernel's name\"\nSOA_SIGNATURE(SOA_KERNEL)\n",
            if self.copy_path == CopyPath::Bulk { "#define SOA_BULK\n" } else { "" },
            u8::from(self.range_checks),
            kernel.trim_start_matches([' ', ':']),
            self.header,
            include_str!("../launch/signature.cuh"),
        );
        let text = CString::new(text).map_err(|_| {
            let line = own.split('\0').next().map_or(0, |before| before.matches('\n').count()) + 1;
            Error::compile(
                kernel,
                format!("{}:{line}: the source holds a NUL character; is it UTF-16?", self.file),
            )
        })?;
        Ok(Unit { kernel: kernel.into(), text })
    }
}

/// A character of a file's name, as part of a C++ string.
fn escape(letter: char) -> [Option<char>; 2] {
    match letter {
        '"' | '\\' => [Some('\\'), Some(letter)],
        _ if letter.is_control() => [None, Some(' ')],
        _ => [None, Some(letter)],
    }
}

/// One translation unit, with one kernel to launch.
pub(crate) struct Unit {
    /// The kernel's name in C++. It is ASCII, with no NUL.
    pub kernel: String,
    pub text: CString,
}
