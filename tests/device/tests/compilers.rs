//! All device source through the real NVRTC and hipRTC. These need no GPU, and are ignored where the
//! compiler is missing.

use std::process::Command;

use libtest_mimic::Arguments;
use soa_device_tests::rows::Hit;
use soa_device_tests::{
    all_kernels, assert_fails, cases, composed, hits, jobs, proxy_fill, raw_fill, staging, trial,
};
use soa_gpu::tiles::CopyPath;
use soa_gpu::{Binary, Error, Source};

const NVIDIA: [&str; 3] = ["sm_75", "sm_90a", "sm_100a"];
const AMD: [&str; 3] = ["gfx90a", "gfx942", "gfx1100"];

fn main() {
    let idle = Source::new("idle.cu", "__global__ void idle() {}");
    let has_compiler =
        |arch| !matches!(Binary::compile(&idle, "idle", arch), Err(Error::NoCompiler { .. }));
    let has_cuobjdump = Command::new("cuobjdump").arg("--version").output().is_ok();

    let mut trials = Vec::new();
    for arch in NVIDIA.into_iter().chain(AMD) {
        let present = has_compiler(arch);
        macro_rules! add {
            ($can_run:expr; $($test:ident),* $(,)?) => {$(
                trials.push(trial(format!("{arch}::{}", stringify!($test)), $can_run, move || $test(arch)));
            )*};
        }
        add! { present;
            all_device_source_compiles,
            the_binary_lists_the_parameters,
            the_other_kernels_of_a_source_are_left_out,
            an_error_points_at_the_users_line,
            an_unknown_architecture_is_an_error,
            all_row_kernels_compile,
            the_bulk_path_compiles,
        }
        // These are long, and use nothing that depends on the chip.
        if ["sm_90a", "gfx942"].contains(&arch) {
            add!(present; all_differential_cases_compile);
        }
        if NVIDIA.contains(&arch) {
            add! { present && has_cuobjdump;
                tiles_use_the_engine_only_if_asked,
                staged_row_kernels_use_the_engine_only_if_asked,
                tensors_use_the_engine_only_if_asked,
                row_kernels_move_only_their_columns_in_vectors,
                row_kernels_fuse_nothing_and_keep_endless_loops,
                a_run_time_index_into_a_matrix_needs_no_stack,
                proxies_cost_no_instructions,
                a_failed_check_ends_the_thread_with_no_trap,
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn all_device_source_compiles(arch: &str) {
    for (source, kernel) in all_kernels() {
        assert!(Binary::compile(&source, kernel, arch).unwrap().as_bytes().starts_with(b"\x7fELF"));
    }
}

/// A launch on a GPU is checked against this text, and reads the fault record by its symbol.
fn the_binary_lists_the_parameters(arch: &str) {
    let binary = Binary::compile(&hits(), "update", arch).unwrap();
    let text = String::from_utf8_lossy(binary.as_bytes());
    let lists: Vec<_> = text
        .split("\x01soa kernel parameters\n")
        .skip(1)
        .filter_map(|rest| rest.split('\0').next())
        .collect();
    assert_eq!(lists, ["ViewMut<Hit>\nbool\nCharge\nArray<i16, 4>\n8 bytes\nu32*\nu64\n"]);
    assert!(text.contains("\0soa_fault\0"));

    let binary = Binary::compile(&staging::tensor_tiles(), "tensor_tiles", arch).unwrap();
    let text = String::from_utf8_lossy(binary.as_bytes());
    assert!(text.contains("parameters\nTensorMut<u32, 64, 64>\n\0"));
}

fn the_other_kernels_of_a_source_are_left_out(arch: &str) {
    let binary = Binary::compile(&hits(), "spoil_byte", arch).unwrap();
    let text = String::from_utf8_lossy(binary.as_bytes());
    assert!(text.contains("spoil_byte") && !text.contains("copy_rows"));
}

fn an_error_points_at_the_users_line(arch: &str) {
    let text =
        "\u{feff}\r\n__global__ void broken(soa::View<Hit> hits) {\r\n  hits[0].id = 1;\r\n}";
    let result = Binary::compile(&Source::new("mine.cu", text).declare::<Hit>(), "broken", arch);
    assert_fails(result, if NVIDIA.contains(&arch) { "mine.cu(3): error" } else { "mine.cu:3:" });
}

fn an_unknown_architecture_is_an_error(arch: &str) {
    assert_fails(
        Binary::compile(&hits(), "step", &format!("{arch}9")),
        "cannot compile device source",
    );
}

/// The SASS instructions of one kernel, less the padding at its end.
fn sass(source: &Source, kernel: &str, arch: &str) -> Vec<String> {
    disassemble(&Binary::compile(source, kernel, arch).unwrap(), kernel)
}

fn disassemble(binary: &Binary, kernel: &str) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, binary.as_bytes()).unwrap();
    let listing = Command::new("cuobjdump").arg("-sass").arg(file.path()).output().unwrap().stdout;
    let listing = String::from_utf8(listing).unwrap();
    let function = listing
        .split("Function : ")
        .skip(1)
        .find(|part| part.lines().next().unwrap().contains(kernel))
        .unwrap();
    let instructions = function
        .lines()
        .filter_map(|line| Some(line.split_once("*/")?.1.split_once(';')?.0.trim()));
    instructions.filter(|instruction| *instruction != "NOP").map(String::from).collect()
}

fn proxies_cost_no_instructions(arch: &str) {
    let proxies = sass(&proxy_fill().range_checks(false), "fill_soa", arch);
    let raw = sass(&raw_fill().range_checks(false), "fill_raw", arch);
    println!(
        "{arch}: {} instructions through proxies, {} through pointers",
        proxies.len(),
        raw.len()
    );
    assert!(proxies.len() <= raw.len(), "{proxies:#?}\n{raw:#?}");
    assert_eq!(proxies.iter().filter(|instruction| instruction.starts_with("STG")).count(), 6);
    // The kernel tests its index itself, so the range checks fold away too.
    assert_eq!(sass(&proxy_fill(), "fill_soa", arch).len(), proxies.len());
}

fn a_failed_check_ends_the_thread_with_no_trap(arch: &str) {
    let checked = sass(&hits(), "out_of_range", arch).join("\n");
    assert!(checked.contains("CAS") && !checked.contains("BPT.TRAP"), "{checked}");
    assert!(!sass(&hits().range_checks(false), "out_of_range", arch).join("\n").contains("CAS"));
}

fn a_run_time_index_into_a_matrix_needs_no_stack(arch: &str) {
    let code = sass(&hits(), "poke", arch).join("\n");
    assert!(code.contains("STG") && !code.contains("STL"), "{code}");
}

fn all_row_kernels_compile(arch: &str) {
    for compile in jobs::ALL.into_iter().chain(composed::ALL) {
        let binary = compile(arch).unwrap();
        assert!(binary.registers().is_some_and(|count| (1..=256).contains(&count)));
        assert_eq!(binary.ptx().is_some_and(|ptx| ptx.contains(".entry")), NVIDIA.contains(&arch));
    }
}

fn all_differential_cases_compile(arch: &str) {
    for case in cases::all() {
        let binary = (case.compile)(arch).unwrap_or_else(|error| panic!("{}: {error}", case.name));
        assert!(binary.as_bytes().starts_with(b"\x7fELF"));
    }
}

fn row_kernels_move_only_their_columns_in_vectors(arch: &str) {
    // The 16-byte loads and stores of the wide loop, and the narrower ones of the one-row loop.
    let expected: [(jobs::Compile, _); 5] = [
        (jobs::axpy::compile, [2, 1, 2, 1]),
        (jobs::add::compile, [2, 1, 2, 1]),
        (jobs::brighten::compile, [2, 1, 2, 1]),
        (jobs::two_of_many::compile, [2, 1, 2, 1]),
        (jobs::number::compile, [0, 1, 0, 1]),
    ];
    for (compile, expected) in expected {
        let code = disassemble(&compile(arch).unwrap(), "kernel");
        let count = |kind, wide| {
            code.iter().filter(|it| it.contains(kind) && it.contains(".128") == wide).count()
        };
        assert_eq!(
            [count("LDG", true), count("STG", true), count("LDG", false), count("STG", false)],
            expected,
            "{code:#?}"
        );
        assert_eq!(count("STL", true) + count("STL", false), 0, "{code:#?}");
    }
    assert!(
        !disassemble(&jobs::transpose_part::compile(arch).unwrap(), "kernel")
            .concat()
            .contains("STL")
    );
}

fn row_kernels_fuse_nothing_and_keep_endless_loops(arch: &str) {
    let code = disassemble(&jobs::axpy::compile(arch).unwrap(), "kernel").concat();
    assert!(code.contains("FMUL") && code.contains("FADD") && !code.contains("FFMA"), "{code}");
    let code = disassemble(&jobs::never_ends::compile(arch).unwrap(), "kernel").concat();
    assert!(code.contains("LDG") && code.contains("PMTRIG"), "{code}");
}

/// Chips without an engine take the portable path, and must then know their own warp size.
fn the_bulk_path_compiles(arch: &str) {
    let width = if arch.starts_with("gfx9") { 64 } else { 32 };
    let text = format!("static_assert(soa::warp_size == {width}); __global__ void idle() {{}}");
    Binary::compile(&Source::new("idle.cu", text), "idle", arch).unwrap();
    staging::churn::compile_staged(CopyPath::Bulk, arch).unwrap();
    for (source, kernel) in [(staging::tiles(), "staged"), (staging::tensors(), "tensors")] {
        Binary::compile(&source.copy_path(CopyPath::Bulk), kernel, arch).unwrap();
    }
}

/// Asserts that each instruction is there exactly if it is `expected`.
#[track_caller]
fn assert_has(code: &[String], instructions: &[&str], expected: bool) {
    for instruction in instructions {
        let found = code.iter().any(|line| line.contains(instruction));
        assert_eq!(found, expected, "{instruction} in {code:#?}");
    }
}

/// A bulk load and store, an mbarrier's arrival and wait, and the fence between the proxies.
const BULK: [&str; 5] =
    ["UBLKCP.S.G", "UBLKCP.G.S", "SYNCS.ARRIVE.TRANS64", "SYNCS.PHASECHK", "FENCE.VIEW.ASYNC"];

fn tiles_use_the_engine_only_if_asked(arch: &str) {
    let kernels = [
        (staging::add_one(), "add_one"),
        (staging::stencil(), "stencil"),
        (staging::tiles(), "staged"),
    ];
    for (source, kernel) in kernels {
        for path in [CopyPath::Portable, CopyPath::Bulk] {
            let code = sass(&source.clone().copy_path(path), kernel, arch);
            let by_engine = path == CopyPath::Bulk && arch != "sm_75";
            assert_has(&code, &BULK, by_engine);
            assert_has(&code, &["LDG.E.128", "STG.E.128"], !by_engine);
            // The names of columns fold away, so proxies reach shared memory directly.
            assert_has(&code, &["LDS", "STS"], true);
            assert_has(&code, &["STL", "LD.E", "ST.E"], false);
        }
    }
}

fn staged_row_kernels_use_the_engine_only_if_asked(arch: &str) {
    for compile in [jobs::axpy::compile_staged, staging::churn::compile_staged] {
        for path in [CopyPath::Portable, CopyPath::Bulk] {
            let code = disassemble(&compile(path, arch).unwrap(), "kernel");
            assert_has(&code, &BULK, path == CopyPath::Bulk && arch != "sm_75");
            assert_has(&code, &["LDS", "STS"], true);
        }
    }
    // No fence waits for the whole GPU.
    let code = disassemble(&jobs::axpy::compile_staged(CopyPath::Bulk, arch).unwrap(), "kernel");
    assert_has(&code, &["MEMBAR.ALL.GPU", "MEMBAR.SC"], false);
    // Rows that do not fit are not staged.
    let code =
        disassemble(&staging::touch_wide::compile_staged(CopyPath::Bulk, arch).unwrap(), "kernel");
    assert_has(&code, &["LDS", "UBLKCP"], false);
}

fn tensors_use_the_engine_only_if_asked(arch: &str) {
    let ranks =
        ["UTMALDG.1D", "UTMALDG.2D", "UTMALDG.3D", "UTMALDG.5D", "UTMASTG.1D", "UTMASTG.5D"];
    assert_has(&sass(&staging::tensors(), "tensors", arch), &["UTMA"], false);
    let code = sass(&staging::tensors().copy_path(CopyPath::Bulk), "tensors", arch);
    assert_has(&code, &ranks, arch != "sm_75");
    assert_has(&code, &["UTMALDG.2D.GATHER4", "UTMASTG.2D.SCATTER4"], arch == "sm_100a");
}
