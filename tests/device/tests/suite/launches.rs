//! Source that does not compile, and launches that are refused.

#![allow(clippy::undocumented_unsafe_blocks)] // Each is a launch that is refused, or has one thread and range checks.

use libtest_mimic::Trial;
use soa_device_tests::rows::{Cell, Charge, Event, Hit};
use soa_device_tests::{assert_fails, hits, threads};
use soa_gpu::{Backend, ByValue, Device, DeviceCollection, DevicePtr, Grid, Source};

pub fn trials(device: &Device, compiles: bool) -> Vec<Trial> {
    let mut trials = crate::trials! { device, compiles;
        a_compiler_error_points_at_the_users_line,
        a_shared_view_cannot_be_written,
        a_missing_kernel_is_named,
        a_kernel_is_found_among_others_however_it_is_declared,
        a_function_with_no_body_is_a_compile_error,
        source_as_editors_save_it_compiles,
        a_queued_failure_comes_before_that_of_a_later_row_kernel,
        arguments_that_do_not_match_are_refused,
        a_bad_grid_is_refused,
        a_collection_of_another_device_is_refused,
    };
    trials.extend(crate::trials!(device, true; a_kernel_name_cannot_carry_code));
    let emulated = compiles && device.name() == "emulator";
    trials.extend(crate::trials!(device, emulated; a_changed_include_file_is_read_again));
    trials
}

fn a_compiler_error_points_at_the_users_line(device: &Device) {
    let text =
        "// one\n__global__ void broken(soa::ViewMut<Hit> hits) {\n  hits[0].no_such_field = 1;\n}";
    let log = device
        .compile(&Source::new("mine.cu", text).declare::<Hit>(), "broken")
        .unwrap_err()
        .to_string();
    assert!(
        log.contains("no_such_field") && (log.contains("mine.cu:3") || log.contains("mine.cu(3)")),
        "{log}"
    );
}

fn a_shared_view_cannot_be_written(device: &Device) {
    let text = "__global__ void write_it(soa::View<Hit> hits) { hits[0].cov[1][1] = 1; }";
    assert_fails(
        device.compile(&Source::new("shared.cu", text).declare::<Hit>(), "write_it"),
        "shared.cu",
    );
}

fn a_missing_kernel_is_named(device: &Device) {
    assert_fails(
        device.compile(&threads(), "no_such_kernel"),
        "kernel `no_such_kernel` does not compile",
    );
}

fn a_kernel_is_found_among_others_however_it_is_declared(device: &Device) {
    let text = r#"
        #define NAME named
        __global__ void NAME(soa::ViewMut<int> out) { out[0] = 1; }
        extern "C" { __global__ void plain(soa::ViewMut<int> out) { out[0] = 2; } }"#;
    let mut out = DeviceCollection::<i32>::zeroed(device, 1).unwrap();
    for (name, value) in [("named", 1), ("plain", 2)] {
        let kernel = device.compile(&Source::new("two.cu", text), name).unwrap();
        unsafe { kernel.launch(Grid::new(1, 1), (&mut out,)) }.unwrap();
        assert_eq!(out.download().unwrap().columns(), [value]);
    }
}

fn a_queued_failure_comes_before_that_of_a_later_row_kernel(device: &Device) {
    #[soa_gpu::kernel]
    fn divide(_: usize, value: &mut i32) {
        *value = 1 / *value;
    }

    let text = "__global__ void past(soa::ViewMut<int> out) { out[5] = 1; }";
    let past = device.compile(&Source::new("past.cu", text), "past").unwrap();
    let mut out = DeviceCollection::<i32>::zeroed(device, 1).unwrap();
    unsafe { past.queue(Grid::new(1, 1), (&mut out,)) }.unwrap();
    assert_fails(divide::run(&mut out), "kernel `past`: index 5 is out of range");
    assert_fails(divide::run(&mut out), "kernel `divide` failed at row 0");
}

fn a_changed_include_file_is_read_again(device: &Device) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let source = Source::new("outer.cu", format!("#include \"{}\"", file.path().display()));
    let compile = |text| {
        std::fs::write(&file, text).unwrap();
        Device::open(device.name())?.compile(&source, "idle")
    };
    compile("__global__ void idle() {}").unwrap();
    assert_fails(compile("#error changed"), "changed");
}

fn a_kernel_name_cannot_carry_code(device: &Device) {
    for name in ["", "count) int x; //", "count\n#error", "count\0"] {
        assert_fails(device.compile(&threads(), name), "a kernel is named like");
    }
    assert_fails(
        device.compile(&Source::new("wide.cu", "/\0/\0"), "count"),
        "wide.cu:1: the source holds a NUL",
    );
}

fn source_as_editors_save_it_compiles(device: &Device) {
    let text =
        "\u{feff}extern \"C\" __global__ void idle() {\r\n}\r\n// größe, and no last newline \\";
    let kernel = device.compile(&Source::new("C:\\my \"files\"\n#error\\", text), "idle").unwrap();
    unsafe { kernel.launch(Grid::new(1, 1), ()) }.unwrap();
}

fn arguments_that_do_not_match_are_refused(device: &Device) {
    let mut there = DeviceCollection::<Hit, Event>::zeroed(device, 1).unwrap();
    let mut bare = DeviceCollection::<Hit>::zeroed(device, 1).unwrap();
    let mut cells = DeviceCollection::<Cell>::zeroed(device, 1).unwrap();
    let (step, update) =
        (device.compile(&hits(), "step").unwrap(), device.compile(&hits(), "update").unwrap());
    let grid = Grid::new(0, 1);
    unsafe {
        step.launch(grid, (&mut there,)).unwrap();
        let wants = "cannot launch `step`: parameter 1 is ViewMut<Hit, Event>, but the argument is";
        assert_fails(step.launch(grid, (&there,)), &format!("{wants} View<Hit, Event>"));
        assert_fails(step.launch(grid, (&mut bare,)), &format!("{wants} ViewMut<Hit>"));
        assert_fails(step.launch(grid, (1u64,)), &format!("{wants} u64"));
        assert_fails(step.launch(grid, (&mut cells,)), "Cell (not declared in the source)");
        assert_fails(
            step.launch(grid, ()),
            "its parameters are (ViewMut<Hit, Event>), but the number of arguments is 0",
        );

        let (c, s, v, p) = (Charge::Neutral, [0i16; 4], ByValue([0f32; 2]), DevicePtr::<u32>::NULL);
        update.launch(grid, (&mut there, true, c, s, v, p, 0usize)).unwrap();
        assert_fails(
            update.launch(grid, (&mut there, 1u8, c, s, v, p, 0usize)),
            "2 is bool, but the argument is u8",
        );
        assert_fails(
            update.launch(grid, (&mut there, true, 0i16, s, v, p, 0usize)),
            "3 is Charge, but",
        );
        assert_fails(
            update.launch(grid, (&mut there, true, c, 0u64, v, p, 0usize)),
            "4 is Array<i16, 4>, but",
        );
        assert_fails(
            update.launch(grid, (&mut there, true, c, s, ByValue(0f32), p, 0usize)),
            "5 is 8 bytes, but",
        );
        assert_fails(
            update.launch(grid, (&mut there, true, c, s, v, p.cast::<f32>(), 0usize)),
            "6 is u32*, but",
        );
        assert_fails(
            update.launch(grid, (&mut there, true, c, s, v, p, 0)),
            "7 is u64, but the argument is i32",
        );
    }
}

fn a_bad_grid_is_refused(device: &Device) {
    let (kernel, mut cells) = (
        device.compile(&threads(), "count").unwrap(),
        DeviceCollection::<Cell>::zeroed(device, 1).unwrap(),
    );
    let mut cases = vec![
        (Grid::new(1, 0), "1 to 1024 threads along x, not 0"),
        (Grid::new(1, 1025), "1 to 1024 threads along x, not 1025"),
        (Grid { blocks: [1; 3], threads: [64, 32, 1] }, "at most 1024 threads, not 2048"),
        (Grid { blocks: [1, 65_536, 1], threads: [1; 3] }, "at most 65535 blocks along y"),
        (Grid::for_rows(usize::MAX), "at most 2147483647 blocks along x"),
    ];
    cases.extend(
        (device.backend() == Backend::Hip)
            .then(|| (Grid::for_rows(1 << 32), "fewer than 2^32 threads")),
    );
    for (grid, message) in cases {
        assert_fails(unsafe { kernel.launch(grid, (&mut cells,)) }, message);
    }
}

fn a_collection_of_another_device_is_refused(device: &Device) {
    let other = Device::open(if device.name() == "cpu" { "emulator" } else { "cpu" }).unwrap();
    let mut cells = DeviceCollection::<Cell>::zeroed(&other, 1).unwrap();
    let result = unsafe {
        device.compile(&threads(), "count").unwrap().launch(Grid::new(1, 1), (&mut cells,))
    };
    assert_fails(
        result,
        &format!("argument 1 is on `{}`, but the kernel is on `{}`", other.name(), device.name()),
    );
}

fn a_function_with_no_body_is_a_compile_error(device: &Device) {
    let text =
        "__device__ float absent(float);\n__global__ void call(float* x) { *x = absent(*x); }";
    assert_fails(device.compile(&Source::new("call.cu", text), "call"), "does not compile");
}
