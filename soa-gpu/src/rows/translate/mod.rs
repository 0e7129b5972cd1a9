//! Turns the tree of a kernel into device source.

mod builtins;
mod calls;
mod composed;
mod control;
mod emitter;
mod expr;
#[cfg(feature = "glam")]
mod glam;
mod iterate;
mod join;
mod launcher;
mod live;
mod operator;
mod parameters;
mod places;
pub(crate) mod ty;
mod types;

use emitter::{Emitter, Stop, Value, returns};
pub use launcher::Plan;
pub use parameters::HEAD;
use ty::Ty;

use super::Cause;
use super::tree::Function;
use crate::Source;
use crate::tiles::CopyPath;

/// The name of the `__global__` function.
pub const ENTRY: &str = "rust::kernel";

/// What a kernel's source depends on, besides its code. Each mask has a bit for each parameter after the index.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    /// Its rows lie in an array of structs.
    pub structs: u128,
    /// Its rows lie in tiles of structs, and a word gives the logarithm of their rows.
    pub tiled: u128,
    /// Its length lies on the device.
    pub live: u128,
    /// What moves the columns through shared memory, if they go that way.
    pub staging: Option<CopyPath>,
}

pub struct Translation {
    pub text: String,
    pub plan: Plan,
    /// The cause that each site number in a failure record stands for.
    pub sites: Vec<Cause>,
    /// Whether the code may look at what a `push` gives.
    pub reads_pushes: bool,
}

impl Translation {
    pub fn new(id: &'static str, function: &Function, variant: Variant) -> Result<Self, String> {
        let mut emitter = Emitter::default();
        let arguments: Vec<_> = function
            .types
            .iter()
            .enumerate()
            .map(|(i, ty)| Value::new(format!("a{i}"), Ty::new(ty)))
            .collect();
        let launcher = returns(emitter.inline(id, function, &arguments))
            .and_then(|_| emitter.check_size())
            .and_then(|_| launcher::write(&mut emitter, &function.types[1..], variant));
        let (launcher, plan) = launcher.map_err(reason)?;
        let text = emitter.assemble(&arguments, &launcher);
        Ok(Self { text, plan, sites: emitter.sites, reads_pushes: emitter.read_pushes > 0 })
    }

    pub fn source(&self, name: &str) -> Source {
        let source = Source::new(format!("{name}.cu"), &*self.text).range_checks(false);
        source.copy_path(self.plan.tiles.map(|(path, _)| path).unwrap_or_default())
    }
}

fn reason(stop: Stop) -> String {
    match stop {
        Stop::Refused(reason) => reason,
        Stop::Diverged => unreachable!("`returns` has taken it"),
    }
}

impl Emitter {
    /// The whole source: the code so far as the function `row` of these arguments, and then `rest`.
    fn assemble(&mut self, arguments: &[Value], rest: &str) -> String {
        let parameters: String = arguments
            .iter()
            .map(|it| format!(", {} {}", self.types.name(&it.ty), it.code))
            .collect();
        format!(
            "{}\n{}\n{}\nnamespace rust {{\n\n{}\nSOA_INLINE void row(u64* record, u64 offset{parameters}) {{\n  bool clean;\n{}\n\n{}\n\
             {}:;\n}}\n\n{rest}\n}}  // namespace rust\n",
            self.types.runtime(),
            crate::vec::LENGTHS,
            include_str!("atomics.cuh"),
            self.types.definitions,
            self.declarations.join("\n"),
            self.lines.join("\n"),
            control::IRREFUTABLE,
        )
    }
}
