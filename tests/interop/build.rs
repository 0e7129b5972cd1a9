//! Writes the C++ header, and compiles kernels/program.cu with the compilers that NVCC and HIPCC name.

#[path = "src/rows.rs"]
mod rows;

use std::env;
use std::error::Error;
use std::path::PathBuf;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo sets OUT_DIR")?);
    let header = soa_gpu::Header::new().declare::<rows::Hit>().declare::<rows::Event>();
    header.write(out.join("hits.cuh"))?;

    println!("cargo::rerun-if-changed=kernels");
    println!("cargo::rustc-check-cfg=cfg(nvcc, hipcc)");
    let jobs: [(&str, &[&str], &str); 3] = [
        ("NVCC", &["-arch=sm_90", "-c"], "cuda.o"),
        ("NVCC", &["-arch=sm_90", "-ptx"], "cuda.ptx"),
        ("HIPCC", &["--offload-arch=gfx90a", "-xhip", "-c"], "hip.o"),
    ];
    for (variable, flags, output) in jobs {
        println!("cargo::rerun-if-env-changed={variable}");
        let Some(compiler) = env::var_os(variable) else { continue };
        let mut command = Command::new(compiler);
        command.args(flags).args(["-std=c++17", "kernels/program.cu"]);
        if !command.arg("-I").arg(&out).arg("-o").arg(out.join(output)).status()?.success() {
            return Err(format!("{command:?} failed").into());
        }
        println!("cargo::rustc-cfg={}", variable.to_lowercase());
    }
    Ok(())
}
