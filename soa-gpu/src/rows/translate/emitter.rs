//! The state of a translation, and its smallest steps.
//!
//! Every call is inlined and every variable is declared at the top of the one C++ function. So a
//! `goto` can go anywhere, and no reference can dangle, even to a value that Rust promotes to a static.
//! Each step is a statement of its own, which fixes Rust's order of evaluation.

use std::collections::HashMap;
use std::ops::Range;

use soa_core::shape::Field;

use super::join::Join;
use super::ty::{Of, Ty};
use super::types::{Types, hint, member};
use crate::rows::Cause;
use crate::rows::tree::Function;

/// More than this would take a GPU compiler many minutes.
const MOST_LINES: usize = 200_000;
/// Half the local memory that CUDA allows a thread, and well within any CPU thread's stack.
const MOST_LOCAL_BYTES: usize = 256 << 10;
/// Values this small mostly live in registers.
const SMALL_BYTES: usize = 64;

/// C++ with no effects, whose value later steps do not change.
#[derive(Clone)]
pub struct Value {
    pub code: String,
    pub ty: Ty,
}

/// A C++ lvalue.
#[derive(Clone)]
pub struct Place {
    pub code: String,
    pub ty: Ty,
    /// The flag of the reference that it was reached through.
    pub dirty: Option<String>,
    /// Whether it stands for `[T]`, though its type and its code are those of `&[T]`.
    pub is_bare_slice: bool,
    /// For a member of a proxy, its entry in [`Emitter::used`], which a known index narrows.
    pub usage: Option<usize>,
}

impl Place {
    pub fn local(code: String, ty: Ty) -> Self {
        Self { code, ty, dirty: None, is_bare_slice: false, usage: None }
    }
}

impl Value {
    pub fn new(code: impl Into<String>, ty: Ty) -> Self {
        Self { code: code.into(), ty }
    }

    pub fn unit() -> Self {
        Self::new("Unit{}", Ty::unit())
    }
}

pub enum Stop {
    /// Control never gets past this point, so the rest of the expression is not written.
    Diverged,
    Refused(String),
}

pub type Flow<T> = Result<T, Stop>;

pub fn refuse<T>(reason: impl Into<String>) -> Flow<T> {
    Err(Stop::Refused(reason.into()))
}

/// `None` if control does not come back.
pub fn returns<T>(flow: Flow<T>) -> Flow<Option<T>> {
    match flow {
        Err(Stop::Diverged) => Ok(None),
        other => other.map(Some),
    }
}

/// What belongs to one inlined function.
#[derive(Default)]
pub struct Frame {
    pub variables: HashMap<usize, Place>,
    pub closures: HashMap<usize, Function>,
    pub targets: HashMap<usize, Join>,
}

#[derive(Default)]
pub struct Emitter {
    pub types: Types,
    pub declarations: Vec<String>,
    pub lines: Vec<String>,
    depth: usize,
    names: usize,
    local_bytes: usize,
    pub frame: Frame,
    /// The functions that are being inlined, outermost first.
    pub callers: Vec<&'static str>,
    /// The cause of each place that can fail.
    pub sites: Vec<Cause>,
    /// The columns of each struct that the code reaches through a proxy.
    pub used: Vec<(Of, Range<usize>)>,
    /// Whether it indexes at run time into something that would otherwise stay in registers.
    pub indexes_rows: bool,
    /// How many calls of `push` are not statements of their own.
    pub read_pushes: usize,
}

impl Emitter {
    pub fn line(&mut self, code: impl AsRef<str>) {
        self.lines.push(format!("{:1$}{2}", "", 2 * (self.depth + 1), code.as_ref()));
    }

    pub fn check_size(&self) -> Flow<()> {
        if self.local_bytes > MOST_LOCAL_BYTES {
            return refuse(
                "its arrays and their copies take more than 256 KiB for each row; pass a table as a slice, and borrow where you can",
            );
        }
        if self.lines.len() > MOST_LINES {
            return refuse(format!(
                "with its calls inlined, it has more than {MOST_LINES} steps; call large helpers from a loop"
            ));
        }
        Ok(())
    }

    /// `head { .. }`, and what `body` gave if control reaches its end.
    pub fn braces<T>(
        &mut self,
        head: &str,
        body: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<Option<T>> {
        self.line(format!("{head} {{"));
        self.depth += 1;
        let result = returns(body(self));
        self.depth -= 1;
        self.line("}");
        result
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn variable(&mut self, name: &str, ty: &Ty) -> Place {
        let (code, type_name) = (self.name("v") + &hint(name), self.types.name(ty));
        let bytes = Some(ty.footprint()).filter(|&bytes| bytes > SMALL_BYTES);
        self.local_bytes = self.local_bytes.saturating_add(bytes.unwrap_or(0));
        self.declarations.push(format!("  {type_name} {code};"));
        Place::local(code, ty.clone())
    }

    /// A new variable that holds `value`.
    pub fn hold(&mut self, name: &str, value: &Value) -> Place {
        let place = self.variable(name, &value.ty);
        self.line(format!("{} = {};", place.code, value.code));
        place
    }

    /// Evaluates `code` now.
    pub fn now(&mut self, code: impl Into<String>, ty: Ty) -> Value {
        let Place { code, ty, .. } = self.hold("", &Value::new(code, ty));
        Value { code, ty }
    }

    /// The value in a place, for use before anything else runs.
    pub fn peek(&mut self, place: &Place) -> Value {
        let code = if place.ty.is_empty() {
            format!("{}{{}}", self.types.name(&place.ty))
        } else {
            place.code.clone()
        };
        Value::new(code, place.ty.clone())
    }

    pub fn read(&mut self, place: &Place) -> Value {
        let Value { code, ty } = self.peek(place);
        self.now(code, ty)
    }

    pub fn store(&mut self, place: &Place, value: &Value) -> Flow<()> {
        let value = self.coerce(value, &place.ty)?;
        if !place.ty.is_empty() {
            let mark = place.dirty.as_ref().map(|flag| format!(" *{flag} = true;"));
            self.line(format!("{} = {};{}", place.code, value.code, mark.unwrap_or_default()));
        }
        Ok(())
    }

    pub fn borrow(&mut self, place: &Place) -> Value {
        if place.is_bare_slice {
            return self.read(place);
        }
        let (name, flag) = (self.types.name(&place.ty), place.dirty.as_deref().unwrap_or("&clean"));
        self.now(
            format!("Ref<{name}>{{({name}*)&{}, {flag}}}", place.code),
            Ty::Ref(place.ty.clone().into()),
        )
    }

    pub fn dereference(place: &Place) -> Flow<Place> {
        let code = &place.code;
        match &place.ty {
            Ty::Ref(target) => Ok(Place {
                dirty: Some(format!("{code}.dirty")),
                ..Place::local(format!("(*{code}.p)"), Ty::clone(target))
            }),
            Ty::Slice(_) if !place.is_bare_slice => {
                Ok(Place { is_bare_slice: true, ..place.clone() })
            }
            _ => refuse(
                "it relies on an `impl Deref`, which a device cannot run; name the field or call the method directly",
            ),
        }
    }

    /// The place behind any number of references to sized values.
    pub fn behind(mut place: Place) -> Place {
        while let (Ty::Ref(_), Ok(target)) = (&place.ty, Self::dereference(&place)) {
            place = target;
        }
        place
    }

    /// Field or element `i` of a place.
    pub fn part(&mut self, place: &Place, i: usize) -> Place {
        let ty = match &place.ty {
            Ty::Array(element, _) => Ty::clone(element),
            other => other.parts().swap_remove(i),
        };
        if ty.is_empty() {
            return self.variable("", &ty);
        }
        let mut usage = None;
        if let Ty::Row(of) = place.ty {
            let columns = |fields: &[Field]| {
                fields.iter().map(|field| field.shape.column_count()).sum::<usize>()
            };
            usage = Some(self.used.len());
            self.used.push((of, columns(&of.0.fields()[..i])..columns(&of.0.fields()[..=i])));
        }
        let code = format!("{}.{}", place.code, member(&place.ty, i));
        Place { dirty: place.dirty.clone(), usage, ..Place::local(code, ty) }
    }

    /// What Rust does by itself: it takes an array for a slice, and sees through a reference to one.
    pub fn coerce(&mut self, value: &Value, to: &Ty) -> Flow<Value> {
        let code = &value.code;
        match (&value.ty, to) {
            (from, _) if from == to => Ok(value.clone()),
            (Ty::Ref(target), Ty::Slice(element))
                if let Ty::Array(own, len) = &**target
                    && own == element =>
            {
                self.indexes_rows = true;
                Ok(Value::new(
                    format!("{}{{{code}.p->v, {len}, {code}.dirty}}", self.types.name(to)),
                    to.clone(),
                ))
            }
            (Ty::Ref(target), Ty::Ref(_) | Ty::Slice(_))
                if matches!(**target, Ty::Ref(_) | Ty::Slice(_)) =>
            {
                self.coerce(&Value::new(format!("(*{code}.p)"), Ty::clone(target)), to)
            }
            (Ty::Tuple(from), Ty::Tuple(parts)) if from.len() == parts.len() => {
                let part = |i: usize| {
                    self.coerce(&Value::new(format!("{code}._{i}"), from[i].clone()), &parts[i])
                        .map(|it| it.code)
                };
                let parts = (0..from.len()).map(part).collect::<Flow<Vec<_>>>()?;
                Ok(Value::new(self.types.build(to, &parts), to.clone()))
            }
            _ => refuse(
                "it relies on an `impl Deref` to convert a reference, which a device cannot run; name the field directly",
            ),
        }
    }

    /// Ends the row if `condition` holds, and reports `cause` with two numbers.
    pub fn fail_if(&mut self, condition: &str, cause: Cause, [a, b]: [&str; 2]) {
        let site = self.sites.iter().position(|known| *known == cause).unwrap_or_else(|| {
            self.sites.push(cause);
            self.sites.len() - 1
        });
        self.line(format!("if ({condition}) return fail(record, offset, {site}, {a}, {b});"));
    }
}
