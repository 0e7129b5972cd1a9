//! Back ends, and the names of devices.

use std::fmt;

use crate::emulator::ThreadOrder;
use crate::{Error, Result};

/// The kind of a [`Device`](crate::Device).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// An NVIDIA GPU. Source is compiled by NVRTC.
    Cuda,
    /// An AMD GPU. Source is compiled by hipRTC. It needs the feature `hip`.
    Hip,
    /// The host, on all cores. The library's own work is native Rust; your C++ runs as on the emulator.
    Cpu,
    /// The host, running device source built by the system's C++ compiler. It is for tests.
    Emulator,
}

impl Backend {
    /// Whether it has memory of its own.
    pub fn is_gpu(self) -> bool {
        matches!(self, Self::Cuda | Self::Hip)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Cuda(usize),
    Hip(usize),
    Cpu,
    Emulator { order: ThreadOrder, warp_size: usize },
}

impl Name {
    pub fn parse(text: &str) -> Result<Self> {
        let tidy = text.trim().to_ascii_lowercase();
        let emulator = |order, warp_size| Some(Self::Emulator { order, warp_size });
        let name =
            match tidy.split_once(':').map_or((&*tidy, None), |(kind, rest)| (kind, Some(rest))) {
                ("cpu", None) => Some(Self::Cpu),
                ("emulator", None) => emulator(ThreadOrder::Forward, 32),
                ("emulator", Some("reversed")) => emulator(ThreadOrder::Reversed, 32),
                ("emulator", Some("warp64")) => emulator(ThreadOrder::Forward, 64),
                ("emulator", Some("warp64:reversed")) => emulator(ThreadOrder::Reversed, 64),
                ("cuda", ordinal) => ordinal.unwrap_or("0").parse().ok().map(Self::Cuda),
                ("hip", ordinal) => ordinal.unwrap_or("0").parse().ok().map(Self::Hip),
                _ => None,
            };
        name.ok_or_else(|| Error::UnknownDevice { name: text.into() })
    }

    pub fn backend(self) -> Backend {
        match self {
            Self::Cuda(_) => Backend::Cuda,
            Self::Hip(_) => Backend::Hip,
            Self::Cpu => Backend::Cpu,
            Self::Emulator { .. } => Backend::Emulator,
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cuda(ordinal) => write!(f, "cuda:{ordinal}"),
            Self::Hip(ordinal) => write!(f, "hip:{ordinal}"),
            Self::Cpu => f.write_str("cpu"),
            Self::Emulator { order, warp_size } => {
                let width = if *warp_size == 64 { ":warp64" } else { "" };
                let order = if *order == ThreadOrder::Reversed { ":reversed" } else { "" };
                write!(f, "emulator{width}{order}")
            }
        }
    }
}
