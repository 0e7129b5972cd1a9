//! `#[soa(derive(AddAssign))]` and its kin: the struct's own operator, on its mutable proxy.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::bounds::Scope;
use crate::ast::Row;

pub fn assign(row: &Row, scope: &Scope, name: &str, method: &str) -> TokenStream {
    let (krate, ty) = (&row.krate, &row.ty);
    let (name, method) = (format_ident!("{name}"), format_ident!("{method}"));
    let operator = quote!(::core::ops::#name<__Operand>);
    let scope = scope.with(&row.lifetime);
    let proxy = scope.apply(&row.sibling("Mut"));
    let mut scope = scope.and(quote!(__Operand));
    scope.require(quote!(#ty: #operator));
    let head = scope.implement(quote!(#operator for #proxy));
    quote! {
        #[automatically_derived]
        #head {
            #[inline(always)]
            fn #method(&mut self, __operand: __Operand) {
                #krate::AsRowMut::with_row(self, |__row| <#ty as #operator>::#method(__row, __operand));
            }
        }
    }
}
