//! The loop of a row kernel whose columns are staged.

use std::fmt::Write;

/// What stager.cuh allows for one buffer.
const MOST_BYTES: usize = 23 << 10;
/// With two buffers of this size, an H100's multiprocessor holds as many blocks as it can run.
const USUAL_BYTES: usize = 13 << 10;
/// The most that a staged type can be aligned to.
const MOST_ALIGN: usize = 128;

/// A column that the kernel uses at its own rows.
pub struct StagedColumn {
    /// The launch's word with its address.
    pub word: usize,
    /// Its C++ type.
    pub element: String,
    pub align: usize,
    /// The bytes that each index owns.
    pub bytes: usize,
    pub mutable: bool,
}

/// The indices in a tile, unless there is nothing to stage or it does not fit.
fn tile_rows(columns: &[StagedColumn]) -> Option<usize> {
    let room = |rows: usize| -> usize {
        columns.iter().map(|column| (rows * column.bytes + 16).next_multiple_of(128)).sum()
    };
    // A tile takes more than the usual room only to give each thread a row.
    let fits = |&rows: &usize| room(rows) <= if rows > 256 { USUAL_BYTES } else { MOST_BYTES };
    let align = columns.iter().map(|column| column.align).max()?;
    (4..=13).rev().map(|power| 1 << power).find(fits).filter(|_| align <= MOST_ALIGN)
}

/// The loop, and the indices in each of its tiles. `arguments` find row `j` of a column in its `pack`.
pub fn staged_loop(columns: Vec<StagedColumn>, arguments: &str) -> Option<(String, usize)> {
    let rows = tile_rows(&columns)?;
    let (mut streams, mut addresses, mut packs) = (String::new(), String::new(), String::new());
    for (k, StagedColumn { word, element, bytes, mutable, .. }) in columns.iter().enumerate() {
        _ = write!(streams, ", soa::Stream<{bytes}, true, {mutable}>");
        _ = write!(addresses, "launch.w{word}, ");
        _ = writeln!(
            packs,
            "    struct {{ {element}* v; }} pack{word}{{({element}*)staged[{k}]}}; bool dirty{word};"
        );
    }
    let text = format!(
        "  const soa::Stager<{rows}, 0{streams}> stager{{launch.w1, {{{addresses}}}}};\n  \
         stager.run([&](u64 first, u32 rows, void* const* staged) {{\n{packs}    \
         for (int j : soa::share_of(rows)) {{\n      const u64 i = first + j;\n      \
         row(record, i, launch.w0 + i{arguments});\n    }}\n  }});\n"
    );
    Some((text, rows))
}
