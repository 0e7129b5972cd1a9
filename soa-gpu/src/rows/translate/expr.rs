//! Values and places.

use soa_core::__private::kernel::Type;

use super::emitter::{Emitter, Flow, Place, Stop, Value, refuse};
use super::ty::Ty;
use crate::rows::Cause;
use crate::rows::tree::{Expr, Target};

/// What becomes of a place.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// Its value is taken at once, so a copy can stand for it.
    Read,
    /// Its address may be kept. A constant can be shared.
    Borrow,
    Write,
}

impl Access {
    pub fn borrow(mutable: bool) -> Self {
        if mutable { Self::Write } else { Self::Borrow }
    }
}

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
                Ok(self.now(format!("{} {symbol} {}", left.code, right.code), Ty::BOOL))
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

    fn constant(&mut self, ty: &Type, mut bytes: &[u8]) -> Flow<Value> {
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

    pub fn place(&mut self, expr: &Expr, access: Access) -> Flow<Place> {
        match expr {
            Expr::Local(variable) => Ok(self.frame.variables[&variable.0].clone()),
            Expr::Deref(reference) => Self::dereference(&self.place(reference, Access::Read)?),
            Expr::Field(base, name) => {
                let base = Self::behind(self.place(base, access)?);
                match base.ty.field(name) {
                    Some(i) => Ok(self.part(&base, i)),
                    None => refuse(format!(
                        "it reaches `{name}` through an `impl Deref`, which a device cannot run"
                    )),
                }
            }
            Expr::Index(base, index) => {
                let (base, position) =
                    (Self::behind(self.place(base, access)?), self.value(index)?);
                let known = matches!(**index, Expr::Constant(..));
                self.check_index(&position, &Self::length(&base)?);
                let mut element = self.element(&base, &position.code, known, access);
                if let (Expr::Constant(_, bytes), Some(usage), Ty::Array(_, len)) =
                    (&**index, base.usage, &base.ty)
                {
                    let (columns, k) = (
                        &mut self.used[usage].1,
                        bytemuck::pod_read_unaligned::<usize>(bytes).min(*len),
                    );
                    let each = columns.len() / len.max(&1);
                    *columns =
                        columns.start + k * each..columns.end.min(columns.start + (k + 1) * each);
                    element.usage = base.usage;
                }
                Ok(element)
            }
            Expr::Part(base, start, end, inclusive) => {
                let base = Self::behind(self.place(base, access)?);
                let mut bound = |bound: &Option<Box<Expr>>| {
                    bound.as_ref().map(|it| self.value(it).map(|it| it.code)).transpose()
                };
                let (start, end) = (bound(start)?, bound(end)?);
                self.sub_slice(
                    &base,
                    start,
                    end.map(|end| {
                        if *inclusive { format!("saturating_add<u64>({end}, 1)") } else { end }
                    }),
                )
            }
            Expr::Constant(ty, bytes) if access != Access::Write => {
                let Value { code, ty } = self.constant(ty, bytes)?;
                let is_table = ty.size().is_some_and(|size| size > 16);
                Ok(if is_table {
                    Place::local(self.types.global(&ty, &code), ty)
                } else {
                    self.hold("", &Value { code, ty })
                })
            }
            other => self.value(other).map(|value| self.hold("", &value)),
        }
    }

    pub fn length(sequence: &Place) -> Flow<String> {
        match sequence.ty {
            Ty::Array(_, len) => Ok(format!("u64({len})")),
            Ty::Slice(_) => Ok(format!("{}.len", sequence.code)),
            Ty::View(_) => Ok(format!("{}._1", sequence.code)),
            _ => refuse("it reaches a slice through an `impl Deref`, which a device cannot run"),
        }
    }

    pub fn check_index(&mut self, index: &Value, len: &str) {
        self.fail_if(
            &format!("{} >= {len}", index.code),
            Cause::Index { index: 0, len: 0 },
            [&index.code, len],
        );
    }

    /// An element of an array or slice, at a position that is in bounds and may be `known` already.
    pub fn element(
        &mut self,
        sequence: &Place,
        position: &str,
        known: bool,
        access: Access,
    ) -> Place {
        let code = &sequence.code;
        match &sequence.ty {
            Ty::Slice(ty) => Place {
                dirty: Some(format!("{code}.dirty")),
                ..Place::local(format!("{code}.p[{position}]"), Ty::clone(ty))
            },
            Ty::Array(ty, _) => {
                let holds_borrows = ty.size().is_none();
                self.indexes_rows |= !known && (holds_borrows || sequence.dirty.is_some());
                if holds_borrows && !known && access == Access::Read && sequence.dirty.is_none() {
                    return self
                        .hold("", &Value::new(format!("pick({code}, {position})"), Ty::clone(ty)));
                }
                Place {
                    dirty: sequence.dirty.clone(),
                    ..Place::local(format!("{code}.v[{position}]"), Ty::clone(ty))
                }
            }
            _ => unreachable!("only a sequence has a length"),
        }
    }

    fn sub_slice(
        &mut self,
        base: &Place,
        start: Option<String>,
        end: Option<String>,
    ) -> Flow<Place> {
        let len = Self::length(base)?;
        let (start, end) = (start.unwrap_or("u64(0)".into()), end.unwrap_or(len.clone()));
        self.fail_if(
            &format!("{start} > {end}"),
            Cause::RangeOrder { start: 0, end: 0 },
            [&start, &end],
        );
        self.fail_if(&format!("{end} > {len}"), Cause::RangeEnd { end: 0, len: 0 }, [&end, &len]);
        let whole = self.as_slice(base)?;
        let (name, code) = (self.types.name(&whole.ty), &whole.code);
        let part = Value::new(
            format!("{name}{{{code}.p + {start}, {end} - {start}, {code}.dirty}}"),
            whole.ty.clone(),
        );
        Ok(Place { is_bare_slice: true, ..self.hold("", &part) })
    }

    /// A borrow of an array or slice, as a slice.
    pub fn as_slice(&mut self, sequence: &Place) -> Flow<Value> {
        let Ty::Array(element, _) = &sequence.ty else { return Ok(self.read(sequence)) };
        let array = self.borrow(sequence);
        self.coerce(&array, &Ty::Slice(element.clone()))
            .map(|Value { code, ty }| self.now(code, ty))
    }
}
