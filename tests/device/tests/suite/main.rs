//! The device suite. It runs on the device that `SOA_DEVICE` names, and fails if that does not open.
//!
//! With no `SOA_DEVICE` it runs on the best device, and then starts itself again for the emulator in
//! both thread orders and for the fake CUDA and HIP drivers. A test that cannot run is ignored.

mod composition;
mod differential;
mod drivers;
mod elsewhere;
mod failures;
mod fakes;
mod kernels;
mod launches;
mod opening;
mod pipelines;
mod ptx;
mod row_kernels;
mod staging;
mod transfers;
mod warps;

use libtest_mimic::Arguments;
use soa_gpu::{Backend, Device};

/// A trial for each named function of `&Device`. Each holds the device only while it runs.
macro_rules! trials {
    ($device:expr, $can_run:expr; $($test:ident),* $(,)?) => {
        vec![$({
            let name = format!("{}::{}", module_path!().trim_start_matches("suite::"), stringify!($test));
            let device = $device.name().to_owned();
            soa_device_tests::trial(name, $can_run, move || $test(&soa_gpu::Device::open(&device).unwrap()))
        }),*]
    };
}
pub(crate) use trials;

fn main() -> std::process::ExitCode {
    // Each test opens its own device, and each back end has its own process, but they share their kernels.
    let cache = std::env::var_os("SOA_CXX_CACHE").is_none().then(|| tempfile::tempdir().unwrap());
    if let Some(folder) = &cache {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("SOA_CXX_CACHE", folder.path()) };
    }
    let mut arguments = Arguments::from_args();
    let device = Device::best().unwrap_or_else(|error| panic!("{error}"));
    if !arguments.list {
        println!("device: {device}");
    }
    let compiles = device.check_compiler().is_ok();
    let runs_rows = compiles || device.backend() == Backend::Cpu;
    let mut trials = transfers::trials(&device, runs_rows);
    trials.extend(opening::trials(&device));
    trials.extend(kernels::trials(&device, compiles));
    trials.extend(launches::trials(&device, compiles));
    trials.extend(ptx::trials(&device, compiles));
    trials.extend(row_kernels::trials(&device, runs_rows));
    trials.extend(pipelines::trials(&device, runs_rows));
    trials.extend(composition::trials(&device, runs_rows, compiles));
    trials.extend(warps::trials(&device, compiles));
    trials.extend(staging::trials(&device, compiles));
    // The fakes and the reversed emulator would run the very code that the emulator does.
    let repeats = fakes::loaded() || device.name() == "emulator:reversed";
    trials.extend(differential::trials(&device, runs_rows && !repeats));
    if fakes::loaded() {
        // These count the calls and the leaks of the whole process.
        arguments.test_threads = Some(1);
        trials.extend(drivers::trials(&device));
        trials.extend(failures::trials(&device));
    }
    if std::env::var_os("SOA_DEVICE").is_none() {
        trials.extend(elsewhere::trials());
    }
    drop(device);
    libtest_mimic::run(&arguments, trials).exit_code()
}
