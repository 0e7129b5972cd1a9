//! Types and constants, as C++.

use std::fmt::Write;

use soa_core::shape::{Kind, LeafType, Number};

use super::ty::Ty;
use crate::header::number_name;

/// The definitions that the source needs.
#[derive(Default)]
pub struct Types {
    named: Vec<(Ty, String)>,
    tuples: Vec<usize>,
    pub definitions: String,
    has_int128: bool,
    has_halves: bool,
    #[cfg(feature = "glam")]
    pub has_glam: bool,
}

/// The letters and digits of a user's name, as a hint in an identifier that is unique without it.
pub fn hint(name: &str) -> String {
    let words =
        name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| format!("_{word}")).collect()
}

/// The member of a struct or proxy that holds field `i`.
pub fn member(ty: &Ty, i: usize) -> String {
    match ty {
        Ty::Struct(of) | Ty::Row(of) | Ty::Columns(of) => {
            format!("m{i}{}", hint(of.0.fields()[i].name))
        }
        Ty::Array(..) => format!("v[{i}]"),
        Ty::Option(_) => "value".into(),
        _ => format!("_{i}"),
    }
}

/// The fields of a struct in the order of their addresses, each with the padding in front of it, and
/// then the padding at the end. A struct has Rust's own layout, so that an array of them can be copied.
fn in_memory(ty: &Ty) -> Vec<(usize, Option<usize>)> {
    let Ty::Struct(of) = ty else { return (0..ty.parts().len()).map(|i| (0, Some(i))).collect() };
    let mut fields: Vec<_> =
        of.0.fields().iter().enumerate().filter(|(_, field)| field.shape.size() > 0).collect();
    fields.sort_by_key(|(_, field)| field.offset);
    let mut end = 0;
    let mut layout = Vec::new();
    for (i, field) in fields {
        layout.push((field.offset - end, Some(i)));
        end = field.offset + field.shape.size();
    }
    layout.push((of.0.size() - end, None));
    layout
}

impl Types {
    /// The source of the arithmetic of these types.
    pub fn runtime(&self) -> String {
        let only_if = |used, text| if used { text } else { "" };
        [
            only_if(self.has_int128, "#define SOA_INT128 __int128\n"),
            include_str!("runtime.cuh"),
            only_if(self.has_halves, include_str!("halves.cuh")),
            #[cfg(feature = "glam")]
            only_if(self.has_glam, &super::glam::source()),
        ]
        .concat()
    }

    pub fn name(&mut self, ty: &Ty) -> String {
        if let Some(number) = ty.number() {
            self.has_int128 |= number.size() > 8;
            self.has_halves |= ty.is_half();
            return number_name(number);
        }
        match ty {
            Ty::Scalar(LeafType::Opaque { size: 0, .. }) => "Unit".into(),
            Ty::Scalar(LeafType::Opaque { size, align }) => format!("soa::Bytes<{size}, {align}>"),
            Ty::Scalar(_) => "bool".into(),
            Ty::Array(element, len) => format!("Array<{}, {len}>", self.name(element)),
            Ty::Option(value) => format!("Option<{}>", self.name(value)),
            Ty::Ref(target) => format!("Ref<{}>", self.name(target)),
            Ty::Slice(element) => format!("Slice<{}>", self.name(element)),
            Ty::Tuple(_) | Ty::View(_) => self.tuple(&ty.parts()),
            Ty::Struct(of) | Ty::Row(of) | Ty::Columns(of) => {
                let Kind::Struct { name, .. } = of.0.kind() else {
                    unreachable!("these types are of structs")
                };
                self.structure(ty, name)
            }
        }
    }

    fn tuple(&mut self, parts: &[Ty]) -> String {
        let n = parts.len();
        if n == 0 {
            return "Unit".into();
        }
        if n != 2 && !self.tuples.contains(&n) {
            self.tuples.push(n);
            let parameters: Vec<_> = (0..n).map(|i| format!("class T{i}")).collect();
            let members: String = (0..n).map(|i| format!(" T{i} _{i};")).collect();
            _ = writeln!(
                self.definitions,
                "template <{}> struct Tuple{n} {{{members} }};",
                parameters.join(", ")
            );
        }
        format!(
            "Tuple{n}<{}>",
            parts.iter().map(|part| self.name(part)).collect::<Vec<_>>().join(", ")
        )
    }

    fn structure(&mut self, ty: &Ty, own_name: &str) -> String {
        if let Some((_, name)) = self.named.iter().find(|(known, _)| known == ty) {
            return name.clone();
        }
        let (parts, mut members) = (ty.parts(), String::new());
        for (k, (padding, field)) in in_memory(ty).into_iter().enumerate() {
            if padding > 0 {
                _ = writeln!(members, "  u8 padding{k}[{padding}];");
            }
            if let Some(i) = field {
                _ = writeln!(members, "  {} {};", self.name(&parts[i]), member(ty, i));
            }
        }
        let form = match ty {
            Ty::Row(_) => "Row",
            Ty::Columns(_) => "Columns",
            _ => "Struct",
        };
        let name = format!("{form}{}{}", self.named.len(), hint(own_name));
        _ = writeln!(self.definitions, "struct {name} {{\n{members}}};");
        if let Some(size @ 1..) = ty.size() {
            _ = writeln!(
                self.definitions,
                "static_assert(sizeof({name}) == {size}, \"it has the size that it has in Rust\");"
            );
        }
        self.named.push((ty.clone(), name.clone()));
        name
    }

    /// A value of `ty` from the code of each of its [parts](Ty::parts).
    pub fn build(&mut self, ty: &Ty, parts: &[String]) -> String {
        let name = self.name(ty);
        match ty {
            Ty::Array(..) => format!("{name}{{{{{}}}}}", parts.join(", ")),
            Ty::Option(_) => format!("{name}{{true, {}}}", parts[0]),
            _ => {
                let slots = in_memory(ty).into_iter().flat_map(|(padding, field)| {
                    [(padding > 0).then_some("{}"), field.map(|i| &*parts[i])]
                });
                format!("{name}{{{}}}", slots.flatten().collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// A number, a `bool` or an enum with the low bytes of `bits`.
    pub fn literal(&mut self, ty: &Ty, bits: u128) -> String {
        let name = self.name(ty);
        match ty.number() {
            None => (bits & 1 == 1).to_string(),
            _ if ty.is_half() => format!("{name}::from_bits({})", bits as u16),
            Some(Number::Float(4)) => {
                let value = f32::from_bits(bits as u32);
                float(value.into(), format!("{value:?}f"), &name)
            }
            Some(Number::Float(_)) => {
                let value = f64::from_bits(bits as u64);
                float(value, format!("{value:?}"), &name)
            }
            Some(number) if number.size() > 8 => {
                format!("{name}(u128({}ull) << 64 | {}ull)", bits >> 64, bits as u64)
            }
            Some(number) => {
                format!("{name}({}ull)", bits & (u128::MAX >> (128 - 8 * number.size())))
            }
        }
    }

    /// The constant whose leaves start `bytes`, which it moves past. `None` if it cannot be written.
    pub fn constant(&mut self, ty: &Ty, bytes: &mut &[u8]) -> Option<String> {
        let mut integer = |size| {
            Some(
                bytes
                    .split_off(..size)?
                    .iter()
                    .rfold(0, |bits, &byte| bits << 8 | u128::from(byte)),
            )
        };
        Some(match ty {
            _ if ty.is_empty() => format!("{}{{}}", self.name(ty)),
            Ty::Scalar(LeafType::Opaque { size, .. }) => {
                let list: Vec<_> = bytes.split_off(..*size)?.iter().map(u8::to_string).collect();
                format!("{}{{{{{}}}}}", self.name(ty), list.join(", "))
            }
            Ty::Scalar(leaf) => self.literal(ty, integer(leaf.size())?),
            Ty::Option(_) if integer(1)? == 0 => format!("{}{{}}", self.name(ty)),
            Ty::Ref(target) => {
                let (value, name) = (self.constant(target, bytes)?, self.name(target));
                format!("Ref<{name}>{{({name}*)&{}, nullptr}}", self.global(target, &value))
            }
            Ty::Slice(element) => {
                let len = integer(8)? as usize;
                let (array, name) = (Ty::Array(element.clone(), len), self.name(element));
                let value = self.constant(&array, bytes)?;
                format!(
                    "Slice<{name}>{{({name}*){}.v, {len}, nullptr}}",
                    self.global(&array, &value)
                )
            }
            Ty::Row(_) | Ty::Columns(_) | Ty::View(_) => return None,
            _ => {
                let parts = ty
                    .parts()
                    .iter()
                    .map(|part| self.constant(part, bytes))
                    .collect::<Option<Vec<_>>>()?;
                self.build(ty, &parts)
            }
        })
    }

    /// Puts a constant in device memory, once, and gives its name.
    pub fn global(&mut self, ty: &Ty, value: &str) -> String {
        use std::hash::{DefaultHasher, Hash, Hasher};

        let (name, mut hasher) = (self.name(ty), DefaultHasher::new());
        (&name, value).hash(&mut hasher);
        let global = format!("constant_{:x}", hasher.finish());
        // Two values with one hash would be a duplicate definition, not a wrong value.
        let definition = format!("__device__ const {name} {global} = {value};\n");
        if !self.definitions.contains(&definition) {
            self.definitions.push_str(&definition);
        }
        global
    }
}

/// `shortest` reads back as exactly this value, if it is finite.
fn float(value: f64, shortest: String, ty: &str) -> String {
    let sign = if value.is_sign_negative() { "-" } else { "" };
    match value {
        _ if value.is_nan() => format!("({sign}{ty}(SOA_NAN))"),
        _ if value.is_infinite() => format!("({sign}{ty}(SOA_INFINITY))"),
        _ => format!("({shortest})"),
    }
}
