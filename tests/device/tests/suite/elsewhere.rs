//! Runs this suite again, on other back ends.

use std::process::{Command, Output};

use libtest_mimic::Trial;
use soa_device_tests::trial;
use soa_gpu::Device;

use crate::fakes;

pub fn trials() -> Vec<Trial> {
    let compiles = Device::open("emulator").is_ok();
    let fakes = compiles && fakes::built().is_some();
    let rerun = |name: &str, can_run, device: &'static str, faked| {
        trial(format!("elsewhere::{name}"), can_run, move || {
            let output = run(device, faked, |_| {});
            assert!(output.status.success(), "{}", text(&output));
        })
    };
    vec![
        rerun("emulator", compiles, "emulator", false),
        rerun("emulator_reversed", compiles, "emulator:reversed", false),
        rerun("fake_cuda", fakes, "cuda:1", true),
        rerun("fake_hip", fakes && cfg!(feature = "hip"), "hip:1", true),
        trial("elsewhere::a_named_device_that_does_not_open_fails_the_suite", true, || {
            let output = run("cuda:99", false, |_| {});
            assert!(!output.status.success() && text(&output).contains("cannot open `cuda:99`"));
        }),
        trial("elsewhere::with_no_compiler_kernel_tests_are_ignored", true, || {
            let output = run("cpu", false, |command| _ = command.env("CXX", "no-such-compiler"));
            let text = text(&output);
            let mut kernel_tests =
                text.lines().filter(|line| line.starts_with("test kernels::")).peekable();
            assert!(output.status.success() && kernel_tests.peek().is_some(), "{text}");
            assert!(kernel_tests.all(|line| line.ends_with("ignored")), "{text}");
        }),
        trial("elsewhere::best_passes_over_a_gpu_that_cannot_compile", fakes, || {
            let output = run("", true, |command| _ = command.arg("opening::best_says_why"));
            let text = text(&output);
            assert!(text.contains("device: cuda:1 (Fake CUDA device, sm_90)"), "{text}");
            assert!(text.contains(
                "passed over cuda:0: cannot compile device source: NVRTC 13 does not know sm_60"
            ));
        }),
        trial("elsewhere::forgetting_only_leaks_and_that_fails_the_process", fakes, || {
            let output = run("cuda:1", true, |command| {
                _ = command.args(["--ignored", "drivers::leak_on_purpose"])
            });
            assert!(
                !output.status.success()
                    && text(&output).contains("test result: ok. 1 passed")
                    && text(&output).contains("fake driver: leaked allocations: 1")
            );
        }),
    ]
}

fn run(device: &str, faked: bool, configure: impl FnOnce(&mut Command)) -> Output {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env("SOA_DEVICE", device).arg("--color=never");
    let _folder = faked.then(|| fakes::install(&mut command));
    configure(&mut command);
    command.output().unwrap()
}

fn text(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}
