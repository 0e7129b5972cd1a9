//! The standard macros that a kernel can use.

use quote::quote;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, ExprLit, Lit, Macro, Pat, Result, Token, parse_quote, parse_quote_spanned};

use super::{Out, Rewriter, bare, unsupported};
use crate::tokens::generated;

impl Rewriter<'_> {
    pub(super) fn macro_call(&mut self, call: &Macro) -> Result<Out> {
        let last = &call.path.segments.last().expect("a path has a segment").ident;
        let is_standard = call.path.segments.len() == 1
            || ["std", "core"].iter().any(|it| call.path.segments[0].ident == it);
        let (name, span) =
            (if is_standard { last.to_string() } else { String::new() }, generated(last.span()));
        let operands = match &*name {
            "matches" => {
                let rewritten = call.parse_body_with(matches_as_match)?;
                return self.expr(&rewritten);
            }
            "panic" | "unreachable" | "todo" | "unimplemented" => 0,
            "assert" => 1,
            "assert_eq" | "assert_ne" => 2,
            _ if name.starts_with("debug_assert") => {
                return unsupported(
                    &call.path,
                    "a kernel does the same in every profile; use `assert!`",
                );
            }
            _ => {
                let message = "a kernel can use only `assert!`, `assert_eq!`, `assert_ne!`, `panic!`, `unreachable!` and \
                               `matches!`; for code of your own, write a function marked `#[kernel]`";
                return unsupported(&call.path, message);
            }
        };
        let arguments: Vec<_> = call
            .parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?
            .into_iter()
            .collect();
        let Some((operands, rest)) = arguments.split_at_checked(operands) else {
            return unsupported(call, "this macro needs more arguments");
        };
        let test: Option<Expr> = match operands {
            [] => None,
            [test] => Some(test.clone()),
            [a, b, ..] if name == "assert_eq" => Some(parse_quote_spanned!(span=> (#a) == (#b))),
            [a, b, ..] => Some(parse_quote_spanned!(span=> (#a) != (#b))),
        };
        let message = match rest.first().map(bare) {
            Some(Expr::Lit(ExprLit { lit: Lit::Str(text), .. })) => text.value(),
            _ if test.is_some() => format!("assertion failed: {name}!({})", call.tokens),
            _ => format!("reached `{name}!`"),
        };

        let k = self.k.clone();
        let fail = Out::new(
            quote!(break '__function #k::Err(#k::Cause::Panic(#message))),
            quote!(#k::Expr::Fail(#message)),
        );
        let Some(test) = test else { return Ok(fail) };
        let (Out { rust, tree, .. }, fail, fail_tree) = (self.expr(&test)?, fail.rust, fail.tree);
        let branch = quote!(#k::Branch(#k::vec![#k::Test::True(#tree)], #k::Expr::UNIT));
        Ok(Out::new(
            quote!(if #rust {} else { #fail }),
            quote!(#k::Expr::If(#k::Box::new(#branch), #k::Box::new(#fail_tree))),
        ))
    }
}

fn matches_as_match(input: ParseStream) -> Result<Expr> {
    let (value, _comma): (Expr, Token![,]) = (input.parse()?, input.parse()?);
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard = input
        .parse::<Option<Token![if]>>()?
        .map(|_| input.parse::<Expr>())
        .transpose()?
        .map(|guard| quote!(if #guard));
    input.parse::<Option<Token![,]>>()?;
    Ok(parse_quote!(match (#value) { #pattern #guard => true, _ => false }))
}
