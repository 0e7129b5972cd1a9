//! From the raw hits of a pixel detector to a spectrum of clusters, on any device.

mod columns;
mod structs;

use soa_core::{Blocks, Collection, Soa, View};
use soa_gpu::{Atomic, Backend, Device, Grid, Source, kernel};

pub use columns::with_columns;
pub use structs::with_structs;

/// A module has this many pixels along each side.
pub const SIDE: u8 = 64;
/// The spectrum has this many bins. The last takes all that are past it.
pub const BINS: usize = 16;
/// The width of a bin, in electrons.
pub const BIN_WIDTH: u32 = 4000;
/// A hit that is more than this many nanoseconds early or late is of another collision.
pub const WINDOW: f32 = 12.5;

/// A pixel that fired. C++ reads an array of these in the twin, so it has C's layout.
#[derive(Soa, Clone, Copy, Debug)]
#[soa(pod)]
#[repr(C)]
pub struct Hit {
    pub module: u16,
    pub x: u8,
    pub y: u8,
    pub adc: u16,
    pub time: f32,
    /// In electrons, once it is calibrated.
    pub charge: u32,
}

/// The columns of a hit that clustering needs.
#[derive(Soa)]
#[soa(pod)]
pub struct Pixel {
    pub module: u16,
    pub x: u8,
    pub y: u8,
    pub charge: u32,
}

/// The calibration of a module.
#[derive(Soa, Clone, Copy, Debug)]
#[soa(pod)]
pub struct Module {
    pub pedestal: f32,
    pub gain: f32,
    /// A hit with less charge is noise.
    pub threshold: u32,
}

/// Hits that touch, by an edge or a corner. It lies in the row of its first hit; other rows are zeros.
#[derive(Soa)]
#[soa(pod)]
#[repr(C)]
pub struct Cluster {
    pub charge: u32,
    pub hits: u32,
}

/// What was found in a module.
#[derive(Soa, Clone, Copy, Debug, Default, PartialEq)]
#[soa(pod)]
pub struct Found {
    pub hits: u32,
    pub clusters: u32,
}

/// All that goes to the device.
pub type Event = Blocks<(Collection<Hit>, Collection<Module>)>;
/// All that comes back: a row for each module, and the number of clusters in each bin of charge.
pub type Summary = Blocks<Results>;
type Results = (Collection<Found>, Collection<u32>);

#[kernel]
pub fn calibrate(_: usize, hit: HitMut<'_>, modules: View<'_, Module>) {
    let module = modules.at(*hit.module as usize);
    *hit.charge = ((f32::from(*hit.adc) - *module.pedestal) * *module.gain) as u32;
}

#[kernel(map)]
pub fn is_signal(hit: HitRef<'_>, modules: View<'_, Module>) -> bool {
    *hit.charge >= *modules.at(*hit.module as usize).threshold && hit.time.abs() <= WINDOW
}

#[kernel]
pub fn tally(_: usize, cluster: ClusterRef<'_>, spectrum: &[Atomic<u32>]) {
    if *cluster.hits > 0 {
        spectrum[((*cluster.charge / BIN_WIDTH) as usize).min(BINS - 1)].fetch_add(1);
    }
}

/// The C++ kernels `cluster_columns` and `cluster_structs`.
pub fn clustering() -> Source {
    let text =
        format!("constexpr unsigned side = {SIDE};\n#line 1\n{}", include_str!("cluster.cu"));
    let source = Source::new("cluster.cu", text);
    source.declare::<Hit>().declare::<Pixel>().declare::<Cluster>().declare::<Found>()
}

/// One block for each module. A CPU runs the threads of a block in turn, so there one is fastest.
fn grid(device: &Device, modules: usize) -> Grid {
    Grid::new(modules, if device.backend() == Backend::Cpu { 1 } else { 128 })
}
