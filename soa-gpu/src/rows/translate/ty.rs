//! The types of the translator. rustc has checked the code, so they carry no mutability.

use std::rc::Rc;

use soa_core::__private::kernel::Type;
use soa_core::shape::{Kind, LeafType, Number, Shape};

/// A struct's shape, compared by what it describes.
#[derive(Clone, Copy)]
pub struct Of(pub &'static Shape);

impl PartialEq for Of {
    fn eq(&self, other: &Self) -> bool {
        crate::header::same_type(self.0, other.0)
    }
}

#[derive(Clone, PartialEq)]
pub enum Ty {
    /// A leaf that is not an array.
    Scalar(LeafType),
    Array(Rc<Ty>, usize),
    Tuple(Rc<[Ty]>),
    Option(Rc<Ty>),
    Struct(Of),
    Ref(Rc<Ty>),
    /// A reference to a slice.
    Slice(Rc<Ty>),
    Row(Of),
    Columns(Of),
    View(Of),
}

impl Ty {
    pub const BOOL: Self = Self::Scalar(LeafType::Bool);
    pub const USIZE: Self = Self::unsigned(8);

    pub const fn unsigned(bytes: usize) -> Self {
        Self::Scalar(LeafType::Number(Number::Unsigned(bytes)))
    }

    pub fn unit() -> Self {
        Self::Tuple(Rc::new([]))
    }

    pub fn new(ty: &Type) -> Self {
        let inner = |ty| Rc::new(Self::new(ty));
        match *ty {
            Type::Value(shape) => Self::value(shape),
            Type::Array(element, len) => Self::Array(inner(element), len),
            Type::Tuple(parts) => Self::Tuple(parts.iter().map(|part| Self::new(part)).collect()),
            Type::Option(value) => Self::Option(inner(value)),
            Type::Reference { target, .. } => Self::Ref(inner(target)),
            Type::Slice(element) => Self::Slice(inner(element)),
            Type::Row { shape, .. } => Self::row(shape),
            Type::Columns(shape) => Self::columns(shape),
            Type::View(shape) => Self::View(Of(shape)),
            Type::Atomic(number) => Self::new(number),
            // All the rows that there is room for, the length's word, and the address of a record.
            Type::Appender(shape) => {
                Self::Tuple([Self::View(Of(shape)), Self::USIZE, Self::USIZE].into())
            }
        }
    }

    pub fn value(shape: &'static Shape) -> Self {
        Self::following(shape, |leaf| leaf, Self::Struct)
    }

    pub fn row(shape: &'static Shape) -> Self {
        Self::following(shape, |leaf| Self::Ref(leaf.into()), Self::Row)
    }

    pub fn columns(shape: &'static Shape) -> Self {
        Self::following(shape, |leaf| Self::Slice(leaf.into()), Self::Columns)
    }

    fn following(shape: &'static Shape, wrap: fn(Self) -> Self, structure: fn(Of) -> Self) -> Self {
        fn leaf(ty: &LeafType) -> Ty {
            match *ty {
                LeafType::Array { element, len } => Ty::Array(leaf(element).into(), len),
                other => Ty::Scalar(other),
            }
        }
        match shape.kind() {
            Kind::Leaf(ty) => wrap(leaf(ty.expect("each leaf of a `pod` struct has a type"))),
            Kind::Array { element, len } => {
                Self::Array(Self::following(element, wrap, structure).into(), len)
            }
            Kind::Struct { .. } => structure(Of(shape)),
        }
    }

    /// The number that holds it: itself, an enum's `repr`, or a pointer's address.
    pub fn number(&self) -> Option<Number> {
        match *self {
            Self::Scalar(LeafType::Number(number) | LeafType::Enum { repr: number, .. }) => {
                Some(number)
            }
            Self::Scalar(LeafType::Pointer(_)) => Some(Number::Unsigned(8)),
            _ => None,
        }
    }

    pub fn is_float(&self) -> bool {
        matches!(self.number(), Some(Number::Float(_) | Number::BrainFloat(_)))
    }

    pub fn is_half(&self) -> bool {
        self.is_float() && self.size() == Some(2)
    }

    /// The types of its elements or fields, in declaration order.
    pub fn parts(&self) -> Vec<Self> {
        let fields = |of: &Of, ty: fn(_) -> Self| {
            of.0.fields().iter().map(|field| ty(field.shape)).collect()
        };
        match self {
            Self::Array(element, len) => vec![Self::clone(element); *len],
            Self::Tuple(parts) => parts.to_vec(),
            Self::Option(value) => vec![Self::clone(value)],
            Self::Struct(of) => fields(of, Self::value),
            Self::Row(of) => fields(of, Self::row),
            Self::Columns(of) => fields(of, Self::columns),
            Self::View(of) => vec![Self::columns(of.0), Self::USIZE],
            Self::Scalar(_) | Self::Ref(_) | Self::Slice(_) => Vec::new(),
        }
    }

    /// The position of a field among its [`parts`](Self::parts).
    pub fn field(&self, name: &str) -> Option<usize> {
        match self {
            Self::Tuple(_) => name.parse().ok(),
            Self::Struct(of) | Self::Row(of) | Self::Columns(of) => {
                of.0.fields().iter().position(|field| field.name == name)
            }
            _ => None,
        }
    }

    /// Its size in Rust and on the device, if it is plain data.
    pub fn size(&self) -> Option<usize> {
        match self {
            Self::Scalar(leaf) => Some(leaf.size()),
            Self::Array(element, len) => Some(element.size()? * len),
            Self::Struct(of) => Some(of.0.size()),
            _ => None,
        }
    }

    /// About how many bytes a variable of any type takes.
    pub fn footprint(&self) -> usize {
        match self {
            _ if let Some(size) = self.size() => size,
            Self::Array(element, len) => element.footprint().saturating_mul(*len),
            Self::Ref(_) | Self::Slice(_) => 16,
            _ => self.parts().iter().map(Self::footprint).fold(0, usize::saturating_add),
        }
    }

    /// A bound on the alignment of plain data on the device.
    pub fn align(&self) -> usize {
        match self {
            Self::Scalar(LeafType::Opaque { align, .. }) => *align,
            Self::Scalar(leaf) => leaf.size(),
            Self::Array(element, _) => element.align(),
            _ => self
                .parts()
                .iter()
                .filter(|part| !part.is_empty())
                .map(Self::align)
                .max()
                .unwrap_or(1),
        }
    }

    /// Whether it has no bytes in Rust. It has one in C++, which must never be read or written.
    pub fn is_empty(&self) -> bool {
        self.size() == Some(0)
    }

    /// Visits the offset and size of each leaf of plain data that starts at `offset`.
    pub fn for_each_leaf(ty: &Type, offset: usize, visit: &mut impl FnMut(usize, usize)) {
        match *ty {
            Type::Value(shape) => soa_core::__private::kernel::for_each_leaf(shape, offset, visit),
            Type::Array(element, len) => {
                let size = Self::new(element).size().unwrap_or(0);
                (0..len).for_each(|i| Self::for_each_leaf(element, offset + i * size, visit));
            }
            _ => unreachable!("only plain data has leaves"),
        }
    }
}
