//! A kernel's parameters, and whether given arguments match them.

use soa_core::shape::{Kind, LeafType, Shape};

use super::arguments::{Erased, Type};
use crate::header::{Spelling, Types};

/// What `signature.cuh` writes in front of the parameters.
const MARK: &[u8] = b"\x01soa kernel parameters\n";

pub enum Signature {
    /// The types that the compiler found, and the names that the header gave.
    Typed(Vec<String>, Types),
    /// The size of each parameter, which is all that PTX tells.
    Sized(Vec<usize>),
}

impl Signature {
    pub fn from_image(image: &[u8], types: &Types) -> Option<Self> {
        let text = &image[memchr::memmem::find(image, MARK)? + MARK.len()..];
        let text = std::ffi::CStr::from_bytes_until_nul(text).ok()?.to_str().ok()?;
        Some(Self::Typed(text.lines().map(String::from).collect(), types.clone()))
    }

    /// Says why the arguments do not match, if they do not.
    pub(super) fn check(&self, arguments: &[Erased<'_>]) -> Result<(), String> {
        let parameters = match self {
            Self::Typed(parameters, _) => parameters.clone(),
            Self::Sized(sizes) => sizes.iter().map(|size| format!("{size} bytes")).collect(),
        };
        if parameters.len() != arguments.len() {
            let (list, given) = (parameters.join(", "), arguments.len());
            return Err(format!(
                "its parameters are ({list}), but the number of arguments is {given}"
            ));
        }
        for (i, (parameter, argument)) in parameters.iter().zip(arguments).enumerate() {
            let fits = match self {
                Self::Typed(_, types) => spellings(argument.ty, types),
                Self::Sized(_) => vec![format!("{} bytes", argument.bytes.len())],
            };
            if !fits.contains(parameter) {
                return Err(format!(
                    "parameter {} is {parameter}, but the argument is {}",
                    i + 1,
                    fits[0]
                ));
            }
        }
        Ok(())
    }
}

/// Every parameter type that an argument fits, its own first.
fn spellings(ty: Type, types: &Types) -> Vec<String> {
    let name = |shape: &Shape| match (types.struct_name(shape), shape.kind()) {
        (Some(name), _) => name.into(),
        (_, Kind::Leaf(Some(leaf))) => types.leaf_type(leaf, Spelling::Signature),
        _ => format!("{} (not declared in the source)", shape.type_name()),
    };
    match ty {
        Type::Row(shape) => vec![name(shape)],
        Type::Value(leaf) => {
            let mut fits = vec![types.leaf_type(leaf, Spelling::Signature)];
            fits.extend(matches!(leaf, LeafType::Pointer(_)).then(|| "void*".into()));
            fits
        }
        Type::Tensor { element, tile, mutable } => {
            let element = types.leaf_type(element, Spelling::Signature);
            let sizes = tile.iter().take_while(|&&size| size > 0);
            let tile: String = sizes.map(|size| format!(", {size}")).collect();
            let kinds = if mutable { &["TensorMut", "Tensor"][..] } else { &["Tensor"] };
            kinds.iter().map(|kind| format!("{kind}<{element}{tile}>")).collect()
        }
        Type::Collection { template, rows, scalars, mutable } => {
            // The scalars come last in a view, so a kernel can take the part in front of them.
            let mut contents = vec![name(rows)];
            if scalars.type_name() != "()" {
                contents.insert(0, format!("{}, {}", name(rows), name(scalars)));
            }
            let kinds = if mutable { &["Mut", ""][..] } else { &[""] };
            kinds
                .iter()
                .flat_map(|kind| contents.iter().map(move |it| format!("{template}{kind}<{it}>")))
                .collect()
        }
    }
}
