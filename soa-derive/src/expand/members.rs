//! `Members`: the types of the fields, for generic code that walks them.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Visibility;

use super::bounds::Scope;
use crate::ast::{Field, Row};

/// Whatever the number of fields, this is one bound and one call, which cost little until used.
pub fn impls(row: &Row) -> TokenStream {
    if !is_open(row) {
        return TokenStream::new();
    }
    let (krate, private, ty) = (&row.krate, &row.private, &row.ty);
    let (visitor, access) = (row.fresh("__Visitor"), row.fresh("__Access"));
    let (raw, members) =
        (quote!(#private::members), quote!(#krate::members::Members<#visitor, #access>));
    let fields = tree(&raw, &row.fields);

    let scope = Scope(row.generics.clone());
    let derived = scope.implement(quote!(#raw::Derived for #ty));
    let scope = scope.and(quote!(#visitor)).and(quote!(#access));
    let parameters = scope.0.split_for_impl().0;
    // The bound is not added to the scope, since syn would take long to parse the tree.
    let bounds = row.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    quote! {
        #[automatically_derived]
        #derived { type Kind = #raw::Struct; }
        unsafe impl #parameters #members for #ty where #(#bounds,)* #fields: #members {
            #[inline]
            unsafe fn walk(__at: &mut #raw::Walk, __visitor: &mut #visitor) {
                unsafe { <#fields as #members>::walk(__at, __visitor) }
            }
        }
    }
}

/// The fields as nested pairs. The tree is balanced, to stay far below the recursion limit.
fn tree(raw: &TokenStream, fields: &[Field]) -> TokenStream {
    match fields {
        [] => quote!(()),
        [Field { ty, attrs, .. }] if attrs.flatten => ty.clone(),
        [Field { ty, .. }] => quote!(#raw::Column<#ty>),
        _ => {
            let (head, tail) = fields.split_at(fields.len() / 2);
            let (head, tail) = (tree(raw, head), tree(raw, tail));
            quote!(#raw::Both<#head, #tail>)
        }
    }
}

/// Whether generic code may build and change rows: the author says so, or anyone could by hand.
fn is_open(row: &Row) -> bool {
    let sealed = row.input.attrs.iter().any(|attr| attr.path().is_ident("non_exhaustive"));
    let visible = |field: &Field| reaches_as_far(&field.input.vis, &row.input.vis);
    row.attrs.pod || (!sealed && row.fields.iter().all(visible))
}

fn reaches_as_far(field: &Visibility, row: &Visibility) -> bool {
    // Visibilities that name a module have no rank, and compare by their spelling.
    let rank = |visibility: &Visibility| match visibility {
        Visibility::Inherited => Some(0),
        Visibility::Restricted(to) => {
            ["self", "super", "crate"].iter().position(|word| to.path.is_ident(word))
        }
        Visibility::Public(_) => Some(3),
    };
    match (rank(field), rank(row)) {
        (Some(field), Some(row)) => field >= row,
        (Some(2..), None) | (None, Some(0)) => true,
        _ => field.to_token_stream().to_string() == row.to_token_stream().to_string(),
    }
}
