//! Writes the code for a struct.

mod bounds;
mod capabilities;
mod kernel_types;
mod members;
mod operators;
mod proxies;
mod serde;
mod storage;

use proc_macro2::TokenStream;
use quote::quote;

use crate::ast::Row;
use crate::attr::Derive;
use crate::spelling;

pub fn row(row: &Row) -> TokenStream {
    let expansions = spelling::expansions(row);
    let check = row.attrs.built_by.is_none().then(|| spelling::check(row));
    let generics = bounds::Scope::of_row(row);
    let structs = proxies::structs(row, &generics);
    let proxies = proxies::impls(row, &generics);
    let storage = storage::impls(row, &generics);
    let kernel_types = kernel_types::impls(row, &generics);
    let members = members::impls(row);
    let derives = row.attrs.derives.iter().map(|&derive| match derive {
        Derive::Standard(capability) => capabilities::impls(row, &generics, capability),
        Derive::Assign(name, method) => operators::assign(row, &generics, name, method),
        Derive::Serialize => serde::serialize(row, &generics),
        Derive::Deserialize => serde::deserialize(row, &generics),
    });
    let (krate, private) = (&row.krate, &row.private);
    quote! {
        #expansions
        #structs
        const _: () = {
            use #krate::__private as #private;
            #check
            #proxies
            #storage
            #kernel_types
            #members
            #(#derives)*
        };
    }
}
