//! Sizes, timing and the table.

use std::time::Duration;

use soa_gpu::{Backend, Device, DeviceArray};

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Bench {
    pub device: Device,
    /// The size of the rows that each large job works on. `SOA_BENCH_BYTES` overrides it.
    pub bytes: usize,
    samples: usize,
}

/// One run of some work: its time, and the bytes that it must read and write.
#[derive(Clone, Copy)]
pub struct Timing {
    pub time: Duration,
    pub bytes: usize,
}

/// What a line of the table should reach on an H100.
#[derive(Clone, Copy)]
pub enum Target {
    None,
    /// At least this multiple of the baseline's speed.
    Speed(f64),
    /// At most this multiple of the baseline's time.
    Time(f64),
}

impl Timing {
    /// Work that moves no bytes to speak of counts as one.
    fn rate(self) -> f64 {
        self.bytes.max(1) as f64 / self.time.as_secs_f64()
    }

    fn cells(self) -> String {
        let rate =
            if self.bytes == 0 { String::new() } else { format!("{:.1}", self.rate() / 1e9) };
        format!("{:.2?} | {rate}", self.time)
    }
}

impl Bench {
    /// Opens the device, and prints the head of the table.
    pub fn start() -> Result<Self> {
        let device = Device::best()?;
        let (bytes, samples) = match device.backend() {
            Backend::Emulator => (1_000_000, 1),
            Backend::Cpu => (200_000_000, 5),
            // No job holds more than five times this.
            _ => (device.facts().memory_bytes.unwrap_or(0).min(8_000_000_000) / 8, 9),
        };
        let bytes = match std::env::var("SOA_BENCH_BYTES") {
            Ok(text) => text.parse().ok().filter(|&bytes| bytes >= 100_000).ok_or_else(|| {
                format!("SOA_BENCH_BYTES is {text:?}, not a whole number of at least 100000")
            })?,
            Err(_) => bytes,
        };
        println!("device: {device}\nlarge jobs: {bytes} bytes of rows");
        if !device.backend().is_gpu() {
            println!("This is not a GPU, so no figure below is a GPU result.");
        }
        println!("\n| work | time | GB/s | baseline | time | GB/s | ratio | H100 target |");
        println!("|---|--:|--:|---|--:|--:|--:|---|");
        Ok(Self { device, bytes, samples })
    }

    /// The median time of one call of `work`, which should only queue. Each sample is `batch` calls
    /// between two events, and a first one is left out. `bytes` is what one call reads and writes.
    pub fn time<E: Into<Box<dyn std::error::Error>>>(
        &self,
        bytes: usize,
        batch: u32,
        mut work: impl FnMut() -> std::result::Result<(), E>,
    ) -> Result<Timing> {
        let mut sample = || -> Result<Duration> {
            let start = self.device.record()?;
            (0..batch).try_for_each(|_| work()).map_err(Into::into)?;
            let end = self.device.record()?;
            self.device.wait()?;
            Ok(end.since(&start)? / batch)
        };
        sample()?;
        let mut times = (0..self.samples).map(|_| sample()).collect::<Result<Vec<_>>>()?;
        times.sort();
        Ok(Timing { time: times[times.len() / 2], bytes })
    }

    /// How often [`time`](Self::time) calls its work.
    pub fn calls(&self, batch: u32) -> u32 {
        batch * (self.samples as u32 + 1)
    }

    /// One plain copy of a large job's bytes within the device. It counts as a read and a write.
    pub fn device_copy(&self) -> Result<Timing> {
        let mut from = DeviceArray::<u8>::zeroed(&self.device, self.bytes)?;
        let mut to = DeviceArray::zeroed(&self.device, self.bytes)?;
        crate::rows::number_bytes::run(&mut from)?;
        let timing =
            self.time(2 * self.bytes, 4, || to.as_mut_slice().queue_copy_from(from.as_slice()))?;
        let values = to.download()?;
        check("the copy", values.iter().enumerate().all(|(i, &byte)| byte == (i % 251) as u8))?;
        Ok(timing)
    }

    /// Prints a line of the table. In place of the baseline's timing there can be why it was skipped.
    pub fn report(
        &self,
        work: &str,
        ours: Timing,
        baseline: &str,
        theirs: std::result::Result<Timing, &str>,
        target: Target,
    ) {
        let goal = match target {
            Target::None => String::new(),
            Target::Speed(least) => format!("at least {least:.2}"),
            Target::Time(most) => format!("at most {most:.2} of its time"),
        };
        let theirs = match theirs {
            Ok(theirs) => theirs,
            Err(why) => {
                return println!(
                    "| {work} | {} | {baseline}: skipped, {why} | | | | {goal} |",
                    ours.cells()
                );
            }
        };
        let speed = ours.rate() / theirs.rate();
        let (ratio, met) = match target {
            Target::None => (speed, None),
            Target::Speed(least) => (speed, Some(speed >= least)),
            Target::Time(most) => (1.0 / speed, Some(1.0 / speed <= most)),
        };
        let verdict = match met.filter(|_| self.device.backend().is_gpu()) {
            Some(true) => ": met",
            Some(false) => ": MISSED",
            None => "",
        };
        let (ours, theirs) = (ours.cells(), theirs.cells());
        println!("| {work} | {ours} | {baseline} | {theirs} | {ratio:.2} | {goal}{verdict} |");
    }
}

/// Ends the benchmark unless a result is right.
pub fn check(work: &str, right: bool) -> Result {
    if right { Ok(()) } else { Err(format!("{work} gave a wrong result").into()) }
}
