//! The derive macros of `soa-core`, which re-exports and documents them.
//!
//! `#[derive(Soa)]` is a pipeline: `attr` reads the attributes, `ast` models the struct, `valid`
//! refuses what cannot be stored, and `expand` writes the code.

#![forbid(unsafe_code)]

mod ast;
mod attr;
mod errors;
mod expand;
#[cfg(feature = "foreign")]
mod foreign;
#[cfg(feature = "kernel")]
mod kernel;
mod leaf;
mod spelling;
mod tokens;
mod valid;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Describes a struct as columns, and declares its proxies and column structs.
#[proc_macro_derive(Soa, attributes(soa))]
pub fn derive_soa(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = errors::Errors::default();
    // A struct with a bad attribute still expands, so that its uses raise no further errors.
    let mut output =
        ast::Row::parse(&input, &mut errors).map(|row| expand::row(&row)).unwrap_or_default();
    output.extend(errors.into_tokens());
    output.into()
}

/// Lets a fieldless enum with an integer `repr` be a column of a `pod` struct.
#[proc_macro_derive(Leaf, attributes(soa))]
pub fn derive_leaf(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    leaf::expand(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// For soa-core alone: derives `Soa` for a struct of another crate, given as `constructor struct`.
///
/// Its fields must have one type, and lie in order from offset 0.
#[cfg(feature = "foreign")]
#[doc(hidden)]
#[proc_macro]
pub fn foreign(input: TokenStream) -> TokenStream {
    syn::parse::Parser::parse(foreign::expand, input)
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Marks a function, or an `impl` block, as device code.
#[cfg(feature = "kernel")]
#[proc_macro_attribute]
pub fn kernel(attributes: TokenStream, item: TokenStream) -> TokenStream {
    kernel::expand(attributes.into(), item.into()).into()
}
