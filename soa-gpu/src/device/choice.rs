//! Opens a device by name, or chooses one.

use std::fmt;

use super::name::Name;
use crate::backend::{Runtime, cuda, hip, host};
use crate::emulator::ThreadOrder;
use crate::{Error, Result};

/// Why a device was chosen, and why others were not. It prints as a few lines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// Why this one.
    pub reason: &'static str,
    /// The name of each back end or device that was tried first, and what was wrong with it.
    pub passed_over: Vec<(String, String)>,
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "chosen because {}", self.reason)?;
        self.passed_over.iter().try_for_each(|(name, why)| write!(f, "\npassed over {name}: {why}"))
    }
}

pub type Opened = (Name, Runtime, Choice);

pub fn named(text: &str, reason: &'static str) -> Result<Opened> {
    let name = Name::parse(text)?;
    let runtime =
        open(name).map_err(|reason| Error::Unavailable { device: name.to_string(), reason })?;
    Ok((name, runtime, Choice { reason, passed_over: Vec::new() }))
}

pub fn best() -> Result<Opened> {
    if let Some(name) =
        std::env::var_os("SOA_DEVICE").filter(|name| !name.to_string_lossy().trim().is_empty())
    {
        return named(&name.to_string_lossy(), "SOA_DEVICE names it");
    }
    let mut passed_over = Vec::new();
    type Vendor = (&'static str, fn() -> Result<usize, String>, fn(usize) -> Name);
    let vendors: [Vendor; 2] = [("cuda", cuda::count, Name::Cuda), ("hip", hip::count, Name::Hip)];
    for (vendor, count, name) in vendors {
        let count = count()
            .and_then(|count| if count > 0 { Ok(count) } else { Err("there is no device".into()) });
        let count = count.inspect_err(|why| passed_over.push((vendor.into(), why.clone())));
        for name in (0..count.unwrap_or(0)).map(name) {
            match open(name).and_then(with_compiler) {
                Ok(gpu) => {
                    let reason = "it is the first usable GPU";
                    return Ok((name, gpu, Choice { reason, passed_over }));
                }
                Err(why) => passed_over.push((name.to_string(), why)),
            }
        }
    }
    let (name, runtime, choice) = named("cpu", "no GPU is usable")?;
    Ok((name, runtime, Choice { passed_over, ..choice }))
}

fn open(name: Name) -> Result<Runtime, String> {
    let gpu = |ordinal, count, open: fn(usize) -> Result<Runtime>| {
        if ordinal >= count {
            return Err(format!("the number of devices is {count}, and they count from 0"));
        }
        open(ordinal).map_err(|error| error.to_string())
    };
    match name {
        Name::Cuda(ordinal) => gpu(ordinal, cuda::count()?, cuda::open),
        Name::Hip(ordinal) => gpu(ordinal, hip::count()?, hip::open),
        Name::Cpu => Ok(host::open(true, ThreadOrder::Forward, 32)),
        Name::Emulator { order, warp_size } => with_compiler(host::open(false, order, warp_size)),
    }
}

fn with_compiler(runtime: Runtime) -> Result<Runtime, String> {
    runtime.check_compiler().map(|()| runtime).map_err(|error| error.to_string())
}
