//! Built-in operators and methods. `rows::native` has the CPU side of each.

use soa_core::shape::LeafType;

use super::emitter::{Emitter, Flow, Place, Value, refuse};
use super::places::Access;
use super::ty::Ty;
use super::types::member;
use crate::rows::Cause;

/// The methods of [`Atomic`](crate::Atomic).
pub const ATOMIC: [&str; 7] =
    ["load", "store", "fetch_add", "fetch_sub", "fetch_min", "fetch_max", "compare_exchange"];

/// The calls that only change the type of a number.
const CASTS: [&str; 8] =
    ["from", "into", "address", "cast_signed", "cast_unsigned", "from_f32", "to_f32", "to_f64"];

impl Emitter {
    pub fn builtin(
        &mut self,
        name: &str,
        receiver: Place,
        arguments: &[Value],
        output: Ty,
    ) -> Flow<Value> {
        let receiver = Self::behind(receiver);
        let (code, first) = (&receiver.code, arguments.first());
        let result = match (name, &receiver.ty, first) {
            ("to_row", ..) => return self.load_row(&receiver),
            ("as_row" | "as_row_mut", ..) => return self.borrow_row(&receiver, output),
            ("set_row" | "replace_row", _, Some(row)) => {
                let old = if name == "set_row" { Value::unit() } else { self.load_row(&receiver)? };
                let row = self.hold("", row);
                return self.store_row(&receiver, &row).map(|()| old);
            }
            #[cfg(feature = "glam")]
            (_, ty, _) if super::glam::takes(name, ty, &output) => {
                return self.on_glam(name, &receiver, arguments, output);
            }
            (_, Ty::Array(..) | Ty::Slice(_) | Ty::View(_), _) => {
                return self.on_sequence(name, &receiver, arguments, output);
            }
            (_, Ty::Tuple(parts), _) if matches!(parts[..], [Ty::Slice(_), ..]) => {
                return self.on_composed(name, &receiver, first, output);
            }
            ("is_some", Ty::Option(_), _) => format!("{code}.some"),
            ("is_none", Ty::Option(_), _) => format!("!{code}.some"),
            ("unwrap", Ty::Option(_), _) => {
                self.fail_if(&format!("!{code}.some"), Cause::UNWRAP, ["0"; 2]);
                format!("{code}.value")
            }
            ("unwrap_or", Ty::Option(_), Some(other)) => {
                format!("{code}.some ? {code}.value : {}", self.coerce(other, &output)?.code)
            }
            ("add", Ty::Scalar(LeafType::Pointer(target)), Some(count)) => {
                format!("{code} + {} * {}", count.code, target.size())
            }
            ("push", Ty::Tuple(_), Some(row)) => return self.push(&receiver, row, output),
            (_, ty, _) if ATOMIC.contains(&name) => {
                if !matches!(ty, Ty::Scalar(LeafType::Number(_))) {
                    return through_deref(name);
                }
                let rest: String = arguments.iter().map(|it| format!(", {}", it.code)).collect();
                format!("atomic_{name}(&{code}{rest})")
            }
            ("is_null", ..) => format!("{code} == 0"),
            ("from_bits", ..) if output.is_half() => {
                format!("{}::from_bits({code})", self.types.name(&output))
            }
            (_, Ty::Scalar(_), _) if CASTS.contains(&name) => {
                format!("{}({code})", self.types.name(&output))
            }
            (_, Ty::Scalar(_), _) => self.on_number(name, &receiver, arguments),
            _ => return through_deref(name),
        };
        Ok(self.now(result, output))
    }

    fn push(&mut self, appender: &Place, row: &Value, output: Ty) -> Flow<Value> {
        let (code, room, row) = (&appender.code, self.part(appender, 0), self.hold("", row));
        let claim = format!("claim({code}._1, {}, (u64*){code}._2)", Self::length(&room)?);
        let index = self.now(claim, output);
        self.read_pushes += 1;
        self.braces(&format!("if ({}.some)", index.code), |it| {
            let slot = it.row_of_view(&room, &format!("{}.value", index.code))?;
            it.store_row(&Place::local(slot.code, slot.ty), &row)
        })?;
        Ok(index)
    }

    /// A call into runtime.cuh, after the checks that its arguments need.
    fn on_number(&mut self, name: &str, receiver: &Place, arguments: &[Value]) -> String {
        let function = match name.strip_prefix("wrapping_").unwrap_or(name) {
            "BitAnd" => "bit_and".into(),
            "BitOr" => "bit_or".into(),
            "BitXor" => "bit_xor".into(),
            "Not" => "bit_not".into(),
            other => other.to_lowercase(),
        };
        let mut all = vec![receiver.code.clone()];
        all.extend(arguments.iter().map(|argument| Self::plain(argument.clone()).code));
        let is_integer = !receiver.ty.is_float();
        let check = match &*function {
            "div" | "rem" | "div_euclid" | "rem_euclid" | "div_ceil" | "next_multiple_of"
                if is_integer =>
            {
                Some((format!("{} == 0", all[1]), Cause::DivisionByZero))
            }
            "clamp" => Some((format!("!({} <= {})", all[1], all[2]), Cause::CLAMP)),
            "ilog2" | "ilog10" => Some((format!("!is_positive({})", all[0]), Cause::LOGARITHM)),
            "isqrt" => Some((format!("is_negative({})", all[0]), Cause::ROOT)),
            _ => None,
        };
        if let Some((condition, cause)) = check {
            self.fail_if(&condition, cause, ["0"; 2]);
        }
        format!("{function}({})", all.join(", "))
    }

    fn on_sequence(
        &mut self,
        name: &str,
        sequence: &Place,
        arguments: &[Value],
        output: Ty,
    ) -> Flow<Value> {
        let len = Self::length(sequence)?;
        match (name, arguments) {
            ("len", _) => Ok(self.now(len, output)),
            ("is_empty", _) => Ok(self.now(format!("{len} == 0"), output)),
            ("columns", _) => Ok(self.now(format!("{}._0", sequence.code), output)),
            ("at", [index]) => {
                self.check_index(index, &len);
                self.row_of_view(sequence, &index.code)
            }
            ("get", [index]) => self.some_below(index, &len, &output, |it| {
                if let Ty::View(_) = sequence.ty {
                    return it.row_of_view(sequence, &index.code);
                }
                let element = it.element(sequence, &index.code, false, Access::Write);
                Ok(it.borrow(&element))
            }),
            ("swap", [a, b]) => {
                [a, b].into_iter().for_each(|index| self.check_index(index, &len));
                let [a, b] =
                    [a, b].map(|index| self.element(sequence, &index.code, false, Access::Write));
                let (old_a, old_b) = (self.read(&a), self.read(&b));
                self.store(&a, &old_b).and_then(|()| self.store(&b, &old_a)).map(|()| Value::unit())
            }
            _ => unreachable!("`{name}` has a twin, and so must be known here"),
        }
    }

    /// An `Option` of type `ty`, which holds `item` if `index` is below `len`.
    pub fn some_below(
        &mut self,
        index: &Value,
        len: &str,
        ty: &Ty,
        item: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let none = Value::new(format!("{}{{}}", self.types.name(ty)), ty.clone());
        let result = self.hold("", &none);
        self.braces(&format!("if ({} < {len})", index.code), |it| {
            let item = item(it)?;
            it.build(ty.clone(), &[item]).and_then(|some| it.store(&result, &some))
        })?;
        Ok(Value::new(result.code, ty.clone()))
    }

    /// Row `index` of a view, which is in bounds.
    pub fn row_of_view(&mut self, view: &Place, index: &str) -> Flow<Value> {
        fn row(emitter: &mut Emitter, columns: &str, from: &Ty, to: &Ty, index: &str) -> String {
            if let Ty::Slice(_) = from {
                return format!(
                    "{}{{{columns}.p + {index}, {columns}.dirty}}",
                    emitter.types.name(to)
                );
            }
            let parts = from.parts().into_iter().zip(to.parts()).enumerate();
            let parts: Vec<_> = parts
                .map(|(i, (a, b))| {
                    row(emitter, &format!("{columns}.{}", member(from, i)), &a, &b, index)
                })
                .collect();
            emitter.types.build(to, &parts)
        }
        let Ty::View(of) = view.ty else { unreachable!("only a view has rows") };
        let ty = Ty::row(of.0);
        let code = row(self, &format!("{}._0", view.code), &Ty::columns(of.0), &ty, index);
        Ok(self.now(code, ty))
    }

    /// The whole value of a proxy, or of a row that is one already.
    pub fn load_row(&mut self, row: &Place) -> Flow<Value> {
        fn owned(ty: &Ty) -> Ty {
            match ty {
                Ty::Row(of) => Ty::Struct(*of),
                Ty::Array(element, len) => Ty::Array(owned(element).into(), *len),
                Ty::Ref(target) => Ty::clone(target),
                other => other.clone(),
            }
        }
        let row = Self::behind(row.clone());
        if row.ty.size().is_some() {
            return Ok(self.read(&row));
        }
        let parts = self.each_part(&row, |it, _, part| it.load_row(part))?;
        self.build(owned(&row.ty), &parts)
    }

    pub fn store_row(&mut self, row: &Place, value: &Place) -> Flow<()> {
        let row = Self::behind(row.clone());
        if row.ty.size().is_some() {
            let value = self.peek(value);
            return self.store(&row, &value);
        }
        let store = |it: &mut Self, i, part: &Place| {
            let value = it.part(value, i);
            it.store_row(part, &value)
        };
        self.each_part(&row, store).map(drop)
    }

    /// A struct or a proxy, as a proxy of type `ty`.
    fn borrow_row(&mut self, row: &Place, ty: Ty) -> Flow<Value> {
        match ty {
            _ if row.ty == ty => Ok(self.read(row)),
            Ty::Ref(_) => Ok(self.borrow(row)),
            _ => {
                let types = ty.parts();
                self.each_part(row, |it, i, part| it.borrow_row(part, types[i].clone()))
                    .and_then(|parts| self.build(ty, &parts))
            }
        }
    }

    fn each_part<T>(
        &mut self,
        whole: &Place,
        mut visit: impl FnMut(&mut Self, usize, &Place) -> Flow<T>,
    ) -> Flow<Vec<T>> {
        let one = |i| {
            let part = self.part(whole, i);
            visit(self, i, &part)
        };
        (0..whole.ty.parts().len()).map(one).collect()
    }
}

fn through_deref(name: &str) -> Flow<Value> {
    refuse(format!("it reaches `{name}` through an `impl Deref`, which a device cannot run"))
}
