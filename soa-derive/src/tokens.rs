//! Searches and rewrites of token streams.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::DeriveInput;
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

/// The identifiers in a struct, which a generated name must not hide.
pub struct Names(Vec<String>);

impl Names {
    pub fn of(input: &DeriveInput) -> Self {
        fn collect(tokens: TokenStream, names: &mut Vec<String>) {
            for tree in tokens {
                match tree {
                    TokenTree::Ident(ident) => names.push(ident.to_string()),
                    TokenTree::Group(group) => collect(group.stream(), names),
                    _ => {}
                }
            }
        }
        let mut names = Vec::new();
        collect(input.to_token_stream(), &mut names);
        Self(names)
    }

    /// `name`, lengthened until it hides none of them.
    pub fn fresh(&self, name: &str) -> Ident {
        if self.0.iter().any(|taken| taken.strip_prefix("r#").unwrap_or(taken) == name) {
            self.fresh(&format!("{name}_"))
        } else {
            Ident::new(name, Span::call_site())
        }
    }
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
