//! Runs a grid: its blocks are shared out among CPU threads.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use super::block::{Launch, Worker};
use super::shared;
use crate::Result;

/// Each stack is two mappings, and Linux allows a process about 65,000.
const MOST_STACKS: usize = 16_384;
/// A launch that is shorter than this is over before another CPU thread has paid for its start.
const ALONE_NANOS: u64 = 100_000;

unsafe extern "C" {
    fn fflush(stream: *mut c_void) -> c_int;
}

/// `block_nanos` keeps how long a block of this kernel took the last time. It starts at the maximum.
///
/// # Safety
///
/// As for [`Module::launch`](super::Module::launch).
pub unsafe fn run(launch: &Launch, block_nanos: &AtomicU64) -> Result<()> {
    let grid = launch.grid;
    let blocks: u64 = grid.blocks.iter().map(|&n| n as u64).product();
    let workers =
        rayon_core::current_num_threads().min(MOST_STACKS / grid.threads.iter().product::<usize>());
    let short = blocks.saturating_mul(block_nanos.load(Relaxed)) < ALONE_NANOS;
    let workers = if short { 1 } else { blocks.min(workers as u64) };
    let batch = (blocks / (64 * workers.max(1))).clamp(1, 1024);

    let (next, failure) = (AtomicU64::new(0), OnceLock::new());
    let work = || {
        let batches = std::iter::repeat_with(|| next.fetch_add(batch, Relaxed))
            .take_while(|&first| first < blocks && failure.get().is_none());
        let mut mine = batches.flat_map(|first| first..blocks.min(first + batch));
        let outcome = shared::with_buffer(launch.shared_bytes, |shared| {
            // SAFETY: the caller's promise; the buffer has the launch's size.
            let mut worker = unsafe { Worker::new(launch, shared) };
            let (start, mut count) = (Instant::now(), 0);
            mine.try_for_each(|block| worker.run(block).map(|()| count += 1))?;
            if let Some(nanos) = start.elapsed().as_nanos().checked_div(count) {
                block_nanos.store(nanos as u64, Relaxed);
            }
            Ok(())
        });
        if let Err(error) = outcome {
            failure.get_or_init(|| error);
        }
    };
    // Not rayon's threads: the caller holds a lock, and they may all be waiting for it. The calling
    // thread takes over the share of one that cannot be started.
    std::thread::scope(|scope| {
        (1..workers).for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, work));
        work();
    });
    // What a kernel prints appears when it ends, as on a GPU.
    // SAFETY: a null stream stands for all of them.
    unsafe { fflush(std::ptr::null_mut()) };
    failure.into_inner().map_or(Ok(()), Err)
}
