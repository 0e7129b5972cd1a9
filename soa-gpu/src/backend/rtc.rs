//! Run-time compilation, written once for NVRTC and hipRTC, whose interfaces differ only in names.

/// Declares `compile_with(unit, options, inspect)` over the given functions; `inspect` gets the compiled
/// program and its log. `check(call, status)` turns a
/// status into a `Result`, and `rejected` is the status of source that does not compile.
macro_rules! compiler {
    (
        module: $sys:ident, program: $program:ident, check: $check:ident, rejected: $rejected:expr,
        calls: $create:ident $destroy:ident $add_name:ident $compile:ident $lowered:ident
            $log_size:ident $log:ident $code_size:ident $code:ident
    ) => {
        /// # Safety
        ///
        /// The library can be loaded, and knows the architecture in `options`.
        unsafe fn compile_with(
            unit: &$crate::source::Unit,
            options: &[&str],
            inspect: impl FnOnce($sys::$program, &str, &mut $crate::Binary) -> $crate::Result<()>,
        ) -> $crate::Result<$crate::Binary> {
            use std::ffi::{CStr, CString};
            use std::ptr::{null, null_mut};

            struct Program($sys::$program);

            impl Drop for Program {
                fn drop(&mut self) {
                    // SAFETY: the program was created, and is not used again.
                    let _ = unsafe { $sys::$destroy(&mut self.0) };
                }
            }

            let c_string = |text: &str| CString::new(text).expect("names and options were checked");
            let kernel = c_string(&unit.kernel);
            let options: Vec<_> = options.iter().map(|option| c_string(option)).collect();
            let mut options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();

            // SAFETY: each string ends in NUL and outlives the program, and each buffer has the size
            // that the library asked for.
            unsafe {
                let mut program = null_mut();
                let created = $sys::$create(
                    &mut program,
                    unit.text.as_ptr(),
                    c"soa.cu".as_ptr(),
                    0,
                    null_mut(),
                    null_mut(),
                );
                $check(stringify!($create), created)?;
                let _owner = Program(program);
                $check(stringify!($add_name), $sys::$add_name(program, kernel.as_ptr()))?;

                let status = $sys::$compile(program, options.len() as _, options.as_mut_ptr());
                let mut size = 0;
                $check(stringify!($log_size), $sys::$log_size(program, &mut size))?;
                let mut log = vec![0u8; size + 1];
                if size > 1 {
                    $check(stringify!($log), $sys::$log(program, log.as_mut_ptr().cast()))?;
                }
                let log = CStr::from_ptr(log.as_ptr().cast()).to_string_lossy();
                if let Err(error) = $check(stringify!($compile), status) {
                    return Err(if status == $rejected {
                        $crate::Error::compile(&unit.kernel, log.trim_end())
                    } else {
                        $crate::Error::no_compiler(format!("{error} {}", log.trim_end()).trim_end())
                    });
                }

                let mut symbol = null();
                $check(
                    stringify!($lowered),
                    $sys::$lowered(program, kernel.as_ptr(), &mut symbol),
                )?;
                $check(stringify!($code_size), $sys::$code_size(program, &mut size))?;
                let mut image = vec![0u8; size];
                $check(stringify!($code), $sys::$code(program, image.as_mut_ptr().cast()))?;
                let mut binary = $crate::Binary::new(image, CStr::from_ptr(symbol).into());
                inspect(program, &log, &mut binary).map(|()| binary)
            }
        }
    };
}
pub(super) use compiler;
