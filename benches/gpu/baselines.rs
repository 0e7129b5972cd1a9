//! What a user of cudarc alone would write. It runs on the device's default stream, as our side does,
//! so the same events time it.

use std::sync::Arc;

use cudarc::driver::{
    CudaContext, CudaStream, DriverError, LaunchConfig, PushKernelArg, result, sys,
};
use cudarc::nvrtc::Ptx;
use soa_gpu::{Binary, Source};

use crate::harness::{Bench, Result, Timing, check};

const COUNT: &str = r#"
    extern "C" __global__ void count(unsigned* values, unsigned long long len) {
        auto i = soa::thread_index();
        if (i < len) values[i] += 1;
    }"#;

pub struct Cudarc<'a> {
    bench: &'a Bench,
    stream: Arc<CudaStream>,
}

impl<'a> Cudarc<'a> {
    /// What `work` gives, or why it was skipped.
    pub fn measure<R>(
        bench: &'a Bench,
        work: impl FnOnce(&Self) -> Result<R>,
    ) -> Result<std::result::Result<R, &'static str>> {
        let Some(ordinal) = bench.device.name().strip_prefix("cuda:") else {
            return Ok(Err("no CUDA"));
        };
        let context = CudaContext::new(ordinal.parse()?)?;
        // SAFETY: there is one stream. Without its events, cudarc is at its fastest.
        unsafe { context.disable_event_tracking() };
        work(&Self { bench, stream: context.default_stream() }).map(Ok)
    }

    pub fn launch(&self, len: usize, batch: u32) -> Result<Timing> {
        let source = Source::new("count.cu", COUNT).range_checks(false);
        let binary = Binary::compile(&source, "count", &self.bench.device.facts().architecture)?;
        let module =
            self.stream.context().load_module(Ptx::from_binary(binary.as_bytes().into()))?;
        let (count, mut values) =
            (module.load_function("count")?, self.stream.alloc_zeros::<u32>(len)?);
        let (grid_dim, rows) = ((len.div_ceil(256) as u32, 1, 1), len as u64);
        let shape = LaunchConfig { grid_dim, block_dim: (256, 1, 1), shared_mem_bytes: 0 };
        // SAFETY: the arguments are the kernel's, and each thread writes only its own value.
        let launch = || unsafe {
            self.stream.launch_builder(&count).arg(&mut values).arg(&rows).launch(shape).map(drop)
        };
        let timing = self.bench.time(0, batch, launch)?;
        let values = self.stream.clone_dtoh(&values)?;
        self.stream.synchronize()?;
        check("cudarc's launch", values.iter().all(|&value| value == self.bench.calls(batch)))?;
        Ok(timing)
    }

    /// An upload and a download of `bytes`, from pinned memory that is not write-combined.
    pub fn pinned_copies(&self, bytes: &[u8]) -> Result<(Timing, Timing)> {
        let len = bytes.len();
        let mut there = self.stream.alloc_zeros::<u8>(len)?;
        // SAFETY: the buffer is written before it is read, and `time` waits for each copy before the
        // host uses it again. After an error it is never freed.
        unsafe {
            let start = result::malloc_host(len, sys::CU_MEMHOSTALLOC_PORTABLE)?.cast::<u8>();
            start.copy_from_nonoverlapping(bytes.as_ptr(), len);
            let here = std::slice::from_raw_parts_mut(start, len);
            let up = self.bench.time(len, 1, || self.stream.memcpy_htod(&*here, &mut there))?;
            here.fill(0);
            let down = self.bench.time(len, 1, || self.stream.memcpy_dtoh(&there, &mut *here))?;
            check("cudarc's copies", here == bytes)?;
            result::free_host(start.cast())?;
            Ok((up, down))
        }
    }

    /// Uploads each column to a new buffer, and downloads it to a new `Vec`.
    pub fn round_trip(&self, columns: &[&[u8]], batch: u32) -> Result<Timing> {
        let (bytes, mut back) = (columns.iter().map(|it| it.len()).sum::<usize>(), Vec::new());
        let trip = || -> std::result::Result<(), DriverError> {
            let there = columns.iter().map(|&column| self.stream.clone_htod(column));
            let there = there.collect::<std::result::Result<Vec<_>, _>>()?;
            back.clear();
            for column in &there {
                back.push(self.stream.clone_dtoh(column)?);
            }
            self.stream.synchronize()
        };
        let timing = self.bench.time(2 * bytes, batch, trip)?;
        check("cudarc's round trip", back == columns).map(|()| timing)
    }
}
