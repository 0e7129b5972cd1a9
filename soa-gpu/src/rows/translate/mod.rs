//! Turns the tree of a kernel into device source.

mod builtins;
mod calls;
mod control;
mod emitter;
mod expr;
mod iterate;
mod launcher;
pub(crate) mod ty;
mod types;

use emitter::{Emitter, Stop, Value, returns};
pub use launcher::{HEAD, Plan};
use ty::Ty;

use super::Cause;
use super::tree::Marked;
use crate::Source;

/// The name of the `__global__` function.
pub const ENTRY: &str = "rust::kernel";

pub struct Translation {
    pub text: String,
    pub plan: Plan,
    /// The cause that each site number in a failure record stands for.
    pub sites: Vec<Cause>,
}

impl Translation {
    /// `structs` has a bit for each parameter after the index whose rows lie in an array of structs.
    pub fn new((id, describe): Marked, structs: u128) -> Result<Self, String> {
        let (function, mut emitter) = (describe(), Emitter::default());
        let arguments: Vec<_> = function
            .types
            .iter()
            .enumerate()
            .map(|(i, ty)| Value::new(format!("a{i}"), Ty::new(ty)))
            .collect();
        let launcher = returns(emitter.inline(id, &function, &arguments))
            .and_then(|_| emitter.check_size())
            .and_then(|_| launcher::Launcher::write(&mut emitter, &function.types[1..], structs));
        let (launcher, plan) = launcher.map_err(|stop| match stop {
            Stop::Refused(reason) => reason,
            Stop::Diverged => unreachable!("`returns` has taken it"),
        })?;

        let parameters: String = arguments
            .iter()
            .map(|it| format!(", {} {}", emitter.types.name(&it.ty), it.code))
            .collect();
        let text = format!(
            "{}{}\nnamespace rust {{\n\n{}\nSOA_INLINE void row(u64* record, u64 offset{parameters}) {{\n  bool clean;\n{}\n\n{}\n\
             {}:;\n}}\n\n{launcher}\n}}  // namespace rust\n",
            if emitter.types.has_int128 { "#define SOA_INT128 __int128\n" } else { "" },
            include_str!("runtime.cuh"),
            emitter.types.definitions,
            emitter.declarations.join("\n"),
            emitter.lines.join("\n"),
            control::IRREFUTABLE,
        );
        Ok(Self { text, plan, sites: emitter.sites })
    }

    pub fn source(&self, name: &str) -> Source {
        Source::new(format!("{name}.cu"), &*self.text).range_checks(false)
    }
}
