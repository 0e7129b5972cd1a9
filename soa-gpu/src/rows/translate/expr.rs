//! Values.

use soa_core::__private::kernel::Type;

use super::emitter::{Emitter, Flow, Place, Stop, Value, refuse};
use super::places::Access;
use super::ty::Ty;
use super::types::member;
use crate::rows::Cause;
use crate::rows::tree::{Expr, Target};

impl Emitter {
    pub fn value(&mut self, expr: &Expr) -> Flow<Value> {
        self.check_size()?;
        match expr {
            Expr::Constant(ty, bytes) => self.constant(ty, bytes),
            Expr::Local(_)
            | Expr::Field(..)
            | Expr::Index(..)
            | Expr::Part(..)
            | Expr::Deref(_) => self.place(expr, Access::Read).map(|place| self.read(&place)),
            Expr::Tuple(parts) if parts.is_empty() => Ok(Value::unit()),
            Expr::Tuple(parts) => {
                let parts = self.values(parts)?;
                self.build(Ty::Tuple(parts.iter().map(|part| part.ty.clone()).collect()), &parts)
            }
            Expr::Build(ty, parts) => {
                self.values(parts).and_then(|parts| self.build(Ty::new(ty), &parts))
            }
            Expr::Repeat(ty, element) => self.repeat(Ty::new(ty), element),
            Expr::Struct(ty, fields, rest) => self.structure(Ty::new(ty), fields, rest.as_deref()),
            Expr::Cast(operand, ty) => {
                self.value(operand).and_then(|operand| self.cast(&operand, Ty::new(ty)))
            }
            Expr::Borrow(place, mutable) => {
                self.place(place, Access::borrow(*mutable)).map(|place| self.borrow(&place))
            }
            Expr::Assign(target, value) => {
                let value = self.value(value)?;
                self.assign(target, &value).map(|()| Value::unit())
            }
            Expr::Compare(symbol, left, right) => {
                let [left, right] = [self.value(left)?, self.value(right)?].map(Self::plain);
                Ok(self.now(comparison(symbol, &left.ty, &left.code, &right.code), Ty::BOOL))
            }
            Expr::ShortCircuit(stops_at, left, right) => {
                let result = self.value(left).map(|left| self.hold("", &left))?;
                let head = format!("if ({}{})", if *stops_at { "!" } else { "" }, result.code);
                self.braces(&head, |it| {
                    it.value(right).and_then(|right| it.store(&result, &right))
                })?;
                Ok(Value::new(result.code, Ty::BOOL))
            }
            Expr::Update(callee, name, place_first, place, value) => {
                self.update(callee, name, *place_first, place, value).map(|()| Value::unit())
            }
            Expr::Call(callee, name, arguments) => self.call(callee, name, arguments),
            Expr::Method(callee, name, receiver, arguments) => {
                self.method(callee, name, receiver, arguments)
            }
            Expr::CallClosure(closure, arguments) => self.call_closure(*closure, arguments),
            Expr::Block(statements, last) => self.block(statements, last),
            Expr::Labelled(id, body) => self.targeted(*id, None, |it| it.value(body)),
            Expr::If(branch, otherwise) => self.if_else(branch, otherwise),
            Expr::Match(subject, arms) => self.match_arms(subject, arms),
            Expr::While(id, branch) => self.repeat_while(*id, branch),
            Expr::For(id, pattern, items, body) => self.for_loop(*id, pattern, items, body),
            Expr::Break(id, value) => self.break_out(*id, value),
            Expr::Continue(id) => self.go_on(*id),
            Expr::Fail(message) => {
                self.fail_if("true", Cause::Panic(message), ["0"; 2]);
                Err(Stop::Diverged)
            }
            Expr::Refused(reason) => refuse(reason),
        }
    }

    pub fn values(&mut self, list: &[Expr]) -> Flow<Vec<Value>> {
        list.iter().map(|expr| self.value(expr)).collect()
    }

    /// The number behind any references.
    pub fn plain(value: Value) -> Value {
        let Place { code, ty, .. } = Self::behind(Place::local(value.code, value.ty));
        Value { code, ty }
    }

    pub fn constant(&mut self, ty: &Type, mut bytes: &[u8]) -> Flow<Value> {
        let ty = Ty::new(ty);
        match self.types.constant(&ty, &mut bytes) {
            Some(code) => Ok(Value { code, ty }),
            None => refuse("a constant holds a proxy or a view; pass it as an argument"),
        }
    }

    pub fn build(&mut self, ty: Ty, parts: &[Value]) -> Flow<Value> {
        let parts =
            parts.iter().zip(ty.parts()).map(|(part, ty)| self.coerce(part, &ty).map(|it| it.code));
        let parts = parts.collect::<Flow<Vec<_>>>()?;
        let code = self.types.build(&ty, &parts);
        Ok(self.now(code, ty))
    }

    fn repeat(&mut self, ty: Ty, element: &Expr) -> Flow<Value> {
        let Ty::Array(element_ty, len) = &ty else { unreachable!("a repeat is an array") };
        let element = self.value(element).and_then(|element| self.coerce(&element, element_ty))?;
        let array = self.variable("", &ty).code;
        self.line(format!("for (u64 k = 0; k < {len}; ++k) {array}.v[k] = {};", element.code));
        Ok(Value::new(array, ty))
    }

    fn structure(&mut self, ty: Ty, fields: &[(&str, Expr)], rest: Option<&Expr>) -> Flow<Value> {
        let mut parts = vec![None; ty.parts().len()];
        for (name, expr) in fields {
            parts[ty.field(name).expect("rustc knows the field")] = Some(self.value(expr)?);
        }
        let rest = rest.map(|rest| self.place(rest, Access::Read)).transpose()?;
        let mut from_rest = |i| {
            let part = self.part(rest.as_ref().expect("rustc found every field"), i);
            self.peek(&part)
        };
        let parts: Vec<_> = parts
            .into_iter()
            .enumerate()
            .map(|(i, part)| part.unwrap_or_else(|| from_rest(i)))
            .collect();
        self.build(ty, &parts)
    }

    pub fn cast(&mut self, operand: &Value, to: Ty) -> Flow<Value> {
        if to.number().is_none() {
            return self.coerce(operand, &to);
        }
        let (name, code) = (self.types.name(&to), &operand.code);
        let saturates = operand.ty.is_float() && !to.is_float();
        Ok(self.now(
            if saturates {
                format!("saturating_cast<{name}>({code})")
            } else {
                format!("{name}({code})")
            },
            to,
        ))
    }

    fn assign(&mut self, target: &Target, value: &Value) -> Flow<()> {
        match target {
            Target::Nothing => Ok(()),
            Target::Place(place) => {
                self.place(place, Access::Write).and_then(|place| self.store(&place, value))
            }
            Target::Parts(targets) => {
                let whole = Self::behind(self.hold("", value));
                targets.iter().enumerate().try_for_each(|(i, target)| {
                    let part = self.part(&whole, i);
                    let part = self.peek(&part);
                    self.assign(target, &part)
                })
            }
        }
    }
}

/// Only `==` and `!=` apply to a struct, which is one of glam's. They go part by part.
fn comparison(symbol: &str, ty: &Ty, left: &str, right: &str) -> String {
    let Ty::Struct(_) = ty else { return format!("{left} {symbol} {right}") };
    let part = |(i, part): (usize, &Ty)| {
        let [left, right] = [left, right].map(|whole| format!("{whole}.{}", member(ty, i)));
        comparison(symbol, part, &left, &right)
    };
    let parts: Vec<_> = ty.parts().iter().enumerate().map(part).collect();
    parts.join(if symbol == "==" { " && " } else { " || " })
}
