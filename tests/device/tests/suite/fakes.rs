//! Finds the fake drivers, puts them in front of a process, and talks to them.

use std::ffi::{CStr, c_char};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use libloading::Library;
use tempfile::TempDir;

const VARIABLE: &str = "SOA_FAKE_DRIVERS";

/// The library, which Cargo builds beside this test.
pub fn built() -> Option<PathBuf> {
    Some(std::env::current_exe().ok()?.with_file_name("libsoa_fake_drivers.so"))
        .filter(|path| path.exists())
}

/// Makes `command` load the fakes in place of the vendors' libraries, while the folder lasts.
pub fn install(command: &mut Command) -> TempDir {
    let (folder, library) = (tempfile::tempdir().unwrap(), built().unwrap());
    #[cfg(unix)]
    for name in ["libcuda.so", "libnvrtc.so", "libamdhip64.so", "libhiprtc.so"] {
        std::os::unix::fs::symlink(&library, folder.path().join(name)).unwrap();
    }
    command
        .env("LD_LIBRARY_PATH", folder.path())
        .env("ROCM_PATH", folder.path())
        .env(VARIABLE, library);
    folder
}

pub fn loaded() -> bool {
    std::env::var_os(VARIABLE).is_some()
}

/// # Safety
///
/// `F` is the type of the exported function.
pub unsafe fn function<F: Copy>(name: &str) -> F {
    // SAFETY: the library has no initialisers.
    static LIBRARY: LazyLock<Library> =
        LazyLock::new(|| unsafe { Library::new(built().unwrap()) }.unwrap());
    // SAFETY: the caller's promise.
    unsafe { *LIBRARY.get(name).unwrap() }
}

/// For each of `parts`, how many calls with that in their name `work` makes.
pub fn count_calls<const N: usize>(parts: [&CStr; N], work: impl FnOnce()) -> [u64; N] {
    // SAFETY: that is its type, and it gets a C string.
    let calls = |part: &CStr| unsafe {
        function::<unsafe extern "C" fn(*const c_char) -> u64>("fake_calls")(part.as_ptr())
    };
    let before = parts.map(calls);
    work();
    std::array::from_fn(|i| calls(parts[i]) - before[i])
}

/// Runs `work` with the call after the first `calls` failing. `None` if it made no more than that.
pub fn with_failure<R>(calls: i64, work: impl FnOnce() -> R) -> Option<R> {
    // SAFETY: that is its type.
    let fail_after = unsafe { function::<extern "C" fn(i64) -> bool>("fake_fail_after") };
    fail_after(calls);
    let result = work();
    (!fail_after(-1)).then_some(result)
}

/// Runs `work` with every stream but the default one as far ahead as its waits allow.
pub fn with_rushed_streams<R>(work: impl FnOnce() -> R) -> R {
    // SAFETY: that is its type.
    let rush = unsafe { function::<extern "C" fn(bool)>("fake_rush") };
    rush(true);
    let result = work();
    rush(false);
    result
}

/// The complaints since the last report, and everything that is not yet released.
pub fn take_report() -> String {
    let mut text = [0u8; 4096];
    // SAFETY: that is its type, and the buffer has that size.
    unsafe {
        function::<unsafe extern "C" fn(*mut u8, usize)>("fake_take_report")(
            text.as_mut_ptr(),
            text.len(),
        )
    };
    CStr::from_bytes_until_nul(&text).unwrap().to_string_lossy().into_owned()
}
