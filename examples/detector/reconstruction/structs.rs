//! The twin: the same kernels on the same device, with the hits and clusters in arrays of structs.

use soa_core::SoaSlice;
use soa_gpu::algorithms::{filter, gather};
use soa_gpu::{Device, DeviceArray, DeviceAssociation, DeviceBlocks, DeviceVec, Result, kernel};

use super::{
    BINS, Cluster, Hit, Module, Results, Summary, calibrate, clustering, grid, is_signal, tally,
};

#[kernel]
fn number(i: usize, index: &mut u32) {
    *index = i as u32;
}

#[kernel(map)]
fn module_of(index: &u32, hits: &[Hit]) -> u16 {
    hits[*index as usize].module
}

/// It filters and groups the indices of the hits, so that each struct moves only once.
pub fn with_structs(device: &Device, hits: &[Hit], modules: &SoaSlice<Module>) -> Result<Summary> {
    let cluster = device.compile(&clustering(), "cluster_structs")?;
    let (mut hits, modules) = (DeviceArray::upload(device, hits)?, device.upload(modules)?);

    calibrate::queue(&mut hits, &modules)?;

    let mut indices = DeviceArray::<u32>::zeroed(device, hits.len())?;
    number::queue(&mut indices)?;
    let mut signal = DeviceVec::with_capacity(device, hits.len())?;
    filter(&mut signal, &indices, &is_signal::map(&hits, &modules)?)?;
    let groups =
        DeviceAssociation::from_pairs(modules.len(), &module_of::map(&signal, &hits)?, &signal)?;
    let mut grouped = DeviceArray::<Hit>::zeroed(device, hits.len())?;
    gather(&mut grouped, &hits, groups.content())?;

    let mut clusters = DeviceArray::<Cluster>::zeroed(device, hits.len())?;
    let mut summary = DeviceBlocks::<Results>::zeroed(device, [modules.len(), BINS])?;
    let (found, spectrum) = summary.blocks_mut();
    let (from, to) = (grouped.as_slice().base(), clusters.as_mut_slice().base());
    let arguments = (groups.offsets(), from.cast::<u8>(), to.cast::<u8>(), found);
    // SAFETY: both structs have C's layout, and both arrays are on this device, with a row for each
    // hit that the offsets count. A block writes only the rows of its own module, atomically.
    unsafe { cluster.queue(grid(device, modules.len()), arguments) }?;

    let total = groups.offsets().slice(modules.len()..);
    tally::queue(clusters.as_slice().with_len(total)?, spectrum.rows)?;
    summary.download()
}
