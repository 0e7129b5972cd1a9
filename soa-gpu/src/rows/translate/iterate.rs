//! `for` loops. Every iterator is a count, and a way to make item `k`.

use super::control::IRREFUTABLE;
use super::emitter::{Emitter, Flow, Place, Value};
use super::places::Access;
use super::ty::Ty;
use crate::rows::Cause;
use crate::rows::tree::{Expr, Items, Pattern};

type Item = Box<dyn FnOnce(&mut Emitter, String) -> Flow<Value>>;

struct Steps {
    is_empty: String,
    /// The position of the last item. A count would overflow for `0..=u64::MAX`.
    last: String,
    /// The size of the unsigned type that counts. A narrow one is faster on a GPU.
    bytes: usize,
    item: Item,
}

impl Emitter {
    pub fn for_loop(
        &mut self,
        id: usize,
        pattern: &Pattern,
        items: &Items,
        body: &Expr,
    ) -> Flow<Value> {
        let Steps { is_empty, last, bytes, item } = self.steps(items)?;
        let counter = Ty::unsigned(bytes);
        let (last, k) = (self.now(last, counter.clone()).code, self.variable("", &counter).code);
        self.targeted(id, None, |it| {
            it.braces(&format!("if (!({is_empty})) for ({k} = 0;; ++{k})"), |it| {
                it.iteration(id, |it| {
                    let item = item(it, k.clone()).map(|item| it.hold("", &item))?;
                    it.bind(pattern, &item, false, IRREFUTABLE)?;
                    it.value(body)
                })?;
                it.line(format!("if ({k} == {last}) break;"));
                Ok(())
            })?;
            Ok(Value::unit())
        })
    }

    fn steps(&mut self, items: &Items) -> Flow<Steps> {
        match items {
            Items::Range(start, end, inclusive) => {
                let (start, end) = (self.value(start)?, self.value(end)?);
                let (name, bytes) =
                    (self.types.name(&start.ty), start.ty.size().unwrap_or(8).max(4));
                let (a, b) = (&start.code, &end.code);
                Ok(Steps {
                    is_empty: format!("{a} {} {b}", if *inclusive { ">" } else { ">=" }),
                    last: format!("(wide(sub({b}, {a})) - {})", u8::from(!inclusive)),
                    bytes,
                    item: Box::new(move |_, k| {
                        Ok(Value::new(format!("add({}, {name}({k}))", start.code), start.ty))
                    }),
                })
            }
            Items::Of(sequence) => {
                let sequence = self.value(sequence).map(|value| self.hold("", &value))?;
                let by_value = matches!(sequence.ty, Ty::Array(..));
                Self::elements(Self::behind(sequence), by_value)
            }
            Items::Borrowed(sequence, mutable) => {
                let sequence = Self::behind(self.place(sequence, Access::borrow(*mutable))?);
                // The loop keeps what it borrowed, even if its body assigns to the variable.
                let held = if let Ty::Array(..) = sequence.ty {
                    self.borrow(&sequence)
                } else {
                    self.peek(&sequence)
                };
                Self::elements(Self::behind(self.hold("", &held)), false)
            }
            Items::Rev(inner) => {
                let steps = self.steps(inner)?;
                let (last, item) = (steps.last.clone(), steps.item);
                Ok(Steps {
                    item: Box::new(move |it, k| item(it, format!("({last} - {k})"))),
                    ..steps
                })
            }
            Items::Copied(inner) => {
                let Steps { is_empty, last, bytes, item } = self.steps(inner)?;
                let item: Item = Box::new(|it, k| {
                    let reference = item(it, k).map(|item| it.hold("", &item))?;
                    Self::dereference(&reference).map(|place| it.peek(&place))
                });
                Ok(Steps { is_empty, last, bytes, item })
            }
            Items::Enumerate(inner) => {
                let Steps { is_empty, last, bytes, item } = self.steps(inner)?;
                let item: Item = Box::new(|it, k| {
                    item(it, k.clone()).and_then(|item| {
                        pair(it, [Value::new(format!("u64({k})"), Ty::USIZE), item])
                    })
                });
                Ok(Steps { is_empty, last, bytes, item })
            }
            Items::Zip(a, b) => {
                let (a, b) = (self.steps(a)?, self.steps(b)?);
                let (bytes, first, second) = (a.bytes.max(b.bytes), a.item, b.item);
                Ok(Steps {
                    is_empty: format!("{} || {}", a.is_empty, b.is_empty),
                    last: format!("min<u{}>({}, {})", 8 * bytes, a.last, b.last),
                    bytes,
                    item: Box::new(|it, k| {
                        let items = [first(it, k.clone())?, second(it, k)?];
                        pair(it, items)
                    }),
                })
            }
            Items::StepBy(inner, count) | Items::Skip(inner, count) | Items::Take(inner, count) => {
                let (Steps { is_empty, last, bytes, item }, n) =
                    (self.steps(inner)?, self.value(count)?.code);
                let bytes = bytes.max(8);
                let (is_empty, last, scale, shift) = match items {
                    Items::StepBy(..) => {
                        self.fail_if(&format!("{n} == 0"), Cause::STEP, ["0"; 2]);
                        (is_empty, format!("({last} / {n})"), n, "0".into())
                    }
                    Items::Skip(..) => (
                        format!("{is_empty} || {n} > {last}"),
                        format!("({last} - {n})"),
                        "1".into(),
                        n,
                    ),
                    _ => (
                        format!("{is_empty} || {n} == 0"),
                        format!("min<u{}>({last}, {n} - 1)", 8 * bytes),
                        "1".into(),
                        "0".into(),
                    ),
                };
                Ok(Steps {
                    is_empty,
                    last,
                    bytes,
                    item: Box::new(move |it, k| item(it, format!("({k} * {scale} + {shift})"))),
                })
            }
        }
    }

    fn elements(sequence: Place, by_value: bool) -> Flow<Steps> {
        let len = Self::length(&sequence)?;
        let item: Item = Box::new(move |it, k| {
            if let Ty::View(_) = sequence.ty {
                return it.row_of_view(&sequence, &k);
            }
            let element = it.element(
                &sequence,
                &k,
                false,
                if by_value { Access::Read } else { Access::Borrow },
            );
            Ok(if by_value { it.peek(&element) } else { it.borrow(&element) })
        });
        Ok(Steps { is_empty: format!("{len} == 0"), last: format!("({len} - 1)"), bytes: 8, item })
    }
}

fn pair(emitter: &mut Emitter, parts: [Value; 2]) -> Flow<Value> {
    emitter.build(Ty::Tuple(parts.iter().map(|part| part.ty.clone()).collect()), &parts)
}
