//! Searches and rewrites of token streams.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;

/// Whether any identifier in `tokens` passes `test`.
pub fn mentions(tokens: impl ToTokens, test: &dyn Fn(&Ident) -> bool) -> bool {
    tokens.into_token_stream().into_iter().any(|tree| match tree {
        TokenTree::Ident(ident) => test(&ident),
        TokenTree::Group(group) => mentions(group.stream(), test),
        _ => false,
    })
}

/// Whether two identifiers are the same, with or without `r#`.
pub fn same_name(a: &Ident, b: &Ident) -> bool {
    a.unraw() == b.unraw()
}

/// `name`, lengthened until it hides nothing that `tokens` mention.
pub fn fresh(tokens: &impl ToTokens, name: &str) -> Ident {
    let fresh = Ident::new(name, Span::call_site());
    let taken = mentions(tokens, &|ident| same_name(ident, &fresh));
    if taken { self::fresh(tokens, &format!("{name}_")) } else { fresh }
}

/// Whether `tokens` hold `name!(..)`, with any brackets, at any depth.
pub fn calls_macro(tokens: impl ToTokens) -> bool {
    let mut after_bang = false;
    tokens.into_token_stream().into_iter().any(|tree| {
        let found = matches!(&tree, TokenTree::Group(it) if after_bang || calls_macro(it.stream()));
        after_bang = matches!(&tree, TokenTree::Punct(it) if it.as_char() == '!');
        found
    })
}

/// Spells out `Self`, which would mean another type inside a proxy.
pub fn replace_self(tokens: impl ToTokens, row: &TokenStream) -> TokenStream {
    let replace = |tree| match tree {
        TokenTree::Ident(ident) if ident == "Self" => row.clone(),
        TokenTree::Group(old) => {
            let mut new = Group::new(old.delimiter(), replace_self(old.stream(), row));
            new.set_span(old.span());
            new.into_token_stream()
        }
        other => other.into_token_stream(),
    };
    tokens.into_token_stream().into_iter().map(replace).collect()
}

/// The same place in the source, marked as generated so that lints pass over it.
pub fn generated(span: Span) -> Span {
    Span::call_site().located_at(span)
}
