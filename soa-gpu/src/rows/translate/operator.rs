//! The operator of a scan or a reduction, as device source.
//!
//! It is the function `row(record, position, first, second, result)`, which leaves the result alone if it
//! fails. With it come the type `Row`, the number of its `COLUMNS`, and the macro `SOA_COLUMNS(X)`, which
//! has `X(column, type, path of members)` for each column that has any bytes.

use std::fmt::Write;

use soa_core::shape::{Kind, LeafType, Shape};

use super::emitter::{Emitter, Flow, Value, refuse, returns};
use super::ty::Ty;
use super::types::member;
use super::{Plan, Translation, reason};
use crate::rows::tree::Function;

impl Translation {
    /// A marked function of two values of this shape.
    pub fn operator(
        shape: &'static Shape,
        id: &'static str,
        function: &Function,
    ) -> Result<Self, String> {
        Self::of_operator(shape, |emitter, values| {
            if let Some(result) = returns(emitter.inline(id, function, values))? {
                emitter.line(format!("*a2.p = {};", result.code));
            }
            emitter.check_size()
        })
    }

    /// The function of runtime.cuh with this name, on each number.
    pub fn fieldwise(shape: &'static Shape, name: &str) -> Result<Self, String> {
        Self::of_operator(shape, |emitter, values| emitter.on_each_number(name, &values[0].ty, ""))
    }

    fn of_operator(
        shape: &'static Shape,
        body: impl FnOnce(&mut Emitter, &[Value]) -> Flow<()>,
    ) -> Result<Self, String> {
        let (ty, mut emitter) = (Ty::value(shape), Emitter::default());
        let arguments = [
            Value::new("a0", ty.clone()),
            Value::new("a1", ty.clone()),
            Value::new("a2", Ty::Ref(ty.clone().into())),
        ];
        body(&mut emitter, &arguments[..2]).map_err(reason)?;
        let mut rest = format!(
            "using Row = {};\nconstexpr int COLUMNS = {};\n",
            emitter.types.name(&ty),
            shape.column_count()
        );
        let mut list = String::new();
        each_column(shape, "", &mut 0, &mut |k, ty, path| {
            _ = writeln!(rest, "using Leaf{k} = {};", emitter.types.name(ty));
            _ = write!(list, " X({k}, rust::Leaf{k}, {path})");
        });
        _ = writeln!(rest, "#define SOA_COLUMNS(X){list}");
        let text = emitter.assemble(&arguments, &rest);
        Ok(Self { text, plan: Plan::default(), sites: emitter.sites, reads_pushes: false })
    }
}

/// Visits the position, the type and the path of each column that has any bytes.
fn each_column(
    shape: &'static Shape,
    path: &str,
    next: &mut usize,
    visit: &mut impl FnMut(usize, &Ty, &str),
) {
    let ty = Ty::value(shape);
    let parts: Vec<_> = match shape.kind() {
        Kind::Leaf(_) => {
            if !ty.is_empty() {
                visit(*next, &ty, path);
            }
            return *next += 1;
        }
        Kind::Array { element, len } => vec![element; len],
        Kind::Struct { fields, .. } => fields.iter().map(|field| field.shape).collect(),
    };
    for (i, part) in parts.into_iter().enumerate() {
        each_column(part, &format!("{path}.{}", member(&ty, i)), next, visit);
    }
}

impl Emitter {
    fn on_each_number(&mut self, name: &str, ty: &Ty, path: &str) -> Flow<()> {
        match ty {
            _ if ty.is_empty() => {}
            Ty::Scalar(LeafType::Number(_)) => {
                self.line(format!("(*a2.p){path} = {name}(a0{path}, a1{path});"))
            }
            Ty::Scalar(_) => return refuse("`Sum`, `Min` and `Max` take only numbers"),
            Ty::Array(element, len) => {
                let k = self.name("k");
                let head = format!("for (u64 {k} = 0; {k} < {len}; ++{k})");
                self.braces(&head, |it| {
                    it.on_each_number(name, element, &format!("{path}.v[{k}]"))
                })?;
            }
            _ => {
                for (i, part) in ty.parts().iter().enumerate() {
                    self.on_each_number(name, part, &format!("{path}.{}", member(ty, i)))?;
                }
            }
        }
        Ok(())
    }
}
