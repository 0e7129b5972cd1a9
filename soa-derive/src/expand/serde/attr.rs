//! The `#[serde(..)]` attributes of a struct or a field. serde reports those that are malformed.

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta, Token, Type, WherePredicate, parse_quote};

use crate::ast::{Field, Row};

type List<T> = Punctuated<T, Token![,]>;

pub struct Attrs(Vec<Meta>);

impl Attrs {
    pub fn parse(attrs: &[Attribute]) -> Self {
        let lists = attrs.iter().filter(|attr| attr.path().is_ident("serde"));
        Self(
            lists
                .filter_map(|attr| attr.parse_args_with(List::parse_terminated).ok())
                .flatten()
                .collect(),
        )
    }

    /// The attributes of a field. A `transparent` struct skips its markers, which serde knows by
    /// their name, and so would not know in a twin.
    pub fn of_field(row: &Row, field: &Field) -> Self {
        let mut attrs = Self::parse(&field.input.attrs);
        if is_named(&field.input.ty, "PhantomData")
            && Self::parse(&row.input.attrs).has(&["transparent"])
        {
            attrs.0 = vec![parse_quote!(skip)];
        }
        attrs
    }

    fn named<'a>(&'a self, keys: &'a [&str]) -> impl Iterator<Item = &'a Meta> {
        self.0.iter().filter(|meta| keys.iter().any(|key| meta.path().is_ident(key)))
    }

    /// Whether any of `keys` is given.
    pub fn has(&self, keys: &[&str]) -> bool {
        self.named(keys).next().is_some()
    }

    /// The attributes among `keys`, as they were written.
    pub fn keep(&self, keys: &[&str]) -> TokenStream {
        self.named(keys).map(|meta| quote!(#[serde(#meta)])).collect()
    }

    /// The path or type in `key = ".."`.
    pub fn code(&self, key: &str) -> Option<TokenStream> {
        self.named(&[key]).find_map(text)?.parse().ok()
    }

    /// The text in `key = ".."` or `key(side = "..")`.
    pub fn side(&self, key: &str, side: &str) -> Option<LitStr> {
        self.named(&[key]).find_map(|meta| match meta {
            Meta::List(list) => {
                let sides = list.parse_args_with(List::<Meta>::parse_terminated).ok()?;
                sides.iter().filter(|meta| meta.path().is_ident(side)).find_map(text)
            }
            _ => text(meta),
        })
    }

    /// The function that `with`, or else `serialize_with` or `deserialize_with`, names for `side`.
    pub fn function(&self, side: &str) -> Option<TokenStream> {
        let function = quote::format_ident!("{side}");
        let in_module = self.code("with").map(|module| quote!(#module::#function));
        in_module.or_else(|| self.code(&format!("{side}_with")))
    }

    /// The bounds that replace the inferred ones for `side`.
    pub fn bounds(&self, side: &str) -> Option<List<WherePredicate>> {
        self.side("bound", side)?.parse_with(List::parse_terminated).ok()
    }
}

/// Whether `ty` is a path that ends in `name`.
pub fn is_named(ty: &Type, name: &str) -> bool {
    match ty {
        Type::Group(group) => is_named(&group.elem, name),
        Type::Path(path) => path.path.segments.last().is_some_and(|last| last.ident == name),
        _ => false,
    }
}

fn text(meta: &Meta) -> Option<LitStr> {
    match &meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.clone()),
        _ => None,
    }
}
