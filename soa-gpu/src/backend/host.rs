//! `cpu` and `emulator`: host memory, and device source run by the emulator.
//!
//! Work is done by the time that its call returns, so every stream is the same.

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_void};
use std::ops::Range;
use std::sync::Mutex;
use std::time::Instant;

use soa_core::{AlignedBytes, SimdLevel};

use super::driver::{Driver, Facts, Handle, Run, Space};
use super::{Runtime, lock};
use crate::borrows::pointer;
use crate::emulator::{self, Module, ThreadOrder};
use crate::source::Unit;
use crate::{Binary, Grid, Result};

/// A thread pays for its start when it copies this much.
const BYTES_PER_THREAD: usize = 2 << 20;

pub fn open(native: bool, order: ThreadOrder, warp_size: usize) -> Runtime {
    let facts = Facts {
        architecture: "host".into(),
        compute_capability: None,
        warp_size,
        multiprocessors: rayon_core::current_num_threads(),
        shared_bytes: emulator::MOST_SHARED_BYTES,
        memory_bytes: None,
    };
    Runtime::new(Host { native, order, facts, allocations: Mutex::default() })
}

struct Host {
    native: bool,
    order: ThreadOrder,
    facts: Facts,
    allocations: Mutex<HashMap<u64, AlignedBytes>>,
}

/// Runs `work` on parts of `0..count`, on several threads if that many items of `size` bytes are a lot.
pub fn spread(count: usize, size: usize, work: impl Fn(Range<usize>) + Sync) {
    let most = count.saturating_mul(size) / BYTES_PER_THREAD;
    let threads = if most < 2 { 1 } else { most.min(rayon_core::current_num_threads()) };
    if threads == 1 {
        return work(0..count);
    }
    let step = count.div_ceil(threads).next_multiple_of(128).min(count);
    // Not rayon's threads: the caller may hold a lock that they are all waiting for.
    std::thread::scope(|scope| {
        for start in (step..count).step_by(step) {
            let work = &work;
            let part = move || work(start..count.min(start + step));
            std::thread::Builder::new().spawn_scoped(scope, part).map_or_else(|_| part(), drop);
        }
        work(0..step);
    });
}

/// Copies runs of host memory.
///
/// # Safety
///
/// Every run is live, and nothing else uses a target or writes a source.
pub unsafe fn copy_all<'a>(runs: impl Iterator<Item = &'a Run> + Clone + Sync) {
    spread(runs.clone().map(|run| run.bytes).sum(), 1, |part| {
        let mut before = 0;
        for &Run { to, from, bytes } in runs.clone() {
            let [start, end] =
                [part.start, part.end].map(|at| at.saturating_sub(before).min(bytes));
            // SAFETY: the caller's promise, and the parts are disjoint.
            unsafe {
                pointer(to)
                    .add(start)
                    .copy_from_nonoverlapping(pointer(from).add(start), end - start)
            };
            before += bytes;
        }
    });
}

fn boxed<T>(value: T) -> Handle {
    Handle(Box::into_raw(Box::new(value)).cast())
}

// A module and its function are a boxed `Module`, and an event is a boxed `Instant`.
impl Driver for Host {
    fn description(&self) -> String {
        let threads = self.facts.multiprocessors;
        if self.native {
            format!("{threads} threads, {}", SimdLevel::current())
        } else {
            format!("device source on {threads} CPU threads, not a GPU")
        }
    }

    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn check_compiler(&self) -> Result<()> {
        emulator::check_compiler()
    }

    fn compile(&self, unit: &Unit) -> Result<Binary> {
        let image = emulator::compile(unit.text.as_bytes(), &unit.kernel, self.facts.warp_size)?;
        Ok(Binary::new(image, CString::default()))
    }

    fn make_current(&self) -> Result<i32> {
        Ok(0)
    }

    unsafe fn restore(&self, _: i32) {}

    fn alignment(&self) -> usize {
        16
    }

    fn exact_sizes(&self) -> bool {
        !self.native
    }

    unsafe fn allocate(&self, _: Space, bytes: usize) -> Result<Option<u64>> {
        Ok(AlignedBytes::zeroed(bytes, self.alignment()).ok().map(|bytes| {
            let address = bytes.as_non_null().as_ptr().expose_provenance() as u64;
            lock(&self.allocations).insert(address, bytes);
            address
        }))
    }

    unsafe fn free(&self, _: Space, address: u64) -> Result<()> {
        let bytes = lock(&self.allocations).remove(&address);
        drop(bytes);
        Ok(())
    }

    unsafe fn free_bytes(&self) -> Result<Option<usize>> {
        Ok(None)
    }

    unsafe fn fill(&self, to: u64, value: u8, bytes: usize, _: Handle) -> Result<()> {
        // SAFETY: the caller's promise, and the parts are disjoint.
        spread(bytes, 1, |it| unsafe { pointer(to).add(it.start).write_bytes(value, it.len()) });
        Ok(())
    }

    unsafe fn upload(&self, to: u64, from: *const u8, bytes: usize, on: Handle) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.copy(to, from.expose_provenance() as u64, bytes, on) }
    }

    unsafe fn download(&self, to: *mut u8, from: u64, bytes: usize, on: Handle) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.copy(to.expose_provenance() as u64, from, bytes, on) }
    }

    unsafe fn copy(&self, to: u64, from: u64, bytes: usize, _: Handle) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { copy_all([Run { to, from, bytes }].iter()) };
        Ok(())
    }

    unsafe fn create_stream(&self) -> Result<Handle> {
        Ok(Handle::DEFAULT_STREAM)
    }

    unsafe fn destroy_stream(&self, _: Handle) -> Result<()> {
        Ok(())
    }

    unsafe fn synchronize(&self, _: Handle) -> Result<()> {
        Ok(())
    }

    unsafe fn create_event(&self, _: bool) -> Result<Handle> {
        Ok(boxed(Instant::now()))
    }

    unsafe fn destroy_event(&self, event: Handle) -> Result<()> {
        // SAFETY: it is live, and not used again.
        drop(unsafe { Box::from_raw(event.0.cast::<Instant>()) });
        Ok(())
    }

    unsafe fn record(&self, event: Handle, _: Handle) -> Result<()> {
        // SAFETY: it is live, and is recorded before anything shares it.
        unsafe { event.0.cast::<Instant>().write(Instant::now()) };
        Ok(())
    }

    unsafe fn hold_until(&self, _: Handle, _: Handle) -> Result<()> {
        Ok(())
    }

    unsafe fn wait_for(&self, _: Handle) -> Result<()> {
        Ok(())
    }

    unsafe fn is_done(&self, _: Handle) -> Result<bool> {
        Ok(true)
    }

    unsafe fn seconds_between(&self, start: Handle, end: Handle) -> Result<f64> {
        // SAFETY: both are live.
        let [start, end] = [start, end].map(|event| unsafe { *event.0.cast::<Instant>() });
        Ok(end.saturating_duration_since(start).as_secs_f64())
    }

    unsafe fn load(&self, image: &[u8]) -> Result<Handle> {
        // SAFETY: the caller's promise; only a CUDA device is given text.
        unsafe { Module::load(image) }.map(boxed)
    }

    unsafe fn unload(&self, module: Handle) -> Result<()> {
        // SAFETY: it is live, and not used again.
        drop(unsafe { Box::from_raw(module.0.cast::<Module>()) });
        Ok(())
    }

    unsafe fn function(&self, module: Handle, _: &CStr) -> Result<Handle> {
        Ok(module)
    }

    unsafe fn fault_record(&self, module: Handle) -> Result<u64> {
        // SAFETY: it is live.
        Ok(unsafe { &*module.0.cast::<Module>() }.fault_record().expose_provenance() as u64)
    }

    unsafe fn launch(
        &self,
        function: Handle,
        grid: Grid,
        shared_bytes: usize,
        parameters: &[*const c_void],
        _: Handle,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            (*function.0.cast::<Module>()).launch(
                grid,
                shared_bytes,
                self.order,
                parameters.as_ptr(),
            )
        }
    }
}
