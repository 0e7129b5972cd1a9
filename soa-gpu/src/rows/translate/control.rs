//! Blocks, branches, loops and patterns.

use super::emitter::{Emitter, Flow, Place, Stop, Value, returns};
use super::places::Access;
use super::ty::Ty;
use crate::rows::tree::{Branch, Callee, Expr, Limit, Pattern, Statement, Test};

/// A label for patterns that cannot fail. C++ never gets there, but the label must exist.
pub const IRREFUTABLE: &str = "irrefutable";

/// How a pattern uses the place that it matches.
fn access(pattern: &Pattern) -> Access {
    fn borrows(pattern: &Pattern) -> bool {
        match pattern {
            Pattern::Bind { borrows: own, inner, .. } => *own || borrows(inner),
            Pattern::Parts(parts) => parts.iter().any(borrows),
            Pattern::Fields(fields) => fields.iter().any(|(_, field)| borrows(field)),
            _ => false,
        }
    }
    if borrows(pattern) { Access::Write } else { Access::Read }
}

impl Emitter {
    pub fn block(&mut self, statements: &[Statement], last: &Expr) -> Flow<Value> {
        for statement in statements {
            match statement {
                Statement::Expr(expr) => {
                    self.value(expr)?;
                    if let Expr::Method(Callee { marked: None, .. }, "push", ..) = expr {
                        self.read_pushes -= 1;
                    }
                }
                Statement::Closure(id, function) => {
                    drop(self.frame.closures.insert(*id, function.clone()))
                }
                Statement::Declare(variable, ty) => {
                    let place = self.variable(variable.1, &Ty::new(ty));
                    self.frame.variables.insert(variable.0, place);
                }
                Statement::Let(pattern, declared, value, otherwise) => {
                    let mut place = self.place(value, access(pattern))?;
                    if let Some(ty) = declared.map(Ty::new).filter(|ty| *ty != place.ty) {
                        let value = self.peek(&place);
                        place = self.coerce(&value, &ty).map(|value| self.hold("", &value))?;
                    }
                    self.let_else(pattern, &place, otherwise.as_ref())?;
                }
            }
        }
        self.value(last)
    }

    fn let_else(&mut self, pattern: &Pattern, place: &Place, otherwise: Option<&Expr>) -> Flow<()> {
        let Some(otherwise) = otherwise else {
            return self.bind(pattern, place, false, IRREFUTABLE);
        };
        let (failed, matched) = (self.name("else"), self.name("matched"));
        self.bind(pattern, place, false, &failed)?;
        self.line(format!("goto {matched};"));
        self.braces(&format!("{failed}:"), |it| it.value(otherwise))?;
        self.line(format!("{matched}:;"));
        Ok(())
    }

    /// Runs a branch, or goes to `failed` at the first test that does not pass.
    fn branch(&mut self, Branch(tests, body): &Branch, failed: &str) -> Flow<Value> {
        for test in tests {
            match test {
                Test::True(test) => self
                    .value(test)
                    .map(|test| self.line(format!("if (!{}) goto {failed};", test.code)))?,
                Test::Let(pattern, value) => {
                    self.place(value, access(pattern))
                        .and_then(|place| self.bind(pattern, &place, false, failed))?;
                }
            }
        }
        self.value(body)
    }

    pub fn if_else(&mut self, branch: &Branch, otherwise: &Expr) -> Flow<Value> {
        let (mut join, failed) = (self.join(), self.name("else"));
        let then = self.branch(branch, &failed);
        self.arrive_with(&mut join, then)?;
        self.line(format!("{failed}:;"));
        let otherwise = self.value(otherwise);
        self.arrive_with(&mut join, otherwise)?;
        self.meet(join, None)
    }

    pub fn match_arms(&mut self, subject: &Expr, arms: &[(Pattern, Branch)]) -> Flow<Value> {
        let access =
            arms.iter().map(|(pattern, _)| access(pattern)).find(|&it| it == Access::Write);
        let (subject, mut join) =
            (self.place(subject, access.unwrap_or(Access::Read))?, self.join());
        for (pattern, branch) in arms {
            let next = self.name("arm");
            let result = self
                .bind(pattern, &subject, false, &next)
                .and_then(|()| self.branch(branch, &next));
            self.arrive_with(&mut join, result)?;
            self.line(format!("{next}:;"));
        }
        self.line(format!("goto {IRREFUTABLE};"));
        self.meet(join, None)
    }

    /// Runs `body` as the target `id` of jumps, whose values meet its own as `ty`.
    pub fn targeted(
        &mut self,
        id: usize,
        ty: Option<&Ty>,
        body: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let join = self.join();
        let outer = self.frame.targets.insert(id, join);
        let result = body(self);
        let mut join = self.frame.targets.remove(&id).expect("it was put there above");
        self.frame.targets.extend(outer.map(|outer| (id, outer)));
        self.arrive_with(&mut join, result)?;
        self.meet(join, ty)
    }

    pub fn repeat_while(&mut self, id: usize, branch: &Branch) -> Flow<Value> {
        self.targeted(id, None, |it| {
            let done = it.name("done");
            it.braces("for (;;)", |it| {
                it.line("keep_looping();");
                it.iteration(id, |it| it.branch(branch, &done))
            })?;
            it.line(format!("{done}:;"));
            if branch.0.is_empty() { Err(Stop::Diverged) } else { Ok(Value::unit()) }
        })
    }

    /// One pass through a loop's body, with the label that `continue` goes to.
    pub fn iteration(
        &mut self,
        id: usize,
        body: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<()> {
        returns(body(self))?;
        self.line(format!("next_{}:;", self.frame.targets[&id].label));
        Ok(())
    }

    pub fn go_on(&mut self, id: usize) -> Flow<Value> {
        self.line(format!("goto next_{};", self.frame.targets[&id].label));
        Err(Stop::Diverged)
    }

    pub fn break_out(&mut self, id: usize, value: &Expr) -> Flow<Value> {
        let value = self.value(value)?;
        let mut join = self.frame.targets.remove(&id).expect("the macro found the target");
        self.arrive(&mut join, value);
        self.frame.targets.insert(id, join);
        Err(Stop::Diverged)
    }

    /// Matches `place`, or goes to `failed`. Once a pattern has looked through a reference, the names
    /// in it bind `by_reference`.
    pub fn bind(
        &mut self,
        pattern: &Pattern,
        place: &Place,
        by_reference: bool,
        failed: &str,
    ) -> Flow<()> {
        let inside = Self::behind(place.clone());
        let is_reference = matches!(place.ty, Ty::Ref(_))
            || matches!(place.ty, Ty::Slice(_)) && !place.is_bare_slice;
        let require =
            |it: &mut Self, test: String| it.line(format!("if (!({test})) goto {failed};"));
        let compare = |it: &mut Self, symbol: &str, Limit(bits): Limit| {
            let limit = it.types.literal(&inside.ty, bits);
            require(it, format!("{} {symbol} {limit}", inside.code));
        };
        match pattern {
            Pattern::Any | Pattern::Rest => {}
            Pattern::Bind { variable, borrows, copies, inner } => {
                self.bind(inner, place, by_reference, failed)?;
                let value = if *borrows || by_reference && !copies {
                    self.borrow(place)
                } else {
                    self.peek(place)
                };
                let held = self.hold(variable.1, &value);
                self.frame.variables.insert(variable.0, held);
            }
            Pattern::Deref(inner) => self.bind(inner, &Self::dereference(place)?, false, failed)?,
            Pattern::None => require(self, format!("!{}.some", inside.code)),
            Pattern::Equal(limit) => compare(self, "==", *limit),
            Pattern::Range(start, end, inclusive) => {
                start.inspect(|&start| compare(self, ">=", start));
                end.inspect(|&end| compare(self, if *inclusive { "<=" } else { "<" }, end));
            }
            Pattern::Or(cases) => {
                let matched = self.name("matched");
                for case in cases {
                    let next = self.name("case");
                    self.bind(case, place, by_reference, &next)?;
                    self.line(format!("goto {matched}; {next}:;"));
                }
                self.line(format!("goto {failed}; {matched}:;"));
            }
            Pattern::Fields(fields) => {
                for (name, field) in fields {
                    let Some(i) = inside.ty.field(name) else {
                        return super::emitter::refuse("write `Some(x)`, not `Some { 0: x }`");
                    };
                    let part = self.part(&inside, i);
                    self.bind(field, &part, by_reference || is_reference, failed)?;
                }
            }
            Pattern::Parts(parts) => {
                let rest = parts.iter().position(|part| matches!(part, Pattern::Rest));
                let code = &inside.code;
                match (&inside.ty, rest) {
                    (Ty::Option(_), _) => require(self, format!("{code}.some")),
                    (Ty::Slice(_), None) => require(self, format!("{code}.len == {}", parts.len())),
                    (Ty::Slice(_), Some(_)) => {
                        require(self, format!("{code}.len >= {}", parts.len() - 1))
                    }
                    _ => {}
                }
                for (i, pattern) in parts.iter().enumerate().filter(|&(i, _)| Some(i) != rest) {
                    let from_end = rest.filter(|&rest| i > rest).map(|_| parts.len() - i);
                    let part = if let Ty::Slice(_) = inside.ty {
                        let position =
                            from_end.map_or(i.to_string(), |back| format!("{code}.len - {back}"));
                        self.element(&inside, &position, true, Access::Write)
                    } else {
                        self.part(
                            &inside,
                            from_end.map_or(i, |back| inside.ty.parts().len() - back),
                        )
                    };
                    self.bind(pattern, &part, by_reference || is_reference, failed)?;
                }
            }
        }
        Ok(())
    }
}
