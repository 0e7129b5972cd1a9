//! The methods of associations and chains. `compose::views` has the CPU side of each.

use super::emitter::{Emitter, Flow, Place, Value};
use super::ty::Ty;
use super::types::member;

impl Emitter {
    /// A method of a tuple that starts with a slice: the offsets and the rows of an association, or
    /// the table of a chain.
    pub fn on_composed(
        &mut self,
        name: &str,
        receiver: &Place,
        index: Option<&Value>,
        output: Ty,
    ) -> Flow<Value> {
        let code = &receiver.code;
        let is_chain = receiver.ty.parts().len() == 1;
        let table = format!("soa::ChainTable{{{code}._0.p, {code}._0.len}}");
        let len = match is_chain {
            true => format!("{table}.size()"),
            false => format!("({code}._0.len - ({code}._0.len > 0))"),
        };
        let find = |it: &mut Self, index: &Value, ty: Ty| {
            let index = &index.code;
            if !is_chain {
                let [start, end] = ["", " + 1"].map(|next| format!("{code}._0.p[{index}{next}]"));
                return Ok(it.rows_between(receiver, start, end));
            }
            let pair = Ty::Tuple([Ty::USIZE, Ty::USIZE].into());
            let place = format!("from_bytes<{}>({table}.find({index}))", it.types.name(&pair));
            let place = it.now(place, pair);
            Ok(if name == "locate" { place } else { it.row_of_chain(&table, &place.code, ty) })
        };
        match (name, index) {
            ("len" | "key_count", _) => Ok(self.now(len, output)),
            ("is_empty", _) => Ok(self.now(format!("{len} == 0"), output)),
            ("offsets", _) => Ok(self.now(format!("{code}._0"), output)),
            ("content", _) => {
                let end = format!("{code}._0.len > 0 ? {code}._0.p[{len}] : 0");
                Ok(self.rows_between(receiver, "0".into(), end))
            }
            ("at", Some(index)) => {
                self.check_index(index, &len);
                find(self, index, output)
            }
            ("get" | "locate", Some(index)) => self
                .some_below(index, &len, &output, |it| find(it, index, output.parts().remove(0))),
            _ => unreachable!("`{name}` has a twin, and so must be known here"),
        }
    }

    /// The rows of an association between two offsets, which are checked.
    fn rows_between(&mut self, association: &Place, start: String, end: String) -> Value {
        fn advanced(it: &mut Emitter, columns: &str, ty: &Ty, start: &str, len: &str) -> String {
            if let Ty::Slice(element) = ty {
                let (name, start) =
                    (it.types.name(ty), if element.is_empty() { "0" } else { start });
                return format!("{name}{{{columns}.p + {start}, {len}, {columns}.dirty}}");
            }
            let part = |(i, part): (usize, &Ty)| {
                advanced(it, &format!("{columns}.{}", member(ty, i)), part, start, len)
            };
            let parts: Vec<_> = ty.parts().iter().enumerate().map(part).collect();
            it.types.build(ty, &parts)
        }
        let [start, end] = [start, end].map(|offset| self.now(offset, Ty::USIZE).code);
        let Place { code: rows, ty, .. } = self.part(association, 1);
        self.check_range(&start, &end, &format!("{rows}._1"));
        let len = format!("{end} - {start}");
        let columns = advanced(self, &format!("{rows}._0"), &ty.parts()[0], &start, &len);
        let view = self.types.build(&ty, &[columns, len]);
        self.now(view, ty)
    }

    /// The proxy, of type `ty`, of the row at a place: its view, and its index there.
    fn row_of_chain(&mut self, table: &str, place: &str, ty: Ty) -> Value {
        fn leaves(ty: &Ty) -> usize {
            if let Ty::Ref(_) = ty { 1 } else { ty.parts().iter().map(leaves).sum() }
        }
        fn row(
            it: &mut Emitter,
            ty: &Ty,
            (addresses, index): (&str, &str),
            first: usize,
        ) -> String {
            if let Ty::Ref(leaf) = ty {
                let (name, index) =
                    (it.types.name(leaf), if leaf.is_empty() { "0" } else { index });
                return format!("Ref<{name}>{{({name}*){addresses}[{first}] + {index}, &clean}}");
            }
            let mut next = first;
            let part = |part: &Ty| {
                let first = next;
                next += leaves(part);
                row(it, part, (addresses, index), first)
            };
            let parts: Vec<_> = ty.parts().iter().map(part).collect();
            it.types.build(ty, &parts)
        }
        let addresses = format!("{table}.addresses({place}._0, {})", leaves(&ty));
        let code = row(self, &ty, (&addresses, &format!("{place}._1")), 0);
        self.now(code, ty)
    }
}
