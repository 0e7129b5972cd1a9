//! Places: fields, elements and parts of slices, with their checks.

use super::emitter::{Emitter, Flow, Place, Value, refuse};
use super::ty::Ty;
use crate::rows::Cause;
use crate::rows::tree::Expr;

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
                if let Ty::Struct(_) = base.ty {
                    return Ok(self.indexed_component(&base, &position, known, access));
                }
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

    pub fn check_range(&mut self, start: &str, end: &str, len: &str) {
        let backwards = Cause::RangeOrder { start: 0, end: 0 };
        self.fail_if(&format!("{start} > {end}"), backwards, [start, end]);
        self.fail_if(&format!("{end} > {len}"), Cause::RangeEnd { end: 0, len: 0 }, [end, len]);
    }

    /// A component of one of glam's vectors.
    fn indexed_component(
        &mut self,
        vector: &Place,
        at: &Value,
        known: bool,
        access: Access,
    ) -> Place {
        let (parts, code) = (vector.ty.parts(), &vector.code);
        let (ty, len) = (parts[0].clone(), parts.len());
        self.check_index(at, &format!("u64({len})"));
        let (name, at) = (self.types.name(&ty), &at.code);
        if access == Access::Read {
            let picked = format!("pick(from_bytes<Array<{name}, {len}>>({code}), {at})");
            return self.hold("", &Value::new(picked, ty));
        }
        self.indexes_rows |= !known && vector.dirty.is_some();
        Place {
            dirty: vector.dirty.clone(),
            ..Place::local(format!("(({name}*)&{code})[{at}]"), ty)
        }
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
        self.check_range(&start, &end, &len);
        let whole = self.as_slice(base)?;
        let (name, code) = (self.types.name(&whole.ty), &whole.code);
        let part = Value::new(
            format!("{name}{{{code}.p + {start}, {end} - {start}, {code}.dirty}}"),
            whole.ty.clone(),
        );
        Ok(Place { is_bare_slice: true, ..self.hold("", &part) })
    }

    /// A borrow of an array or slice, as a slice.
    fn as_slice(&mut self, sequence: &Place) -> Flow<Value> {
        let Ty::Array(element, _) = &sequence.ty else { return Ok(self.read(sequence)) };
        let array = self.borrow(sequence);
        self.coerce(&array, &Ty::Slice(element.clone()))
            .map(|Value { code, ty }| self.now(code, ty))
    }
}
