//! The derive, for a struct that another crate declares.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::{DeriveInput, Ident, Result};

use crate::ast::Row;
use crate::errors::Errors;

/// The struct is only described, not declared, so the real one must be in scope under its name.
pub fn expand(input: ParseStream) -> Result<TokenStream> {
    let (constructor, input): (Ident, DeriveInput) = (input.parse()?, input.parse()?);
    let mut errors = Errors::default();
    let items = Row::parse(&input, &mut errors).map(|mut row| {
        row.attrs.built_by = Some(constructor);
        crate::expand::row(&row)
    });
    let errors = errors.into_tokens();
    Ok(quote!(#items #errors))
}
