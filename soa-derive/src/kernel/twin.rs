//! The twin of one function.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Block, Error, FnArg, Generics, Ident, Item, Pat, Path, Receiver, ReceiverKind, Result,
    ReturnType, Safety, Signature, Stmt, Type, TypeParamBound, WherePredicate, parse_quote,
    parse_quote_spanned,
};

use super::rewrite::{self, Parameter};
use super::{hidden, operator_twin};
use crate::tokens::{generated, mentions};

/// The copies repeat the user's code, and would repeat its warnings.
pub fn lints() -> TokenStream {
    quote! {
        #[allow(
            unused, non_snake_case, irrefutable_let_patterns, unreachable_pub, unused_qualifications, unused_results,
            mismatched_lifetime_syntaxes, trivial_numeric_casts,
            clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction
        )]
    }
}

/// The user's generics, with the twin of each operator bound beside it.
pub fn generics(krate: &Path, own: &Generics) -> Generics {
    let k = hidden(krate, Span::call_site());
    let inline =
        own.type_params().map(|parameter| (parameter.ident.to_token_stream(), &parameter.bounds));
    let clauses =
        own.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(|predicate| {
            match predicate {
                WherePredicate::Type(it) => Some((it.bounded_ty.to_token_stream(), &it.bounds)),
                _ => None,
            }
        });
    let mut added: Vec<WherePredicate> = own
        .type_params()
        .map(|syn::TypeParam { ident, .. }| parse_quote!(#ident: #k::KernelType))
        .collect();
    for (ty, bounds) in inline.chain(clauses) {
        for bound in bounds {
            let TypeParamBound::Trait(bound) = bound else { continue };
            let compares =
                |name: &Ident| ["PartialEq", "Eq", "PartialOrd", "Ord"].iter().any(|it| name == it);
            if let Some((twin, output)) = operator_twin(krate, &bound.path, &ty) {
                let output = output.map(|output| quote!(, Output = #output));
                added.push(parse_quote!(#ty: #twin #output>));
            } else if bound.path.segments.last().is_some_and(|last| compares(&last.ident)) {
                added.push(parse_quote!(#ty: #k::Comparable<Base = #ty> + #k::Leaf));
            }
        }
    }
    let mut all = own.clone();
    all.make_where_clause().predicates.extend(added);
    all
}

/// `fn name(..) -> Called<..> { .. }`
pub fn function(
    krate: &Path,
    signature: &Signature,
    body: &Block,
    name: &Ident,
) -> Result<TokenStream> {
    check(signature, body)?;
    let k = hidden(krate, Span::call_site());
    let (mut inputs, mut parameters) = (Vec::new(), Vec::new());
    let own_type = receiver_type(signature.receiver());
    for (i, input) in signature.inputs.iter().enumerate() {
        parameters.push(match input {
            FnArg::Receiver(it) => {
                let (ty, token) = (&own_type, it.self_token);
                inputs.push(quote!(#token: #ty));
                let (name, mutable) = (rewrite::self_name(token.span), it.mutability);
                Parameter { pattern: parse_quote!(#mutable #name), ty, argument: quote!(#token) }
            }
            FnArg::Typed(it) => {
                let (ty, name) = (&it.ty, format_ident!("__argument{i}"));
                inputs.push(quote!(#name: #ty));
                Parameter { pattern: Pat::clone(&it.pat), ty, argument: quote!(#name) }
            }
        });
    }
    let output = match &signature.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, ty) => quote!(#ty),
    };

    // Items are in scope in the whole body, so both copies can share them.
    let (items, statements): (Vec<_>, Vec<_>) =
        body.stmts.iter().cloned().partition(|it| matches!(it, Stmt::Item(_)));
    let own_name = signature
        .receiver()
        .is_none()
        .then_some(&signature.ident)
        .filter(|_| name.to_string().starts_with("twin_"));
    let copies = rewrite::function(krate, own_name, &parameters, &output, &statements)?;
    let (native, probe, slots, patterns, tree) =
        (copies.native, copies.probe, copies.slots, copies.patterns, copies.tree);

    let type_of = |ty: &dyn ToTokens| {
        let (span, k) = (generated(ty.span()), hidden(krate, ty.span()));
        quote_spanned!(span=> #k::type_of::<#ty>())
    };
    let (types, output_type) = (parameters.iter().map(|it| type_of(it.ty)), type_of(&output));
    let generics = generics(krate, &signature.generics);
    let bounds = &generics.where_clause;
    Ok(quote! {
        fn #name #generics (#(#inputs),*) -> #k::Called<#output, impl #k::Describe> #bounds {
            use #k::methods::*;
            #(#items)*
            let __describe = || {
                #slots
                // It is type-checked and never run. After `never`, it is not borrow-checked either.
                let _ = || { #k::never(); #probe };
                #k::Function { types: #k::vec![#(#types),*], output: #output_type, patterns: #patterns, body: #tree }
            };
            let __outcome = #native;
            unsafe { #k::called(__outcome, __describe) }
        }
    })
}

/// The type of `self`.
fn receiver_type(receiver: Option<&Receiver>) -> Type {
    let span = receiver.map_or_else(Span::call_site, |it| it.self_token.span);
    match receiver.map(|it| &it.kind) {
        Some(ReceiverKind::Typed(_, ty)) => Type::clone(ty),
        Some(ReceiverKind::Reference(and, lifetime, mutable)) => {
            parse_quote_spanned!(span=> #and #lifetime #mutable Self)
        }
        _ => parse_quote_spanned!(span=> Self),
    }
}

fn check(signature: &Signature, body: &Block) -> Result<()> {
    let refuse = |tokens: &dyn ToTokens, message: &str| Err(Error::new_spanned(tokens, message));
    if let Some(token) = &signature.asyncness {
        return refuse(token, "a kernel cannot be `async`; use `queue` to go on without waiting");
    }
    if let Safety::Unsafe(token) = &signature.safety {
        return refuse(token, "a kernel is safe code; remove `unsafe`");
    }
    if let Some(input) =
        signature.inputs.iter().find(|input| mentions(input, &|word| word == "impl"))
    {
        return refuse(
            input,
            "a kernel cannot take `impl Trait`; name a type parameter, as in `fn f<T: Copy>(x: T)`",
        );
    }
    let other_item = |it: &&Stmt| matches!(it, Stmt::Item(item) if !matches!(item, Item::Const(_) | Item::Use(_)));
    if let Some(item) = body.stmts.iter().find(other_item) {
        return refuse(
            item,
            "only `const` and `use` items can stand in a kernel; move this one out of it",
        );
    }
    let inputs = &signature.inputs;
    check_attributes(quote!(#inputs #body))
}

/// Refuses attributes that could change what the code does: a macro sees `cfg` unevaluated.
fn check_attributes(tokens: TokenStream) -> Result<()> {
    const HARMLESS: [&str; 7] = ["allow", "expect", "warn", "deny", "doc", "rustfmt", "inline"];
    let mut after_pound = false;
    for token in tokens {
        if let TokenTree::Group(group) = &token {
            let first =
                group.stream().into_iter().next().map(|word| word.to_string()).unwrap_or_default();
            if after_pound
                && group.delimiter() == Delimiter::Bracket
                && !HARMLESS.contains(&&*first)
            {
                let message = "a kernel cannot hold this attribute; put it on a `const` outside, and test that with `if`";
                return Err(Error::new(group.span(), message));
            }
            check_attributes(group.stream())?;
        }
        after_pound = matches!(&token, TokenTree::Punct(p) if p.as_char() == '#' || after_pound && p.as_char() == '!');
    }
    Ok(())
}
