//! What the threads of a warp or a block do together.

use libtest_mimic::Trial;
use soa_device_tests::rows::Cell;
use soa_device_tests::{assert_fails, warps};
use soa_gpu::{Backend, Device, DeviceCollection, Grid, Kernel};

pub fn trials(device: &Device, compiles: bool) -> Vec<Trial> {
    let mut trials = crate::trials!(device, compiles; warps_and_blocks_agree_with_a_model);
    let emulated =
        compiles && device.backend() == Backend::Emulator && device.facts().warp_size == 32;
    trials.extend(crate::trials!(device, emulated; trouble_is_named_and_polling_ends));
    trials.extend(crate::trials!(device, emulated && device.name() == "emulator";
        wide_warps_agree_with_the_model_in_both_orders,
        what_a_kernel_prints_appears_when_it_ends,
    ));
    trials
}

/// What thread `t` of `n` answers in `together`, in warps of `width`.
fn model(block: u32, t: u32, n: u32, width: u32) -> Vec<u32> {
    let first = t - t % width;
    let warp = first..n.min(first + width);
    let mask = |test: &dyn Fn(u32) -> bool| {
        let mask: u64 = warp.clone().map(|u| u64::from(test(u)) << (u - first)).sum();
        vec![mask as u32, (mask >> 32) as u32]
    };
    let first_set = if t == 0 { 0 } else { t.trailing_zeros() + 1 };
    [
        vec![width, n.div_ceil(3), if n > 40 { 3 } else { 6 }, n - 1 - t + block, 3 * (t ^ 1)],
        mask(&|u| u % 3 == 0),
        vec![if warp.contains(&40) { 1 } else { 2 }],
        mask(&|u| u % 4 == t % 4),
        vec![4 * (t ^ 1), first + 3, if t - first < 5 { t } else { t - 5 }],
        vec![(first..=t).sum(), warp.end - 1, if t % 8 < 5 { t + 3 } else { t }, t - t % 4 + 1],
        mask(&|u| t % 2 == 1 && u % 2 == 1 && u % 3 == 0),
        vec![(t - first) / 2 + 100 * first_set + 10_000 * t.leading_zeros()],
        vec![t.reverse_bits() ^ (0x500 | t & 0xff) ^ (t / 2), n * (n - 1) / 2 + n - 1 + n % 10],
        vec![(t / 2 + u32::from(t % 4 == 3)).wrapping_sub(999_000 * t.div_ceil(2))],
        vec![4u32.saturating_sub(t) + t + 1, 1u32.wrapping_sub(2 * t)],
    ]
    .concat()
}

fn warps_and_blocks_agree_with_a_model(device: &Device) {
    let kernel = device.compile(&warps(), "together").unwrap();
    let (answers, width) = (model(0, 0, 8, 32).len(), device.facts().warp_size as u32);
    // The last takes more shared memory than CUDA gives without being asked.
    for (threads, bytes) in [([8, 1, 1], 32), ([8, 3, 3], 288), ([1024, 1, 1], 60 << 10)] {
        let n: usize = threads.iter().product();
        let mut cells = DeviceCollection::<Cell>::zeroed(device, 3 * n * answers).unwrap();
        let grid = Grid { blocks: [3, 1, 1], threads };
        // SAFETY: each thread has its own cells, and a word of shared memory.
        unsafe { kernel.launch_shared(grid, bytes, (&mut cells, answers as u32)) }.unwrap();
        for (i, got) in cells.download().unwrap().columns().value.chunks(answers).enumerate() {
            let expected = model((i / n) as u32, (i % n) as u32, n as u32, width);
            assert_eq!(got, expected, "thread {} of {n}", i % n);
        }
    }
    too_much_shared_memory_is_refused(device, &kernel);
}

fn wide_warps_agree_with_the_model_in_both_orders(_: &Device) {
    for name in ["emulator:warp64", "emulator:warp64:reversed"] {
        let device = Device::open(name).unwrap();
        assert_eq!(device.facts().warp_size, 64);
        warps_and_blocks_agree_with_a_model(&device);
    }
}

fn too_much_shared_memory_is_refused(device: &Device, kernel: &Kernel) {
    let most = device.facts().shared_bytes;
    let mut cells = DeviceCollection::<Cell>::zeroed(device, 1).unwrap();
    // SAFETY: it is refused before it runs.
    let result = unsafe { kernel.launch_shared(Grid::new(1, 8), most + 1, (&mut cells, 0u32)) };
    assert_fails(result, &format!("at most {most} bytes of shared memory, not {}", most + 1));
}

/// Runs itself again as a child, whose output is a pipe that C would buffer until the exit.
fn what_a_kernel_prints_appears_when_it_ends(device: &Device) {
    const CHILD: &str = "SOA_TEST_PRINTS";
    if std::env::var_os(CHILD).is_some() {
        let mut cells = DeviceCollection::<Cell>::zeroed(device, 0).unwrap();
        let kernel = device.compile(&warps(), "troubled").unwrap();
        // SAFETY: it only prints.
        unsafe { kernel.launch(Grid::new(1, 64), (&mut cells, 6)) }.unwrap();
        return println!("ended");
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    let output = child.env(CHILD, "1").arg("what_a_kernel_prints").output().unwrap().stdout;
    assert!(String::from_utf8(output).unwrap().contains("thread 5 of 64.0\nended\n"));
}

fn trouble_is_named_and_polling_ends(device: &Device) {
    let kernel = device.compile(&warps(), "troubled").unwrap();
    let mut cells = DeviceCollection::<Cell>::zeroed(device, 64).unwrap();
    // SAFETY: the emulator catches each mistake, and its buffer has room for the overrun.
    let mut run = |trouble: i32| unsafe { kernel.launch(Grid::new(1, 64), (&mut cells, trouble)) };
    for (trouble, expected) in [
        (0, "can never complete: thread 0 waits in `__syncwarp` for lanes 0xffffffff"),
        (0, "but thread 5 waits in `__syncthreads` at warps.cu:"),
        (1, "but thread 5 waits in `__any_sync`"),
        (2, "a mask that leaves out its own lane at warps.cu:"),
        (3, "not a power of two"),
        (4, "wrote past its 0 bytes of dynamic shared memory"),
        (5, "in block [0, 0, 0], thread 5 called `__trap`"),
        (7, "thread 5 failed `assert(t != 5)` at warps.cu:"),
    ] {
        assert_fails(run(trouble), expected);
    }
    run(8).unwrap();
    let expected: Vec<_> =
        (0..64).map(|t| if t % 2 == 1 { 0 } else { 30_032 + 400 * u32::from(t < 8) }).collect();
    assert_eq!(cells.download().unwrap().columns().value, expected);
}
