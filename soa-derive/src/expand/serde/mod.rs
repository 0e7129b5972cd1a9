//! `#[soa(derive(Serialize, Deserialize))]`.
//!
//! serde's own derive does the work, on twins of the struct whose fields are borrows or columns and
//! carry its attributes. So names and forms are exactly those that serde gives the struct.

mod attr;
mod read;
mod write;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Fields, Ident};

pub use read::deserialize;
pub use write::serialize;

use super::bounds::Scope;
use crate::ast::Row;
use attr::Attrs;

/// A struct with the row's form and field names, on which serde's `derive` runs.
struct Twin<'a> {
    name: Ident,
    scope: &'a Scope,
    /// The struct's attributes that it keeps.
    keeps: &'a [&'a str],
    /// The bounds of serde's impl.
    bounds: String,
    /// The attributes and the type of each field.
    fields: Vec<(TokenStream, TokenStream)>,
}

impl Twin<'_> {
    fn declare(&self, row: &Row, derive: TokenStream) -> TokenStream {
        let Self { name, scope, keeps, bounds, fields } = self;
        let (krate, attrs) = (&row.krate, Attrs::parse(&row.input.attrs));
        let serde = quote!(#krate::__private::serde::library);
        let (path, kept) = (serde.to_string(), attrs.keep(keeps));
        let names: Vec<_> = ["serialize", "deserialize"]
            .into_iter()
            .filter(|side| attrs.side("rename", side).is_none())
            .map(|side| {
                let (side, name) = (quote::format_ident!("{side}"), row.name());
                quote!(#[serde(rename(#side = #name))])
            })
            .collect();

        let fields = row.fields.iter().zip(fields).map(|(field, (attrs, ty))| {
            let member = &field.member;
            if row.tuple { quote!(#attrs #ty) } else { quote!(#attrs #member: #ty) }
        });
        let (generics, clause) = (&scope.0, &scope.0.where_clause);
        let body = match &row.input.data {
            syn::Data::Struct(data) if matches!(data.fields, Fields::Unit) => quote!(#clause;),
            _ if row.tuple => quote!((#(#fields),*) #clause;),
            _ => quote!(#clause { #(#fields),* }),
        };
        quote! {
            #[derive(#serde::#derive)]
            #[serde(crate = #path, bound = #bounds)]
            #kept #(#names)*
            struct #name #generics #body
        }
    }
}

/// The body of a function of the column-wise form, for a row that has none.
fn refusal(row: &Row, error: TokenStream, reason: &str) -> TokenStream {
    let message = format!("`{}` cannot be stored by column: {reason}", row.name());
    quote!(::core::result::Result::Err(#error::custom(#message)))
}

const CONVERTED: &str = "serde converts it as a whole";

/// `items`, or one error if soa-core lacks the feature.
fn if_enabled(row: &Row, items: impl ToTokens) -> TokenStream {
    let krate = &row.krate;
    quote!(#krate::__with_serde! { #items })
}
