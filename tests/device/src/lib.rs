//! The structs and the device source that the tests share.

#![allow(missing_docs)]

pub mod cases;
pub mod composed;
#[path = "../../../examples/fill/job.rs"]
pub mod fill;
pub mod jobs;
pub mod rows;
pub mod staging;

use libtest_mimic::Trial;
use soa_gpu::{DeviceCollection, Source};

/// Every kernel in C++, and the source that holds it.
pub fn all_kernels() -> Vec<(Source, &'static str)> {
    let files = [
        (proxy_fill(), &["fill_soa"][..]),
        (raw_fill(), &["fill_raw", "fill_words"]),
        (
            hits(),
            &[
                "step",
                "copy_rows",
                "sum_ids",
                "out_of_range",
                "spoil",
                "spoil_byte",
                "store",
                "poke",
                "update",
                "hits::scale<double, 3>",
            ],
        ),
        (threads(), &["reverse_blocks", "coordinates", "count", "no_barrier"]),
        (warps(), &["together"]),
        (staging::add_one(), &["add_one"]),
        (staging::stencil(), &["stencil"]),
        (staging::tiles(), &["staged"]),
        (staging::tensors(), &["tensors"]),
        (DeviceCollection::<rows::Hit>::transpose_source(), &["transpose"]),
        (DeviceCollection::<rows::Many>::transpose_source(), &["transpose"]),
        (staging::tensor_tiles(), &["tensor_tiles"]),
        (composed::source(), &["composed"]),
        (composed::detector::clustering(), &["cluster_columns", "cluster_structs"]),
        (odd_names(), &["odd_names", "last_of_many", "far_row"]),
    ];
    files
        .into_iter()
        .flat_map(|(source, names)| names.iter().map(move |&name| (source.clone(), name)))
        .collect()
}

pub fn proxy_fill() -> Source {
    Source::new("fill.cu", include_str!("../kernels/fill.cu")).declare::<fill::Row>()
}

pub fn raw_fill() -> Source {
    Source::new("raw_fill.cu", include_str!("../kernels/raw_fill.cu"))
}

pub fn hits() -> Source {
    Source::new("hits.cu", include_str!("../kernels/hits.cu"))
        .declare::<rows::Hit>()
        .declare::<rows::Event>()
}

pub fn threads() -> Source {
    Source::new("threads.cu", include_str!("../kernels/threads.cu")).declare::<rows::Cell>()
}

pub fn warps() -> Source {
    Source::new("warps.cu", include_str!("../kernels/warps.cu")).declare::<rows::Cell>()
}

pub fn odd_names() -> Source {
    Source::new("odd_names.cu", include_str!("../kernels/odd_names.cu"))
        .declare::<rows::class>()
        .declare_as::<rows::Pair<f64>>("PairF64")
        .declare::<rows::Many>()
        .declare::<rows::Nothing>()
        .declare::<rows::Constants>()
        .declare::<rows::Byte>()
}

/// A test that passes unless it panics, and is ignored if it cannot run here.
pub fn trial(
    name: impl Into<String>,
    can_run: bool,
    test: impl FnOnce() + Send + 'static,
) -> Trial {
    let run = || {
        test();
        Ok(())
    };
    Trial::test(name, run).with_ignored_flag(!can_run)
}

/// Asserts that `result` is an error whose message holds `expected`.
#[track_caller]
pub fn assert_fails<T>(result: soa_gpu::Result<T>, expected: &str) {
    let message = result.err().map(|error| error.to_string());
    assert!(
        message.as_ref().is_some_and(|text| text.contains(expected)),
        "expected {expected:?}, got {message:?}"
    );
}

/// Runs the samples in the manual as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../README.md")]
    struct Readme;
    #[doc = include_str!("../../../docs/guide.md")]
    struct Guide;
    #[doc = include_str!("../../../docs/moving-over.md")]
    struct MovingOver;
    #[doc = include_str!("../../../docs/layout.md")]
    struct Layout;
    #[doc = include_str!("../../../docs/loops.md")]
    struct Loops;
    #[doc = include_str!("../../../docs/devices.md")]
    struct Devices;
    #[cfg_attr(cxx, doc = include_str!("../../../docs/cpp-kernels.md"))]
    #[cfg_attr(not(cxx), doc = "```ignore\n// These samples need a C++ compiler.\n```")]
    struct CppKernels;
    #[doc = include_str!("../../../docs/row-kernels.md")]
    struct RowKernels;
    #[cfg_attr(cxx, doc = include_str!("../../../docs/tiles.md"))]
    #[cfg_attr(not(cxx), doc = "```ignore\n// These samples need a C++ compiler.\n```")]
    struct Tiles;
    #[doc = include_str!("../../../docs/algorithms.md")]
    struct Algorithms;
    #[doc = include_str!("../../../docs/transfers.md")]
    struct Transfers;
    #[doc = include_str!("../../../docs/device-composition.md")]
    struct DeviceComposition;
    #[doc = include_str!("../../../docs/interop.md")]
    struct Interop;
}
