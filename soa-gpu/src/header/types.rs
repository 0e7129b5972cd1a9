//! The structs and enums that a header declares, and their C++ names.

use std::hash::{Hash, Hasher};

use soa_core::shape::{Kind, LeafType, Number, Shape};

use super::names::Scope;

#[derive(Clone, Copy, Debug)]
pub enum Definition {
    Struct(&'static Shape),
    Enum(&'static LeafType),
}

impl PartialEq for Definition {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Struct(a), Self::Struct(b)) => same(a, b),
            (Self::Enum(a), Self::Enum(b)) => a == b,
            _ => false,
        }
    }
}

/// Definitions and their names, each after those that it uses.
#[derive(Clone, Debug, Default)]
pub struct Types {
    pub list: Vec<(String, Definition)>,
    scope: Scope,
}

impl PartialEq for Types {
    fn eq(&self, other: &Self) -> bool {
        self.list == other.list
    }
}

impl Eq for Types {}

impl Hash for Types {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.list.iter().for_each(|(name, _)| name.hash(state));
    }
}

impl Types {
    /// Adds `shape` under `name`, or else under its Rust name, and then everything that it holds.
    pub fn add(&mut self, shape: &'static Shape, name: Option<&str>) {
        match shape.kind() {
            Kind::Leaf(leaf) => {
                self.add_leaf(leaf.expect("each leaf of a `pod` struct has a type"))
            }
            Kind::Array { element, .. } => self.add(element, None),
            Kind::Struct { name: own, fields } => {
                if self.struct_name(shape).is_none() {
                    let name = self.scope.claim(name.unwrap_or(own));
                    fields.iter().for_each(|field| self.add(field.shape, None));
                    self.list.push((name, Definition::Struct(shape)));
                } else if let Some(name) = name {
                    let own = Definition::Struct(shape);
                    for (old, _) in
                        self.list.iter_mut().filter(|(old, it)| *it == own && old != name)
                    {
                        *old = self.scope.claim(name);
                    }
                }
            }
        }
    }

    fn add_leaf(&mut self, leaf: &'static LeafType) {
        match *leaf {
            LeafType::Array { element, .. } | LeafType::Pointer(element) => self.add_leaf(element),
            LeafType::Enum { name, .. } if self.enum_name(leaf).is_none() => {
                self.list.push((self.scope.claim(name), Definition::Enum(leaf)));
            }
            _ => {}
        }
    }

    pub fn struct_name(&self, shape: &Shape) -> Option<&str> {
        self.find(|definition| matches!(definition, Definition::Struct(it) if same(it, shape)))
    }

    fn enum_name(&self, leaf: &LeafType) -> Option<&str> {
        self.find(|definition| matches!(definition, Definition::Enum(it) if it == leaf))
    }

    fn find(&self, test: impl Fn(Definition) -> bool) -> Option<&str> {
        self.list.iter().find(|(_, definition)| test(*definition)).map(|(name, _)| name.as_str())
    }

    /// The C++ type of a leaf, spelled in the given way.
    pub fn leaf_type(&self, leaf: &LeafType, spelling: Spelling) -> String {
        let (ours, theirs) = match spelling {
            Spelling::Code => ("::soa::", "::soa_types::"),
            Spelling::Signature => ("", ""),
        };
        let bytes = |size, align| match spelling {
            Spelling::Code => format!("::soa::Bytes<{size}, {align}>"),
            Spelling::Signature => format!("{size} bytes"),
        };
        match *leaf {
            LeafType::Bool => "bool".into(),
            // NVRTC has 128-bit integers only on Linux.
            LeafType::Number(number) if number.size() > 8 => {
                bytes(number.size(), align_of::<u128>())
            }
            LeafType::Number(number) => format!("{ours}{}", number_name(number)),
            LeafType::Pointer(target) if target.size() == 0 => "void*".into(),
            LeafType::Pointer(target) => format!("{}*", self.leaf_type(target, spelling)),
            LeafType::Array { element, len } => {
                format!("{ours}Array<{}, {len}>", self.leaf_type(element, spelling))
            }
            LeafType::Enum { name, .. } => match self.enum_name(leaf) {
                Some(name) => format!("{theirs}{name}"),
                None => format!("{name}, which the source does not declare"),
            },
            LeafType::Opaque { size, align } => bytes(size, align),
        }
    }
}

/// Its name in Rust and in device source.
pub fn number_name(number: Number) -> String {
    let kind = match number {
        Number::Unsigned(_) => "u",
        Number::Signed(_) => "i",
        Number::Float(_) => "f",
        Number::BrainFloat(_) => "bf",
    };
    format!("{kind}{}", 8 * number.size())
}

#[derive(Clone, Copy)]
pub enum Spelling {
    /// With full paths, which no field's name can hide.
    Code,
    /// As `signature.cuh` writes it.
    Signature,
}

/// Whether two shapes are of one type. Constants have no fixed address, and names are not unique.
pub fn same(a: &Shape, b: &Shape) -> bool {
    std::ptr::eq(a, b)
        || match (a.kind(), b.kind()) {
            (Kind::Leaf(a), Kind::Leaf(b)) => a == b,
            (Kind::Array { element: a, len: n }, Kind::Array { element: b, len: m }) => {
                n == m && same(a, b)
            }
            (Kind::Struct { fields: x, .. }, Kind::Struct { fields: y, .. }) => {
                a.type_name() == b.type_name()
                    && x.len() == y.len()
                    && x.iter().zip(y).all(|(x, y)| x.name == y.name && same(x.shape, y.shape))
            }
            _ => false,
        }
}
