//! Staged tiles and tensor maps.
//!
//! Each job checks itself against a model on the host, and returns all the bytes that it produced.

mod maps;
mod rows;
mod tensors;
mod tiles;

use libtest_mimic::Trial;
use soa_device_tests::trial;
use soa_gpu::tiles::CopyPath;
use soa_gpu::{Backend, Device};

type Job = fn(&Device, CopyPath) -> Vec<u8>;

pub fn trials(device: &Device, compiles: bool) -> Vec<Trial> {
    let has_engine = CopyPath::Bulk.is_hardware_on(device);
    let on_gpu = has_engine && !crate::fakes::loaded();
    let jobs: [(_, Job); 3] =
        [("rows", rows::job), ("tiles", tiles::job), ("tensors", tensors::job)];
    let mut trials = maps::trials(device);
    for (name, job) in jobs {
        // What the fake CUDA driver adds to the emulator is its own tensor maps.
        let modelled = device.backend() == Backend::Emulator || has_engine && name == "tensors";
        // The fakes run the emulator's code, so they need only pass each kind of argument once.
        let repeats = crate::fakes::loaded() && (name == "tiles" || modelled);
        let mut add = |test: &str, can_run: bool, run: fn(&Device, Job)| {
            let device = device.name().to_owned();
            let run = move || run(&Device::open(&device).unwrap(), job);
            trials.push(trial(format!("staging::{name}::{test}"), compiles && can_run, run));
        };
        add("the_portable_path_is_right", !repeats, |device, job| {
            _ = job(device, CopyPath::Portable)
        });
        add(
            "the_bulk_path_is_right_on_a_model_of_the_engine",
            modelled && !on_gpu,
            |device, job| {
                job(device, CopyPath::Bulk);
            },
        );
        add("the_hardware_path_agrees_with_the_portable_one", on_gpu, |device, job| {
            assert!(job(device, CopyPath::Bulk) == job(device, CopyPath::Portable));
        });
    }
    trials
}
