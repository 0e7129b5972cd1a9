//! The `__global__` function around a row's code: its wide, staged and one-row loops.

use std::fmt::Write;

use soa_core::__private::kernel::Type;

use super::Variant;
use super::emitter::{Emitter, Flow};
use super::parameters::{Parameters, Stream};
use crate::tiles::CopyPath;
use crate::tiles::rows::{StagedColumn, staged_loop};

/// The widest load or store, in bytes.
const VECTOR: usize = 16;
/// The most bytes that a thread takes from one column at a time. Beyond it, a warp's accesses scatter.
const MOST_PER_COLUMN: usize = 64;
/// The most bytes that a thread holds in registers.
const MOST_PER_THREAD: usize = 256;
/// The most lines that the copies of the row's code may come to.
const MOST_UNROLLED: usize = 8000;

/// What the host must know to launch.
#[derive(Default)]
pub struct Plan {
    /// The indices that a thread takes in one wide step, or 0 if there is no wide loop.
    pub wide_step: usize,
    /// The alignment that each of these words must have for the wide loop.
    pub alignments: Vec<(usize, usize)>,
    /// The path and the indices in a tile, if the columns are staged.
    pub tiles: Option<(CopyPath, usize)>,
}

pub fn write(
    emitter: &mut Emitter,
    types: &[&'static Type],
    variant: Variant,
) -> Flow<(String, Plan)> {
    let mut packed = Parameters::new(emitter, true);
    let (wide, streams) = (packed.arguments(types, variant)?, packed.streams);
    let step = wide_step(emitter, &streams).unwrap_or(0);
    let mut parameters = Parameters::new(emitter, false);
    let direct = parameters.arguments(types, variant)?;
    let (constant, prologue) = match variant.live {
        0 => ("const ", String::new()),
        _ => {
            let words = [parameters.word("u64"), parameters.word("void*")];
            ("", parameters.live.prologue(step, words))
        }
    };

    let words = parameters.words;
    let members: String =
        words.iter().enumerate().map(|(k, ty)| format!("  {ty} w{k};\n")).collect();
    let mut text = format!(
        "struct Launch {{\n{members}}};\n\n\
             __global__ void kernel({constant}Launch launch) {{\n  bool clean;\n  u64* const record = (u64*)launch.w3;\n{prologue}"
    );
    if let Some(path) = variant.staging {
        let staged = |stream: &Stream| StagedColumn {
            word: stream.word,
            element: emitter.types.name(&stream.element).to_string(),
            align: stream.element.align(),
            bytes: stream.bytes(),
            mutable: stream.mutable,
        };
        if let Some((code, rows)) = staged_loop(streams.iter().map(staged).collect(), &wide) {
            let plan = Plan { tiles: Some((path, rows)), ..Plan::default() };
            return Ok((text + &code + "}\n", plan));
        }
    }
    // Each loop usually runs once. Unrolling it would cost every thread a 64-bit division.
    if step > 0 {
        let (mut loads, mut stores) = (String::new(), String::new());
        for stream @ Stream { word, element, per_index, mutable } in &streams {
            let pack = format!(
                "Pack<{}, {}, {}>",
                emitter.types.name(element),
                step * per_index,
                pack_align(stream, step)
            );
            let place = format!("(({pack}*)launch.w{word})[step]");
            _ = writeln!(loads, "    auto pack{word} = load({place}); bool dirty{word} = false;");
            if *mutable {
                _ = writeln!(stores, "    if (dirty{word}) store({place}, pack{word});");
            }
        }
        _ = write!(
            text,
            "#pragma unroll 1\n  for (u64 step = soa::thread_index(); step < launch.w2 / {step}; step += soa::thread_count()) {{\n{loads}\
                 #pragma unroll\n    for (int j = 0; j < {step}; ++j) {{\n      const u64 i = step * {step} + j;\n      \
                 row(record, i, launch.w0 + i{wide});\n    }}\n{stores}  }}\n"
        );
    }
    _ = write!(
        text,
        "#pragma unroll 1\n  for (u64 i = launch.w2 + soa::thread_index(); i < launch.w1; i += soa::thread_count()) {{\n    \
             row(record, i, launch.w0 + i{direct});\n  }}\n}}\n"
    );
    let alignments = streams
        .iter()
        .filter(|_| step > 0)
        .map(|stream| (stream.word, pack_align(stream, step)))
        .collect();
    Ok((text, Plan { wide_step: step, alignments, tiles: None }))
}

/// Enough indices to fill a vector of the narrowest column, as far as the limits allow.
fn wide_step(emitter: &Emitter, streams: &[Stream]) -> Option<usize> {
    let bytes = || streams.iter().map(Stream::bytes);
    let mut step = VECTOR >> bytes().map(usize::trailing_zeros).min()?.min(VECTOR.ilog2());
    let fits = |step: usize| {
        bytes().all(|bytes| step * bytes <= MOST_PER_COLUMN)
            && step * bytes().sum::<usize>() <= MOST_PER_THREAD
            && step * emitter.lines.len() <= MOST_UNROLLED
    };
    while step > 0 && !fits(step) {
        step /= 2;
    }
    Some(step).filter(|_| !emitter.indexes_rows)
}

fn pack_align(stream: &Stream, rows: usize) -> usize {
    (1 << (rows * stream.bytes()).trailing_zeros()).min(VECTOR).max(stream.element.align())
}
