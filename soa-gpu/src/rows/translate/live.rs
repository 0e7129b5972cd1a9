//! The start of a kernel whose arguments have their lengths on the device. It reads and checks them,
//! and puts them where the rest of the kernel looks for lengths that the host knew.

use std::fmt::Write;

use soa_core::__private::kernel::Type;

/// An argument whose length is live.
struct Argument {
    position: usize,
    /// The words with its `Length` and its capacity. The word before them has the length of a slice or view.
    words: [usize; 2],
    /// The rows that each index owns, unless it is a slice or a view.
    per_index: Option<usize>,
}

#[derive(Default)]
pub struct LiveArguments {
    seen: usize,
    live: Vec<Argument>,
    /// The first row argument of a fixed length, and the rows that each index owns in it.
    fixed: Option<(usize, usize)>,
}

impl LiveArguments {
    pub fn add(&mut self, parameter: &Type, words: Option<[usize; 2]>) {
        let per_index = match *parameter {
            Type::Row { mutable: false, scalars: true, .. }
            | Type::Reference { target: Type::Atomic(_), .. } => None,
            Type::Row { .. } | Type::Reference { .. } => Some(1),
            Type::Array(Type::Row { .. }, per_index) => Some(per_index),
            _ => None,
        };
        match (words, per_index) {
            (Some(words), _) => self.live.push(Argument { position: self.seen, words, per_index }),
            (None, Some(per_index)) => _ = self.fixed.get_or_insert((self.seen, per_index)),
            (None, None) => {}
        }
        self.seen += 1;
    }

    /// `step` is that of the wide loop. The two words say where the count goes, and where a problem does.
    pub fn prologue(&self, step: usize, [count_to, record]: [usize; 2]) -> String {
        let mut text = format!("  lengths::Checks checks{{(u64*)launch.w{record}}};\n");
        for Argument { position, words: [length, capacity], per_index } in &self.live {
            let to = match per_index {
                Some(_) => format!("const u64 len{position}"),
                None => format!("launch.w{}", length - 1),
            };
            _ = writeln!(text, "  {to} = checks.read(launch.w{length}, launch.w{capacity});");
        }
        let rows = || self.live.iter().filter_map(|it| Some((it.position, it.per_index?)));
        if let Some((first, per_index)) = rows().next() {
            _ = writeln!(text, "  const u64 count = len{first} / {per_index};");
            for (k, each) in rows() {
                _ = writeln!(text, "  checks.equal({k}, len{k}, {first}, count * {each});");
            }
            if let Some((k, each)) = self.fixed {
                _ = writeln!(
                    text,
                    "  checks.enough({k}, launch.w1 * {each}, {first}, count * {each});"
                );
            }
            let step = step.max(1);
            _ = writeln!(
                text,
                "  launch.w1 = count;\n  launch.w2 = min(launch.w2, count / {step} * {step});"
            );
        }
        text + &format!(
            "  if (checks.failed) return;\n  \
             if (launch.w{count_to} != 0 && soa::thread_index() == 0) lengths::set(launch.w{count_to}, launch.w1);\n"
        )
    }
}
