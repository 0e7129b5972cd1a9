//! Spells a field's type so that it means the same wherever generated code repeats it.
//!
//! Unsafe code takes the shape, the proxies and the arrays to have the struct's own field types.
//! The same tokens can name another type in another place, in three ways:
//!
//! - A macro can expand to anything, such as `Self`. So it is expanded once, in an associated type.
//! - A trait object takes its default lifetime from a reference around it. So an alias shields it.
//! - A generated name can hide one of the user's. So those come from [`Row::fresh`].
//!
//! With one meaning for all places, one [`check`] against the struct covers them all.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DeriveInput, Ident, Path, Type};

use crate::ast::Row;
use crate::tokens::{Names, replace_self, same_name};

/// The type of a field of the struct `row`, unless it calls a macro.
pub fn field_type(input: &DeriveInput, krate: &Path, row: &TokenStream, ty: &Type) -> TokenStream {
    let spelled = replace_self(ty, row);
    if is_shielded(input, ty) { spelled } else { quote!(#krate::__private::Same<#spelled>) }
}

/// Whether no reference around `ty` can reach a trait object in it, with or without `dyn`.
fn is_shielded(input: &DeriveInput, ty: &Type) -> bool {
    match ty {
        Type::Reference(_) => true,
        Type::Array(array) => is_shielded(input, &array.elem),
        Type::Group(group) => is_shielded(input, &group.elem),
        Type::Tuple(tuple) => tuple.elems.iter().all(|element| is_shielded(input, element)),
        // A struct, an enum or an alias sets the default for its arguments. An associated type does not.
        Type::Path(path) if path.qself.is_none() => {
            let segments = &path.path.segments;
            segments.len() == 1
                || !input
                    .generics
                    .type_params()
                    .any(|own| same_name(&own.ident, &segments[0].ident))
        }
        _ => false,
    }
}

/// The trait whose `Type` is that of field `INDEX`, for each field whose type calls a macro.
pub fn expansion_trait(input: &DeriveInput, names: &Names) -> Ident {
    names.fresh(&format!("{}__Field", input.ident.unraw()))
}

/// Expands each type that calls a macro, in the scope of the struct and with its `Self`.
pub fn expansions(row: &Row) -> TokenStream {
    let fields = row.fields.iter().enumerate().filter(|(_, field)| field.from_macro);
    let (indices, types): (Vec<_>, Vec<_>) = fields.map(|(i, field)| (i, &field.input.ty)).unzip();
    if types.is_empty() {
        return TokenStream::new();
    }
    let (name, ty) = (expansion_trait(row.input, &row.names), &row.ty);
    let (parameters, _, bounds) = row.generics.split_for_impl();
    let impls = indices.iter().zip(types).map(|(index, field)| {
        quote!(impl #parameters #name<#index> for #ty #bounds { type Type = #field; })
    });
    // The trait is private, so that its types may be.
    quote! {
        trait #name<const INDEX: ::core::primitive::usize> { type Type; }
        #(#impls)*
    }
}

/// Compiles only if each field has exactly its spelled type, which a later attribute can change.
///
/// `*mut` is invariant, and a tuple in a variable is not coerced. The types stand in the signature
/// because a body would infer the lifetimes of trait objects.
pub fn check(row: &Row) -> TokenStream {
    let (name, ty) = (row.fresh("__fields_keep_their_types"), &row.ty);
    let (parameters, _, bounds) = row.generics.split_for_impl();
    let members = row.fields.iter().map(|field| &field.member);
    let types = row.fields.iter().map(|field| &field.ty);
    quote! {
        fn #name #parameters (__row: &mut #ty) -> (#(*mut #types,)*) #bounds {
            let __fields = (#(&raw mut __row.#members,)*);
            __fields
        }
    }
}
