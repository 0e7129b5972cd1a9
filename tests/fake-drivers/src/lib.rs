//! One shared library that stands in for libcuda, libnvrtc, libamdhip64 and libhiprtc.
//!
//! It has two devices, runs kernels on the emulator, and is stricter than the real drivers:
//!
//! - Device memory starts dirty, the host faults if it touches it, and addresses are never reused.
//! - Queued work runs only when something waits for it, and nothing that it needs can be released.
//! - A wrong context, a freed or out-of-range pointer, and a bad launch shape are refused.
//! - Each refusal is also kept as a complaint. Complaints that no test took, and leaks, are printed
//!   at exit, and make the process fail.
//!
//! The contract of each exported function is that of the vendor's documentation.

#![cfg(target_os = "linux")]
#![allow(non_snake_case, clippy::missing_safety_doc, clippy::too_many_arguments)]

mod compiler;
mod control;
mod copies;
mod cuda;
mod hip;
mod machine;
mod memory;
mod module;
mod stream;
mod tensor;

/// Exports C functions that run their body on the locked [`machine::Machine`], and return the
/// status that `$status` gives for a refusal.
macro_rules! exports {
    ($status:path, $machine:ident; $(fn $name:ident($($argument:ident: $ty:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_variables, unused_unsafe)]
        unsafe extern "C" fn $name($($argument: $ty),*) -> i32 {
            let result = $crate::machine::call(stringify!($name), |$machine| {
                // SAFETY: the caller keeps the vendor's contract for host pointers.
                unsafe { $body };
                Ok(())
            });
            result.map_or_else($status, |()| 0)
        }
    )*};
}
pub(crate) use exports;
