//! The `__global__` function around a row's code: its parameter, and its wide and one-row loops.
//!
//! The parameter is a list of 64-bit words. [`HEAD`] come first, and then each argument's, in the
//! order in which `feed` writes them.

use std::fmt::Write;

use soa_core::__private::kernel::Type;
use soa_core::shape::{Kind, Shape};

use super::Variant;
use super::emitter::{Emitter, Flow, refuse};
use super::live::LiveArguments;
use super::ty::{Of, Ty};
use crate::tiles::CopyPath;
use crate::tiles::rows::{StagedColumn, staged_loop};

/// The first index, the number of indices, how many go in wide steps, and where failures are recorded.
pub const HEAD: usize = 4;

/// The widest load or store, in bytes.
const VECTOR: usize = 16;
/// The most bytes that a thread takes from one column at a time. Beyond it, a warp's accesses scatter.
const MOST_PER_COLUMN: usize = 64;
/// The most bytes that a thread holds in registers.
const MOST_PER_THREAD: usize = 256;
/// The most lines that the copies of the row's code may come to.
const MOST_UNROLLED: usize = 8000;

/// A column that the code uses at its own rows, and so can move in packs.
struct Stream {
    word: usize,
    element: Ty,
    /// The rows that each index owns.
    per_index: usize,
    mutable: bool,
}

impl Stream {
    fn bytes(&self) -> usize {
        self.element.size().unwrap_or(0) * self.per_index
    }

    fn pack_align(&self, rows: usize) -> usize {
        (1 << (rows * self.bytes()).trailing_zeros()).min(VECTOR).max(self.element.align())
    }
}

/// How the rows of an argument lie in memory.
#[derive(Clone, Copy, PartialEq)]
enum Stored {
    Columns,
    Structs,
    Tiles,
}

pub struct Launcher<'a> {
    emitter: &'a mut Emitter,
    words: Vec<&'static str>,
    streams: Vec<Stream>,
    /// Whether the arguments are being written for the wide loop, whose row is `j` in its packs.
    wide: bool,
    live: LiveArguments,
}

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

impl<'a> Launcher<'a> {
    pub fn write(
        emitter: &'a mut Emitter,
        parameters: &[&'static Type],
        variant: Variant,
    ) -> Flow<(String, Plan)> {
        let mut launcher = Self {
            emitter,
            words: Vec::new(),
            streams: Vec::new(),
            wide: true,
            live: LiveArguments::default(),
        };
        let wide = launcher.arguments(parameters, variant)?;
        let streams = std::mem::take(&mut launcher.streams);
        let step = launcher.wide_step(&streams).unwrap_or(0);
        launcher.wide = false;
        let direct = launcher.arguments(parameters, variant)?;
        let (constant, prologue) = match variant.live {
            0 => ("const ", String::new()),
            _ => {
                let words = [launcher.word("u64"), launcher.word("void*")];
                ("", launcher.live.prologue(step, words))
            }
        };

        let members: String =
            launcher.words.iter().enumerate().map(|(k, ty)| format!("  {ty} w{k};\n")).collect();
        let mut text = format!(
            "struct Launch {{\n{members}}};\n\n\
             __global__ void kernel({constant}Launch launch) {{\n  bool clean;\n  u64* const record = (u64*)launch.w3;\n{prologue}"
        );
        if let Some(path) = variant.staging {
            let staged = |stream: &Stream| StagedColumn {
                word: stream.word,
                element: launcher.emitter.types.name(&stream.element).to_string(),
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
                    launcher.emitter.types.name(element),
                    step * per_index,
                    stream.pack_align(step)
                );
                let place = format!("(({pack}*)launch.w{word})[step]");
                _ = writeln!(
                    loads,
                    "    auto pack{word} = load({place}); bool dirty{word} = false;"
                );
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
            .map(|stream| (stream.word, stream.pack_align(step)))
            .collect();
        Ok((text, Plan { wide_step: step, alignments, tiles: None }))
    }

    /// Enough indices to fill a vector of the narrowest column, as far as the limits allow.
    fn wide_step(&self, streams: &[Stream]) -> Option<usize> {
        let bytes = || streams.iter().map(Stream::bytes);
        let mut step = VECTOR >> bytes().map(usize::trailing_zeros).min()?.min(VECTOR.ilog2());
        let fits = |step: usize| {
            bytes().all(|bytes| step * bytes <= MOST_PER_COLUMN)
                && step * bytes().sum::<usize>() <= MOST_PER_THREAD
                && step * self.emitter.lines.len() <= MOST_UNROLLED
        };
        while step > 0 && !fits(step) {
            step /= 2;
        }
        Some(step).filter(|_| !self.emitter.indexes_rows)
    }

    /// The code of each argument, with a comma in front.
    fn arguments(&mut self, parameters: &[&'static Type], variant: Variant) -> Flow<String> {
        self.live = LiveArguments::default();
        self.words = vec!["u64", "u64", "u64", "void*"];
        let argument = |(k, ty): (usize, &&'static Type)| {
            let stored = match (variant.structs >> k & 1, variant.tiled >> k & 1) {
                (1, _) => Stored::Structs,
                (_, 1) => Stored::Tiles,
                _ => Stored::Columns,
            };
            let code = self.argument(ty, stored)?;
            let live = (variant.live >> k & 1 == 1).then(|| [self.word("u64"), self.word("u64")]);
            self.live.add(ty, live);
            Ok(format!(",\n          {code}"))
        };
        parameters.iter().enumerate().map(argument).collect()
    }

    fn word(&mut self, ty: &'static str) -> usize {
        self.words.push(ty);
        self.words.len() - 1
    }

    fn argument(&mut self, parameter: &'static Type, stored: Stored) -> Flow<String> {
        let ty = Ty::new(parameter);
        Ok(match *parameter {
            Type::Row { shape, mutable: false, scalars: true } => {
                self.leaves(shape, Ty::row, &mut |it, leaf| {
                    let word = it.word("void*");
                    it.reference(&leaf.ty, &format!("launch.w{word}"), "0")
                })
            }
            Type::Row { shape, mutable, .. } => self.rows(shape, mutable, 1, stored).remove(0),
            Type::Array(&Type::Row { shape, mutable: true, scalars: false }, per_index) => {
                let rows = self.rows(shape, true, per_index, stored);
                self.emitter.types.build(&ty, &rows)
            }
            Type::Reference { target: number @ Type::Atomic(_), mutable: false } => {
                let word = self.word("void*");
                self.reference(&Ty::new(number), &format!("launch.w{word}"), "0")
            }
            Type::Reference { target, mutable } if Ty::new(target).size().is_some() => {
                let stream = Stream {
                    word: self.word("void*"),
                    element: Ty::new(target),
                    per_index: 1,
                    mutable,
                };
                self.own_row(stream, true, 0)
            }
            Type::Slice(element) => {
                let (start, len) = (self.word("void*"), self.word("u64"));
                self.slice(&Ty::new(element), start, len)
            }
            Type::View(shape) => self.view(shape),
            // An association or a chain.
            Type::Tuple(parts @ [Type::Slice(_), ..]) => {
                let parts = parts.iter().map(|part| self.argument(part, Stored::Columns));
                let parts = parts.collect::<Flow<Vec<_>>>()?;
                self.emitter.types.build(&ty, &parts)
            }
            Type::Appender(shape) => {
                let room = self.view(shape);
                let [length, record] = [(); 2].map(|()| format!("launch.w{}", self.word("u64")));
                self.emitter.types.build(&ty, &[room, length, record])
            }
            _ => {
                let Some(size) = ty.size() else {
                    return refuse("one of its parameters has a type that `run` cannot pass");
                };
                let (name, words) = (self.emitter.types.name(&ty), size.div_ceil(8).max(1));
                let list: Vec<_> =
                    (0..words).map(|_| format!("launch.w{}", self.word("u64"))).collect();
                if size == 0 {
                    format!("{name}{{}}")
                } else {
                    format!("from_bytes<{name}>(Array<u64, {words}>{{{{{}}}}})", list.join(", "))
                }
            }
        })
    }

    fn view(&mut self, shape: &'static Shape) -> String {
        let len = self.words.len() + shape.column_count();
        let columns = self.leaves(shape, Ty::columns, &mut |it, leaf| {
            let start = it.word("void*");
            it.slice(&leaf.ty, start, len)
        });
        let len = format!("launch.w{}", self.word("u64"));
        self.emitter.types.build(&Ty::View(Of(shape)), &[columns, len])
    }

    /// The proxies of the rows that index `i` owns.
    fn rows(
        &mut self,
        shape: &'static Shape,
        mutable: bool,
        per_index: usize,
        stored: Stored,
    ) -> Vec<String> {
        let first = self.words.len();
        match stored {
            Stored::Columns => self.words.resize(first + shape.column_count(), "void*"),
            Stored::Structs => self.words.push("void*"),
            Stored::Tiles => self.words.extend(["void*", "u64"]),
        }
        let row = |k: usize| {
            let mut word = first;
            self.leaves(shape, Ty::row, &mut |it, Leaf { ty, offset, used }| {
                let (base, size) = (format!("(u8*)launch.w{first}"), shape.size());
                if stored == Stored::Structs {
                    return it.reference(
                        &ty,
                        &format!("({base} + (i * {per_index} + {k}) * {size} + {offset})"),
                        "0",
                    );
                }
                if stored == Stored::Tiles {
                    let log = format!("launch.w{}", first + 1);
                    let column =
                        format!("({base} + (((i >> {log}) * {size} + {offset}) << {log}))");
                    return it.reference(&ty, &column, &format!("(i & ((1ull << {log}) - 1))"));
                }
                word += 1;
                it.own_row(Stream { word: word - 1, element: ty, per_index, mutable }, used, k)
            })
        };
        (0..per_index).map(row).collect()
    }

    /// A reference to the `k`th row that index `i` owns in a column.
    fn own_row(&mut self, stream: Stream, used: bool, k: usize) -> String {
        let Stream { word, per_index, .. } = stream;
        if !(self.wide && used && stream.bytes() > 0) {
            return self.reference(
                &stream.element,
                &format!("launch.w{word}"),
                &format!("i * {per_index} + {k}"),
            );
        }
        let code = format!(
            "Ref<{}>{{pack{word}.v + j * {per_index} + {k}, &dirty{word}}}",
            self.emitter.types.name(&stream.element)
        );
        self.streams.extend((k == 0).then_some(stream));
        code
    }

    fn reference(&mut self, target: &Ty, start: &str, index: &str) -> String {
        let name = self.emitter.types.name(target);
        format!(
            "Ref<{name}>{{({name}*){start} + {}, &clean}}",
            if target.is_empty() { "0" } else { index }
        )
    }

    fn slice(&mut self, element: &Ty, start: usize, len: usize) -> String {
        let name = self.emitter.types.name(element);
        format!("Slice<{name}>{{({name}*)launch.w{start}, launch.w{len}, &clean}}")
    }

    /// A proxy or a struct of columns, whose type `form` gives, from the code for each leaf.
    fn leaves(
        &mut self,
        shape: &'static Shape,
        form: Form,
        make: &mut dyn FnMut(&mut Self, Leaf) -> String,
    ) -> String {
        self.leaves_at(shape, form, 0, &vec![true; shape.column_count()], make)
    }

    /// `used` has a flag for each column of `shape`.
    fn leaves_at(
        &mut self,
        shape: &'static Shape,
        form: Form,
        offset: usize,
        used: &[bool],
        make: &mut dyn FnMut(&mut Self, Leaf) -> String,
    ) -> String {
        let mut used = used.to_vec();
        let parts: Vec<_> = match shape.kind() {
            Kind::Leaf(_) => {
                return make(self, Leaf { ty: Ty::value(shape), offset, used: used[0] });
            }
            Kind::Array { element, len } => {
                (0..len).map(|i| (element, i * element.size())).collect()
            }
            Kind::Struct { fields, .. } => {
                let mut named = vec![false; used.len()];
                let own = self.emitter.used.iter().filter(|(of, _)| *of == Of(shape));
                own.flat_map(|(_, columns)| columns.clone()).for_each(|k| named[k] = used[k]);
                used = named;
                fields.iter().map(|field| (field.shape, field.offset)).collect()
            }
        };
        let mut rest = &used[..];
        let part = |(part, at): (&'static Shape, usize)| {
            let used = rest
                .split_off(..part.column_count())
                .expect("the parts have the columns of the whole");
            self.leaves_at(part, form, offset + at, used, make)
        };
        let parts: Vec<_> = parts.into_iter().map(part).collect();
        self.emitter.types.build(&form(shape), &parts)
    }
}

type Form = fn(&'static Shape) -> Ty;

struct Leaf {
    ty: Ty,
    /// Its offset in the struct.
    offset: usize,
    /// Whether the code may use it. It only decides what is packed: any leaf works either way.
    used: bool,
}
