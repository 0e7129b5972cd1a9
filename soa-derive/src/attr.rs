//! The `#[soa(..)]` attributes of a struct and of its fields.

use std::cmp::Reverse;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Attribute, LitInt, LitStr, Member, Path, Result, Token, Type, parse_quote};

use crate::errors::Errors;

/// The largest alignment that Rust allows a type.
const MAX_ALIGN: usize = 1 << 29;

/// A trait that `#[soa(derive(..))]` implements field by field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capability {
    Clone,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
}

impl Capability {
    /// All that its trait builds on.
    fn needs(self) -> &'static [Self] {
        match self {
            Self::Eq | Self::PartialOrd => &[Self::PartialEq],
            Self::Ord => &[Self::PartialEq, Self::Eq, Self::PartialOrd],
            _ => &[],
        }
    }
}

/// An entry of `#[soa(derive(..))]`.
#[derive(Clone, Copy, PartialEq)]
pub enum Derive {
    Standard(Capability),
    /// A compound assignment, as its trait and its method.
    Assign(&'static str, &'static str),
    Serialize,
    Deserialize,
}

impl Derive {
    const ALL: [(&str, Self); 13] = [
        ("Clone", Self::Standard(Capability::Clone)),
        ("Debug", Self::Standard(Capability::Debug)),
        ("PartialEq", Self::Standard(Capability::PartialEq)),
        ("Eq", Self::Standard(Capability::Eq)),
        ("PartialOrd", Self::Standard(Capability::PartialOrd)),
        ("Ord", Self::Standard(Capability::Ord)),
        ("Hash", Self::Standard(Capability::Hash)),
        ("AddAssign", Self::Assign("AddAssign", "add_assign")),
        ("SubAssign", Self::Assign("SubAssign", "sub_assign")),
        ("MulAssign", Self::Assign("MulAssign", "mul_assign")),
        ("DivAssign", Self::Assign("DivAssign", "div_assign")),
        ("Serialize", Self::Serialize),
        ("Deserialize", Self::Deserialize),
    ];

    fn parse(meta: &ParseNestedMeta) -> Result<Self> {
        let found = Self::ALL.iter().find(|(name, _)| meta.path.is_ident(name));
        found.map(|&(_, derive)| derive).ok_or_else(|| {
            let names = Self::ALL.map(|(name, _)| name).join(", ");
            meta.error(format!("`#[soa(derive(..))]` takes {names}"))
        })
    }
}

#[derive(Default)]
pub struct RowAttrs {
    pub pod: bool,
    pub align: Option<(usize, Span)>,
    pub scalars_of: Option<Type>,
    pub derives: Vec<Derive>,
    /// The standard traits among them, and where each is named.
    named: Vec<(Capability, Span)>,
    pub krate: Option<Path>,
    /// For a struct of another crate, the function that makes one from its fields. No attribute sets it.
    pub built_by: Option<syn::Ident>,
}

impl RowAttrs {
    pub fn parse(attrs: &[Attribute], errors: &mut Errors) -> Self {
        let mut parsed = Self::default();
        for attr in ours(attrs) {
            errors.keep(attr.parse_nested_meta(|meta| parsed.parse_one(&meta)));
        }
        parsed.add_missing_supertraits(errors);
        if parsed.pod {
            parsed.add(Derive::Standard(Capability::Clone));
        }
        parsed
    }

    fn parse_one(&mut self, meta: &ParseNestedMeta) -> Result<()> {
        if meta.path.is_ident("pod") {
            self.pod = true;
            Ok(())
        } else if meta.path.is_ident("align") {
            let literal: LitInt = meta.value()?.parse()?;
            match literal.base10_parse::<usize>() {
                Ok(align) if align.is_power_of_two() && align <= MAX_ALIGN => {
                    set_once(&mut self.align, (align, literal.span()), meta)
                }
                _ => Err(syn::Error::new_spanned(
                    literal,
                    "`align` must be a power of two, at most 2^29",
                )),
            }
        } else if meta.path.is_ident("scalars_of") {
            set_once(&mut self.scalars_of, meta.value()?.parse()?, meta)
        } else if meta.path.is_ident("crate") {
            set_once(&mut self.krate, meta.value()?.parse()?, meta)
        } else if meta.path.is_ident("derive") {
            meta.parse_nested_meta(|meta| {
                let found = Derive::parse(&meta)?;
                if let Derive::Standard(capability) = found {
                    self.named.push((capability, meta.path.span()));
                }
                self.add(found);
                Ok(())
            })
        } else {
            Err(meta.error(
                "unknown attribute; a struct takes `pod`, `align = N`, `derive(..)`, \
                 `scalars_of = Row` and `crate = path`",
            ))
        }
    }

    /// Reports the traits that a derive builds on and lacks, and adds them to stop further errors.
    fn add_missing_supertraits(&mut self, errors: &mut Errors) {
        let mut named = std::mem::take(&mut self.named);
        named.sort_by_key(|(capability, _)| Reverse(capability.needs().len()));
        for (capability, span) in named {
            let mut missing = Vec::new();
            for &needed in capability.needs() {
                if !self.derives.contains(&Derive::Standard(needed)) {
                    self.add(Derive::Standard(needed));
                    missing.push(format!("{needed:?}"));
                }
            }
            if !missing.is_empty() {
                let message = format!(
                    "`{capability:?}` also needs `{}` in `#[soa(derive(..))]`",
                    missing.join(", ")
                );
                errors.keep(Err(syn::Error::new(span, message)));
            }
        }
    }

    fn add(&mut self, derive: Derive) {
        if !self.derives.contains(&derive) {
            self.derives.push(derive);
        }
    }
}

#[derive(Default)]
pub struct FieldAttrs {
    pub flatten: bool,
    pub before: Option<Member>,
    /// The expression that stands in for a column which stored data lacks.
    pub default: Option<TokenStream>,
    pub formerly: Vec<LitStr>,
}

impl FieldAttrs {
    pub fn parse(attrs: &[Attribute], errors: &mut Errors) -> Self {
        let mut parsed = Self::default();
        for attr in ours(attrs) {
            errors.keep(attr.parse_nested_meta(|meta| {
                if meta.path.is_ident("flatten") {
                    parsed.flatten = true;
                    Ok(())
                } else if meta.path.is_ident("before") {
                    set_once(&mut parsed.before, meta.value()?.parse()?, &meta)
                } else if meta.path.is_ident("default") {
                    set_once(&mut parsed.default, default_value(&meta)?, &meta)
                } else if meta.path.is_ident("formerly") {
                    parsed.formerly.push(meta.value()?.parse()?);
                    Ok(())
                } else {
                    Err(meta.error(
                        "unknown attribute; a field takes `flatten`, `before = field`, `default`, \
                         `default = value` and `formerly = \"name\"`",
                    ))
                }
            }));
        }
        parsed
    }
}

/// The expression of `default` or `default = value`. It runs to the next comma outside brackets.
fn default_value(meta: &ParseNestedMeta) -> Result<TokenStream> {
    if !meta.input.peek(Token![=]) {
        return Ok(quote_spanned!(meta.path.span()=> ::core::default::Default::default()));
    }
    let (input, mut value) = (meta.value()?, TokenStream::new());
    while !input.is_empty() && !input.peek(Token![,]) {
        if input.peek(Token![::]) && input.peek3(Token![<]) {
            input.parse::<syn::AngleBracketedGenericArguments>()?.to_tokens(&mut value);
        } else {
            input.parse::<TokenTree>()?.to_tokens(&mut value);
        }
    }
    if value.is_empty() { Err(meta.error("expected a value after `default =`")) } else { Ok(value) }
}

/// The path of soa-core, given the `crate = path` attribute if there was one.
pub fn crate_path(given: Option<Path>) -> Path {
    given.unwrap_or_else(|| parse_quote!(::soa_core))
}

pub fn ours(attrs: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attrs.iter().filter(|attr| attr.path().is_ident("soa"))
}

/// The first word of each item in the `#[repr(..)]` attributes.
pub fn reprs(attrs: &[Attribute]) -> Vec<syn::Ident> {
    type List = syn::punctuated::Punctuated<syn::Meta, syn::Token![,]>;
    let lists = attrs.iter().filter(|attr| attr.path().is_ident("repr"));
    // rustc reports a malformed `repr` itself.
    lists
        .filter_map(|attr| attr.parse_args_with(List::parse_terminated).ok())
        .flatten()
        .filter_map(|meta| meta.path().get_ident().cloned())
        .collect()
}

fn set_once<T>(slot: &mut Option<T>, value: T, meta: &ParseNestedMeta) -> Result<()> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(meta.error("this attribute is given twice")),
    }
}
