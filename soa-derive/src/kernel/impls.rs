//! `#[kernel]` on an `impl` block: methods, or an operator.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, Ident, ImplItem, ItemImpl, Path, Result};

use super::{method_twin_name, operator_twin, twin};

pub fn expand(krate: &Path, block: &ItemImpl) -> Result<TokenStream> {
    let ty = &block.self_ty;
    let generics = twin::generics(krate, &block.generics);
    let (parameters, _, bounds) = generics.split_for_impl();
    let functions = block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(function) => Some(function),
        _ => None,
    });
    let lints = twin::lints();

    let Some((path, _)) = &block.trait_ else {
        let twins = functions.map(|function| {
            let twin = twin::function(
                krate,
                &function.sig,
                &function.block,
                &method_twin_name(&function.sig.ident),
            )?;
            let (vis, cfgs) =
                (&function.vis, function.attrs.iter().filter(|attr| attr.path().is_ident("cfg")));
            Ok(quote!(#(#cfgs)* #[doc(hidden)] #[inline(always)] #vis #twin))
        });
        let twins = twins.collect::<Result<TokenStream>>()?;
        return Ok(quote!(#lints impl #parameters #ty #bounds { #twins }));
    };

    let Some((twin_trait, _)) = operator_twin(krate, path, &quote!(#ty)) else {
        let message = "of the traits, `#[kernel]` marks only operators such as `Add` and `MulAssign`; \
                       move these methods to a plain `impl` block";
        return Err(Error::new_spanned(path, message));
    };
    let apply = Ident::new("apply", Span::call_site());
    let twins = functions.map(|function| {
        let cfgs = function.attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
        twin::function(krate, &function.sig, &function.block, &apply)
            .map(|twin| quote!(#(#cfgs)* #[inline(always)] #twin))
    });
    let twins = twins.collect::<Result<TokenStream>>()?;
    let output = block.items.iter().filter(|item| matches!(item, ImplItem::Type(_)));
    Ok(quote!(#lints unsafe impl #parameters #twin_trait> for #ty #bounds { #(#output)* #twins }))
}
