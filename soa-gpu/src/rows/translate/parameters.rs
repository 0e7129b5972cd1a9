//! The parameter of the `__global__` function, and the code that makes a row's arguments from it.
//!
//! The parameter is a list of 64-bit words. [`HEAD`] come first, and then each argument's, in the
//! order in which `feed` writes them.

use soa_core::__private::kernel::Type;
use soa_core::shape::{Kind, Shape};

use super::Variant;
use super::emitter::{Emitter, Flow, refuse};
use super::live::LiveArguments;
use super::ty::{Of, Ty};

/// The first index, the number of indices, how many go in wide steps, and where failures are recorded.
pub const HEAD: usize = 4;

/// A column that the code uses at its own rows, and so can move in packs.
pub struct Stream {
    pub word: usize,
    pub element: Ty,
    /// The rows that each index owns.
    pub per_index: usize,
    pub mutable: bool,
}

impl Stream {
    pub fn bytes(&self) -> usize {
        self.element.size().unwrap_or(0) * self.per_index
    }
}

/// How the rows of an argument lie in memory.
#[derive(Clone, Copy, PartialEq)]
enum Stored {
    Columns,
    Structs,
    Tiles,
}

pub struct Parameters<'a> {
    emitter: &'a mut Emitter,
    /// The C++ type of each word.
    pub words: Vec<&'static str>,
    pub streams: Vec<Stream>,
    /// Whether the arguments are for the wide loop, whose row is `j` in its packs.
    wide: bool,
    pub live: LiveArguments,
}

impl<'a> Parameters<'a> {
    pub fn new(emitter: &'a mut Emitter, wide: bool) -> Self {
        let words = Vec::from(["u64", "u64", "u64", "void*"] as [_; HEAD]);
        Self { emitter, words, streams: Vec::new(), wide, live: LiveArguments::default() }
    }

    /// The code of each argument, with a comma in front.
    pub fn arguments(&mut self, parameters: &[&'static Type], variant: Variant) -> Flow<String> {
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

    pub fn word(&mut self, ty: &'static str) -> usize {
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
