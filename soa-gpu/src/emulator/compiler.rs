//! Builds device source into a shared library.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::process::{Command, Output, Stdio};

use super::cache;
use crate::header::device_files;
use crate::source::rewrite::bind_dynamic_arrays;
use crate::{Error, Result};

const BUILT_INS: &str = device_files!(
    "prelude.cuh",
    "atomics.cuh",
    "collectives.cuh",
    "intrinsics.cuh",
    "maths.cuh",
    "entry.cuh"
);

const FLAGS: &str = "-std=c++17 -O2 -shared -fPIC -fvisibility=hidden -fno-exceptions \
    -fno-strict-aliasing -ffp-contract=off -w";

/// Runs the compiler that `CXX` names, or else `c++`.
fn run(configure: impl FnOnce(&mut Command) -> &mut Command) -> Result<Output> {
    let program =
        env::var_os("CXX").filter(|name| !name.is_empty()).unwrap_or_else(|| OsString::from("c++"));
    configure(Command::new(&program).stdin(Stdio::null())).output().map_err(|error| {
        Error::no_compiler(format!(
            "cannot run {program:?}: {error}; install g++ or clang++, or name one in CXX"
        ))
    })
}

/// What the compiler says that it is.
fn version() -> Result<Vec<u8>> {
    let output = run(|command| command.arg("--version"))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let log = String::from_utf8_lossy(&output.stderr);
    Err(Error::no_compiler(format!("the C++ compiler does not work: {}", log.trim())))
}

pub fn check_compiler() -> Result<()> {
    version().map(drop)
}

/// The bytes of a shared library that runs the kernel of this translation unit, in warps of 32 or 64.
pub fn compile(unit: &[u8], kernel: &str, warp_size: usize) -> Result<Vec<u8>> {
    // Without these, calling a function that has no body ends the process, and a large frame can
    // jump over its stack's guard page. The other systems do both by default.
    let strict =
        if cfg!(target_os = "linux") { "-Wl,-z,defs -fstack-clash-protection" } else { "" };
    let extra = env::var("SOA_CXXFLAGS").unwrap_or_default();
    let flags = format!("{FLAGS} -DSOA_WARP_SIZE={warp_size} {strict} {extra}");
    let build = || build(unit, kernel, &flags);
    match env::var_os("SOA_CXX_CACHE").filter(|folder| !folder.is_empty()) {
        Some(folder) if !may_include(unit) && !may_name_files(&extra) => {
            let ours = env!("CARGO_PKG_VERSION").as_bytes();
            let key = [ours, &version()?, flags.as_bytes(), BUILT_INS.as_bytes(), unit].join(&0);
            cache::fetch(folder.as_ref(), &key, build)
        }
        _ => build(),
    }
}

/// Whether the result may depend on another file, whose changes a cache would miss.
fn may_include(text: &[u8]) -> bool {
    memchr::memmem::find_iter(text, "include").any(|at| !text[at..].starts_with(b"includes"))
}

/// The same for flags: a word that is no option, or one like `-include`, `-imacros` or `-lm`.
fn may_name_files(flags: &str) -> bool {
    flags.split_whitespace().any(|flag| {
        let option = flag.trim_start_matches('-');
        option == flag || option.starts_with(['i', 'l']) || may_include(option.as_bytes())
    })
}

fn build(unit: &[u8], kernel: &str, flags: &str) -> Result<Vec<u8>> {
    let folder =
        tempfile::tempdir().map_err(|error| Error::call("making a temporary folder", error))?;
    let (source, library) = (folder.path().join("kernel.cpp"), folder.path().join("kernel.so"));
    let unit = bind_dynamic_arrays(unit);
    fs::write(&source, [BUILT_INS.as_bytes(), &unit, b"SOA_EXPORTS(SOA_KERNEL)\n"].concat())
        .map_err(|error| Error::call("writing the source", error))?;
    let output =
        run(|command| command.args(flags.split_whitespace()).arg(&source).arg("-o").arg(&library))?;
    if !output.status.success() {
        return Err(Error::compile(kernel, String::from_utf8_lossy(&output.stderr).trim_end()));
    }
    fs::read(&library).map_err(|error| Error::call("reading the compiled kernel", error))
}

#[cfg(test)]
mod tests {
    use super::may_name_files;

    #[test]
    fn flags_that_read_other_files_bypass_the_cache() {
        for flags in
            ["-include a.h", "-imacrosa.h", "--imacros=a.h", "@flags", "-g more.cpp", "-lmine"]
        {
            assert!(may_name_files(flags), "{flags}");
        }
        assert!(!may_name_files("") && !may_name_files("-O0 -g -DN=1 -fsanitize=address"));
    }
}
