//! Patterns.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Ident, Lit, Pat, PatIdent, RangeLimits, Result};

use super::{Local, Rewriter, bare, unsupported};
use crate::ast::member_name;
use crate::kernel::hidden;
use crate::tokens::generated;

pub struct Bound {
    pub rust: TokenStream,
    pub tree: TokenStream,
    /// Statements that declare the pattern's variables for the tree.
    pub variables: TokenStream,
}

pub fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}

impl Rewriter<'_> {
    /// Rewrites a pattern, and brings its variables into scope.
    ///
    /// A macro cannot tell whether a name binds or is a constant. It takes a capitalised name in a
    /// pattern that `can_fail` for a constant, and writes each so that a wrong guess does not compile.
    pub(super) fn pattern(&mut self, pattern: &Pat, can_fail: bool) -> Result<Bound> {
        let mut variables = TokenStream::new();
        let (rust, tree) = self.subpattern(pattern, can_fail, &mut variables)?;
        Ok(Bound { rust, tree, variables })
    }

    fn subpattern(
        &mut self,
        pattern: &Pat,
        can_fail: bool,
        variables: &mut TokenStream,
    ) -> Result<(TokenStream, TokenStream)> {
        let k = self.k.clone();
        let mut list =
            |it: &mut Self, parts: &mut dyn Iterator<Item = &Pat>| -> Result<(Vec<_>, Vec<_>)> {
                parts.map(|part| it.subpattern(part, can_fail, variables)).collect()
            };
        let parts = |trees: Vec<TokenStream>| quote!(#k::Pattern::Parts(#k::vec![#(#trees),*]));
        Ok(match pattern {
            Pat::Wild(_) => (quote!(_), quote!(#k::Pattern::Any)),
            Pat::Rest(_) => (quote!(..), quote!(#k::Pattern::Rest)),
            Pat::Paren(it) => return self.subpattern(&it.pat, can_fail, variables),
            Pat::Ident(PatIdent {
                ident, by_ref: None, mutability: None, subpat: None, ..
            }) if can_fail && is_capitalised(ident) => {
                let tree = if ident == "None" {
                    quote!({ let _: #k::Option<()> = #ident; #k::Pattern::None })
                } else {
                    self.equal_to(pattern)?
                };
                (quote!(#ident), tree)
            }
            Pat::Ident(it) => self.binding(it, can_fail, variables)?,
            Pat::Path(it)
                if it
                    .path
                    .segments
                    .iter()
                    .rev()
                    .take(2)
                    .map(|part| &part.ident)
                    .eq(["None", "Option"].iter()) =>
            {
                (quote!(#it), quote!({ let _: #k::Option<()> = #it; #k::Pattern::None }))
            }
            Pat::Lit(_) | Pat::Path(_) => (quote!(#pattern), self.equal_to(pattern)?),
            Pat::Range(it) => {
                let end = |end: &Option<Box<Expr>>| match end {
                    Some(end) => self.limit(end).map(|limit| quote!(#k::Some(#limit))),
                    None => Ok(quote!(#k::None)),
                };
                let (start, end, inclusive) =
                    (end(&it.start)?, end(&it.end)?, matches!(it.limits, RangeLimits::Closed(_)));
                (quote!((#pattern)), quote!(#k::Pattern::Range(#start, #end, #inclusive)))
            }
            Pat::Reference(it) => {
                let ((rust, tree), mutable) =
                    (self.subpattern(&it.pat, can_fail, variables)?, it.mutability);
                let and = it.and_token;
                (quote!(#and #mutable (#rust)), quote!(#k::Pattern::Deref(#k::Box::new(#tree))))
            }
            Pat::Tuple(it) => list(self, &mut it.elems.iter())
                .map(|(rust, trees)| (quote!((#(#rust,)*)), parts(trees)))?,
            Pat::Slice(it) => list(self, &mut it.elems.iter())
                .map(|(rust, trees)| (quote!([#(#rust),*]), parts(trees)))?,
            Pat::TupleStruct(it) => {
                let ((rust, trees), path) = (list(self, &mut it.elems.iter())?, &it.path);
                (quote!(#path(#(#rust),*)), parts(trees))
            }
            Pat::Struct(it) => {
                let (rust, trees) = list(self, &mut it.fields.iter().map(|field| &*field.pat))?;
                let (path, rest, members) =
                    (&it.path, &it.rest, it.fields.iter().map(|field| &field.member));
                let names = members.clone().map(member_name);
                (
                    quote!(#path { #(#members: #rust,)* #rest }),
                    quote!(#k::Pattern::Fields(#k::vec![#((#names, #trees)),*])),
                )
            }
            Pat::Or(it) => {
                let before = self.locals.len();
                let (rust, trees) = list(self, &mut it.cases.iter())?;
                if self.locals.len() > before {
                    return unsupported(
                        pattern,
                        "in a kernel, alternatives cannot bind names; write an arm for each",
                    );
                }
                (quote!((#(#rust)|*)), quote!(#k::Pattern::Or(#k::vec![#(#trees),*])))
            }
            _ => {
                return unsupported(
                    pattern,
                    "a kernel cannot hold this kind of pattern; bind a name, and test it with `if`",
                );
            }
        })
    }

    fn binding(
        &mut self,
        binding: &PatIdent,
        can_fail: bool,
        variables: &mut TokenStream,
    ) -> Result<(TokenStream, TokenStream)> {
        let PatIdent { by_ref, mutability, ident, subpat, .. } = binding;
        let k = self.k.clone();
        let (inner, inner_tree) = match subpat.as_ref().map(|(_, inner)| &**inner) {
            Some(Pat::Rest(_)) => {
                return unsupported(
                    binding,
                    "a kernel cannot bind the rest; take it with `&values[a..b]`",
                );
            }
            Some(inner) => self.subpattern(inner, can_fail, variables)?,
            None => (quote!(_), quote!(#k::Pattern::Any)),
        };
        let (id, text, borrows) = (self.id(), ident.unraw().to_string(), by_ref.is_some());
        self.locals.push(Local { name: ident.clone(), is_closure: false });
        variables.extend(quote!(let #ident = #k::Variable(#id, #text);));
        // Before 2024, `mut` on a name makes it take a copy even where a reference is matched.
        let copies = by_ref.is_none() && mutability.is_some();
        let tree = quote!(#k::Pattern::Bind { variable: #k::Variable(#id, #text), borrows: #borrows, copies: #copies, inner: #k::Box::new(#inner_tree) });
        Ok((quote!(#by_ref #mutability #ident @ #inner), tree))
    }

    fn equal_to(&self, pattern: &Pat) -> Result<TokenStream> {
        let (limit, k) = (self.limit(&syn::parse2(pattern.to_token_stream())?)?, &self.k);
        Ok(quote!(#k::Pattern::Equal(#limit)))
    }

    /// A literal or a constant that a value is compared with.
    fn limit(&self, limit: &Expr) -> Result<TokenStream> {
        let (span, k) = (generated(limit.span()), hidden(self.krate, limit.span()));
        let (negative, magnitude) = match bare(limit) {
            Expr::Unary(it) => (true, bare(&it.expr)),
            other => (false, other),
        };
        let bits: u128 = match magnitude {
            Expr::Path(_) => {
                return Ok(quote_spanned!(span=> #k::Limit::constant(const { #limit })));
            }
            Expr::Lit(ExprLit { lit: Lit::Bool(it), .. }) => it.value.into(),
            Expr::Lit(ExprLit { lit: Lit::Byte(it), .. }) => it.value().into(),
            Expr::Lit(ExprLit { lit: Lit::Int(it), .. }) if !it.suffix().starts_with('f') => {
                match it.base10_digits().strip_prefix('-') {
                    Some(_) => it.base10_parse::<i128>()? as u128,
                    None => it.base10_parse()?,
                }
            }
            _ => {
                return unsupported(
                    limit,
                    "a kernel's patterns compare integers, `bool`s and enums; test this with `if`",
                );
            }
        };
        let bits = if negative { bits.wrapping_neg() } else { bits };
        Ok(quote!(#k::Limit(#bits)))
    }
}
