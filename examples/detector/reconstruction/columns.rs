//! The pipeline on columns.

use soa_gpu::algorithms::filter;
use soa_gpu::{Device, DeviceAssociation, DeviceBlocks, DeviceCollection, DeviceVec, Result};

use super::{
    BINS, Cluster, Event, Pixel, Results, Summary, calibrate, clustering, grid, is_signal, tally,
};

/// Uploads the event in one copy, and downloads the summary in another. Nothing between them waits.
pub fn with_columns(device: &Device, event: &Event) -> Result<Summary> {
    let cluster = device.compile(&clustering(), "cluster_columns")?;
    let mut event = device.upload(event)?;
    let (hits, modules) = event.blocks_mut();
    let (mut hits, modules) = (hits.rows, modules.rows.share());

    calibrate::queue(&mut hits, modules)?;

    // From here on only four columns matter, so only they are moved.
    let mut signal = DeviceVec::<Pixel>::with_capacity(device, hits.len())?;
    filter(&mut signal, hits.share().project()?, &is_signal::map(&hits, modules)?)?;
    let module_of = signal.view().column(|c| c.module)?;
    let pixels = DeviceAssociation::from_pairs(modules.len(), module_of, &signal)?;

    let mut clusters = DeviceCollection::<Cluster>::zeroed(device, hits.len())?;
    let mut summary = DeviceBlocks::<Results>::zeroed(device, [modules.len(), BINS])?;
    let (found, spectrum) = summary.blocks_mut();
    let arguments = (&pixels, clusters.view_mut().with_offsets(pixels.offsets())?, found);
    // SAFETY: every index is checked, and a block writes only the rows of its own module, atomically.
    unsafe { cluster.queue(grid(device, modules.len()), arguments) }?;

    let total = pixels.offsets().slice(modules.len()..);
    tally::queue(clusters.view().with_len(total)?, spectrum.rows)?;
    summary.download()
}
