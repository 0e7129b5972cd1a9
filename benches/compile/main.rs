//! The CPU time that the compiler takes, beside the peers. It needs a Unix system.
//!
//! `cargo bench --bench compile` times the derive, and with `-- clean` a program's first build.

mod clean;
mod derive;

use std::error::Error;
use std::path::Path;
use std::process::Command;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The CPU seconds that cargo takes in `root`, its own included, with no incremental state.
fn cargo(root: &Path, arguments: &[&str]) -> Result<f64> {
    let before = cpu_seconds_of_children()?;
    let status = Command::new(env!("CARGO"))
        .arg("--quiet")
        .args(arguments)
        .env("CARGO_INCREMENTAL", "0")
        .env("CARGO_TARGET_DIR", root.join("target"))
        .current_dir(root)
        .status()?;
    if !status.success() {
        return Err(format!("cargo {arguments:?} failed in {}", root.display()).into());
    }
    Ok(cpu_seconds_of_children()? - before)
}

/// The line of a manifest that depends on one of this repository's crates.
fn ours(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name);
    format!("{name} = {{ path = {path:?} }}\n")
}

#[cfg(unix)]
fn cpu_seconds_of_children() -> Result<f64> {
    let mut usage = std::mem::MaybeUninit::uninit();
    // SAFETY: `usage` has room for the result, and is read only if the call filled it.
    let usage = unsafe {
        if libc::getrusage(libc::RUSAGE_CHILDREN, usage.as_mut_ptr()) != 0 {
            return Err(std::io::Error::last_os_error().into());
        }
        usage.assume_init()
    };
    Ok([usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
        .sum())
}

#[cfg(not(unix))]
fn cpu_seconds_of_children() -> Result<f64> {
    Err("this benchmark reads CPU time with `getrusage`, which needs a Unix system".into())
}

fn main() -> Result<()> {
    let given = |word| std::env::args().any(|argument| argument == word);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    // `cargo test --all-targets` runs benchmarks too, without `--bench`.
    match (given("--bench"), given("clean")) {
        (false, _) => Ok(()),
        (true, false) => derive::time(&folder.join("compile-cost")),
        (true, true) => clean::time(&folder.join("clean-builds")),
    }
}
