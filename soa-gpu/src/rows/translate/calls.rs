//! Calls of marked functions and closures, which are inlined.

use soa_core::__private::kernel::Type;

use super::builtins::ATOMIC;
use super::control::IRREFUTABLE;
use super::emitter::{Emitter, Flow, Place, Value, refuse};
use super::places::Access;
use super::ty::Ty;
use crate::rows::tree::{Callee, Expr, FUNCTION, Function, Variable};

impl Emitter {
    pub fn call(&mut self, callee: &Callee, name: &str, arguments: &[Expr]) -> Flow<Value> {
        let arguments = self.values(arguments)?;
        let Some((id, describe)) = callee.marked else {
            let receiver = self.hold("", &arguments[0]);
            return self.builtin(name, receiver, &arguments[1..], Ty::new(callee.output));
        };
        self.inline(id, &describe(), &arguments)
    }

    pub fn method(
        &mut self,
        callee: &Callee,
        name: &str,
        receiver: &Expr,
        arguments: &[Expr],
    ) -> Flow<Value> {
        let Some((id, describe)) = callee.marked else {
            let access = match name {
                "swap" | "set_row" | "replace_row" | "as_row_mut" => Access::Write,
                "get" | "as_row" => Access::Borrow,
                _ if ATOMIC.contains(&name) => Access::Borrow,
                _ => Access::Read,
            };
            // The receiver is evaluated first, and an argument may change the variable that it came from.
            let place = Self::behind(self.place(receiver, access)?);
            let in_place = match place.ty {
                Ty::Scalar(_) => access != Access::Read,
                Ty::Struct(_) => access != Access::Read || name == "to_row",
                Ty::Array(..) => true,
                _ => false,
            };
            let receiver = if in_place { self.borrow(&place) } else { self.peek(&place) };
            let receiver = self.hold("", &receiver);
            let arguments = self.values(arguments)?;
            return self.builtin(name, receiver, &arguments, Ty::new(callee.output));
        };
        let function = describe();
        let wanted = Ty::new(function.types[0]);
        let access = match function.types[0] {
            Type::Reference { mutable, .. } => Access::borrow(*mutable),
            _ => Access::Read,
        };
        let mut place = self.place(receiver, access)?;
        let receiver = loop {
            match &wanted {
                _ if place.ty == wanted => break self.read(&place),
                Ty::Ref(target) if **target == place.ty => break self.borrow(&place),
                _ => place = Self::dereference(&place)?,
            }
        };
        let arguments = [vec![receiver], self.values(arguments)?].concat();
        self.inline(id, &function, &arguments)
    }

    /// `place += value`, in the order in which Rust evaluates it.
    pub fn update(
        &mut self,
        callee: &Callee,
        name: &str,
        place_first: bool,
        place: &Expr,
        value: &Expr,
    ) -> Flow<()> {
        let early = (!place_first).then(|| self.value(value)).transpose()?;
        let reference = self.place(place, Access::Write).map(|place| self.borrow(&place))?;
        let value = early.map_or_else(|| self.value(value), Ok)?;
        let place = Self::dereference(&Place::local(reference.code.clone(), reference.ty.clone()))?;
        let Some((id, describe)) = callee.marked else {
            let old = self.load_row(&place).map(|old| Place::local(old.code, old.ty))?;
            let result = self.builtin(name, old.clone(), &[value], old.ty)?;
            return self.store_row(&place, &Place::local(result.code, result.ty));
        };
        let function = describe();
        if reference.ty == Ty::new(function.types[0]) {
            return self.inline(id, &function, &[reference, value]).map(drop);
        }
        // A proxy lends its row to the operator of the struct.
        let row = self.load_row(&place).map(|row| self.hold("", &row))?;
        let reference = self.borrow(&row);
        self.inline(id, &function, &[reference, value])?;
        self.store_row(&place, &row)
    }

    pub fn call_closure(&mut self, closure: Variable, arguments: &[Expr]) -> Flow<Value> {
        let arguments = self.values(arguments)?;
        // It shares the frame, which is how it sees what it captured.
        self.run(&self.frame.closures[&closure.0].clone(), &arguments)
    }

    pub fn inline(
        &mut self,
        id: &'static str,
        function: &Function,
        arguments: &[Value],
    ) -> Flow<Value> {
        if self.callers.contains(&id) {
            let name = id
                .split("::twin_")
                .next()
                .and_then(|path| path.split("_in_an_impl").next())
                .unwrap_or(id);
            return refuse(format!(
                "`{name}` calls itself, and a kernel cannot recurse; use a loop"
            ));
        }
        self.callers.push(id);
        let outer = std::mem::take(&mut self.frame);
        let result = self.run(function, arguments);
        self.frame = outer;
        self.callers.pop();
        result
    }

    fn run(&mut self, function: &Function, arguments: &[Value]) -> Flow<Value> {
        for ((pattern, ty), argument) in
            function.patterns.iter().zip(&function.types).zip(arguments)
        {
            let place =
                self.coerce(argument, &Ty::new(ty)).map(|argument| self.hold("", &argument))?;
            self.bind(pattern, &place, false, IRREFUTABLE)?;
        }
        self.targeted(FUNCTION, Some(&Ty::new(function.output)), |it| it.value(&function.body))
    }
}
