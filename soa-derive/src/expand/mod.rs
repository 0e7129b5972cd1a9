//! Writes the code for a struct.

mod bounds;
mod capabilities;
mod proxies;
mod storage;

use proc_macro2::TokenStream;
use quote::quote;

use crate::ast::Row;

pub fn row(row: &Row) -> TokenStream {
    let generics = bounds::Scope::of_row(row);
    let structs = proxies::structs(row, &generics);
    let proxies = proxies::impls(row, &generics);
    let storage = storage::impls(row, &generics);
    let capabilities =
        row.attrs.capabilities.iter().map(|&one| capabilities::impls(row, &generics, one));
    quote! {
        #structs
        const _: () = {
            #proxies
            #storage
            #(#capabilities)*
        };
    }
}
