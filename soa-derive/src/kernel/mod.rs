//! `#[kernel]`.
//!
//! A marked function stays as it is, and gains a twin. The twin runs a copy of the body in which
//! arithmetic wraps and failures are returned, and its result type leads to a description of the
//! body, with the types that rustc inferred, from which soa-gpu writes device source.

mod entry;
mod forms;
mod impls;
mod rewrite;
mod twin;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{Error, Ident, Item, ItemFn, Path, Result, parse_quote};

use crate::tokens::generated;

pub fn expand(attributes: TokenStream, tokens: TokenStream) -> TokenStream {
    let mut krate: Path = parse_quote!(::soa_gpu);
    let mut forms = Vec::new();
    let parser = syn::meta::parser(|meta| {
        if let Some(name) = meta.path.get_ident().filter(|it| *it == "map" || *it == "combine") {
            forms.push(name.clone());
            return Ok(());
        }
        if !meta.path.is_ident("crate") {
            return Err(meta.error(
                "unknown attribute; `#[kernel]` takes `map`, `combine` and `crate = path`",
            ));
        }
        meta.value()?.parse().map(|path| krate = path)
    });
    let added = parser.parse2(attributes).and_then(|()| match syn::parse2(tokens.clone())? {
        Item::Fn(function) => free_function(&krate, &function, &forms),
        _ if let Some(form) = forms.first() => {
            Err(Error::new(form.span(), format!("`{form}` is for a function outside any `impl`")))
        }
        Item::Impl(block) => impls::expand(&krate, &block),
        _ => Err(Error::new(Span::call_site(), "`#[kernel]` marks a function or an `impl` block")),
    });
    let added = added.unwrap_or_else(Error::into_compile_error);
    // A program may call only the twin.
    quote!(#[allow(dead_code)] #tokens #added)
}

/// A struct with the function's name carries its twin, so that one `use` imports both.
fn free_function(krate: &Path, function: &ItemFn, forms: &[Ident]) -> Result<TokenStream> {
    let (vis, name) = (&function.vis, &function.sig.ident);
    let twin_name = free_twin_name(function.sig.inputs.len(), Span::call_site());
    let twin = twin::function(krate, &function.sig, &function.block, &twin_name)?;
    let entry = entry::functions(krate, &function.sig, &twin_name);
    let form = match forms {
        [] => TokenStream::new(),
        [form] => forms::expand(krate, &function.sig, &twin_name, form)?,
        [_, second, ..] => {
            return Err(Error::new(second.span(), "a function takes one of `map` and `combine`"));
        }
    };
    let doc = format!("The kernel form of [`{name}()`].", name = name.unraw());
    let lints = twin::lints();
    Ok(quote! {
        #[doc = #doc]
        #[allow(non_camel_case_types, dead_code)]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        #vis struct #name {}

        #lints
        impl #name {
            #[doc(hidden)]
            #[inline(always)]
            #vis #twin
            #entry
        }

        #lints
        const _: () = { #form };
    })
}

/// The twin of a free function. It is named by its arity, so that soa-gpu can offer a stand-in for
/// an unmarked function, whose bound explains the mistake.
fn free_twin_name(arity: usize, span: Span) -> Ident {
    format_ident!("twin_{arity}", span = generated(span))
}

/// The twin of a method. The name reads as advice in rustc's "no method named" error.
fn method_twin_name(method: &Ident) -> Ident {
    format_ident!("{}_in_an_impl_marked_kernel", method.unraw(), span = generated(method.span()))
}

/// The path of soa-gpu's hidden interface, placed at `span` so that errors about it point there.
fn hidden(krate: &Path, span: Span) -> TokenStream {
    let relocate = |mut token: proc_macro2::TokenTree| {
        token.set_span(token.span().located_at(span));
        token
    };
    quote!(#krate::__private).into_iter().map(relocate).collect()
}

/// The operators that can be marked, by the name of their trait.
const OPERATORS: [&str; 10] =
    ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];

/// The twin of an operator trait such as `Mul<f32>`, less its closing `>`, and its result if it has one.
fn operator_twin(
    krate: &Path,
    path: &Path,
    on: &TokenStream,
) -> Option<(TokenStream, Option<TokenStream>)> {
    let last = path.segments.last()?;
    let k = hidden(krate, last.ident.span());
    let name = last.ident.to_string();
    let mut right = on.clone();
    if let syn::PathArguments::AngleBracketed(list) = &last.arguments
        && let Some(syn::GenericArgument::Type(ty)) = list.args.first()
    {
        right = quote!(#ty);
    }
    let op = format_ident!("{}", name.trim_end_matches("Assign"));
    if name == "Neg" || name == "Not" {
        Some((quote!(#k::Unary<#k::op::#op), Some(quote!(<#on as ::core::ops::#op>::Output))))
    } else if OPERATORS.contains(&&*name) {
        Some((
            quote!(#k::Binary<#k::op::#op, #right),
            Some(quote!(<#on as ::core::ops::#op<#right>>::Output)),
        ))
    } else {
        OPERATORS
            .iter()
            .any(|known| op == known)
            .then(|| (quote!(#k::Assign<#k::op::#op, #right), None))
    }
}
