//! Lets row kernels hold a `pod` struct and its proxies.

use proc_macro2::TokenStream;
use quote::quote;

use super::bounds::Scope;
use crate::ast::Row;
use crate::attr::Derive;

pub fn impls(row: &Row, owned: &Scope) -> TokenStream {
    if !cfg!(feature = "kernel") || !row.attrs.pod {
        return TokenStream::new();
    }
    let (krate, private, ty) = (&row.krate, &row.private, &row.ty);
    let kernel = quote!(#private::kernel);
    let borrowed = owned.with(&row.lifetime);
    let shape = quote!(<#ty as #krate::Soa>::SHAPE);
    let implement =
        |scope: &Scope, target: TokenStream, described: TokenStream, kind: TokenStream| {
            let head = scope.implement(quote!(#kernel::KernelType for #target));
            quote! {
                unsafe #head {
                    const TYPE: &'static #kernel::Type = &#kernel::Type::#described;
                    type Kind = #kernel::kind::#kind;
                }
            }
        };
    let form = |suffix| borrowed.apply(&row.sibling(suffix));
    let scalars = row.attrs.scalars_of.is_some();
    let kind = if scalars { quote!(Scalars) } else { quote!(Row) };

    let mut out = implement(owned, ty.clone(), quote!(Value(#shape)), quote!(Value<Self>));
    out.extend(implement(
        &borrowed,
        form("Columns"),
        quote!(Columns(#shape)),
        quote!(Columns<#ty, Self>),
    ));
    for (suffix, mutable) in [("Ref", false), ("Mut", true)] {
        let described = quote!(Row { shape: #shape, mutable: #mutable, scalars: #scalars });
        out.extend(implement(&borrowed, form(suffix), described, quote!(#kind<#ty, #mutable>)));
    }
    for derive in &row.attrs.derives {
        if let Derive::Assign(name, _) = derive {
            let (op, proxy) =
                (quote::format_ident!("{}", name.trim_end_matches("Assign")), form("Mut"));
            let head =
                borrowed.implement(quote!(#kernel::ForwardsAssign<#kernel::op::#op> for #proxy));
            out.extend(quote!(#head {}));
        }
    }
    out
}
