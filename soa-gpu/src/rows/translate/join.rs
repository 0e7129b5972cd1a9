//! The ends of branches, loops and calls, where paths meet with their values.

use super::emitter::{Emitter, Flow, Place, Stop, Value, returns};
use super::ty::Ty;

/// Where several paths meet. Their common type is known only after the last.
pub struct Join {
    pub label: String,
    /// The line that each path left open for its assignment, and its value.
    arrivals: Vec<(usize, Value)>,
}

impl Emitter {
    pub fn join(&mut self) -> Join {
        Join { label: self.name("end"), arrivals: Vec::new() }
    }

    pub fn arrive(&mut self, join: &mut Join, value: Value) {
        join.arrivals.push((self.lines.len(), value));
        self.line(format!("goto {};", join.label));
    }

    /// Arrives with the result of `body`, if that has one.
    pub fn arrive_with(&mut self, join: &mut Join, body: Flow<Value>) -> Flow<()> {
        returns(body.map(|value| self.arrive(join, value))).map(drop)
    }

    /// Places the label, and gives the value that arrived, as `ty` if that is known.
    pub fn meet(&mut self, Join { label, arrivals }: Join, ty: Option<&Ty>) -> Flow<Value> {
        let candidates: Vec<Ty> = ty.map_or_else(
            || arrivals.iter().map(|(_, it)| it.ty.clone()).collect(),
            |ty| vec![ty.clone()],
        );
        let mut values = Err(Stop::Diverged);
        for ty in candidates.iter().filter(|_| !arrivals.is_empty()) {
            values =
                arrivals.iter().map(|(_, value)| self.coerce(value, ty)).collect::<Flow<Vec<_>>>();
            if values.is_ok() {
                break;
            }
        }
        let values = values?;
        self.line(format!("{label}:;"));
        if values[0].ty == Ty::unit() {
            return Ok(Value::unit());
        }
        let Place { code, ty, .. } = self.variable("", &values[0].ty);
        for ((line, _), value) in arrivals.iter().zip(values) {
            self.lines[*line] =
                self.lines[*line].replacen("goto", &format!("{code} = {}; goto", value.code), 1);
        }
        Ok(Value { code, ty })
    }
}
