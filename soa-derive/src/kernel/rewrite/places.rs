//! Fields, indices, borrows and assignments.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprAssign, ExprField, ExprIndex, ExprReference, Ident, RangeLimits, Result};

use super::{Out, Rewriter, bare, unsupported};
use crate::ast::member_name;
use crate::kernel::hidden;
use crate::tokens::generated;

impl Rewriter<'_> {
    /// Any expression, where the context tells whether it is written to.
    pub(super) fn place(&mut self, expr: &Expr, writes: bool) -> Result<Out> {
        match bare(expr) {
            Expr::Field(it) => self.field(it, writes),
            Expr::Index(it) => self.index(it, writes),
            other => self.expr(other),
        }
    }

    fn field(&mut self, field: &ExprField, writes: bool) -> Result<Out> {
        let (Out { rust, tree, again }, member, k) =
            (self.place(&field.base, writes)?, &field.member, &self.k);
        let name = member_name(member);
        let tree = quote!(#k::Expr::Field(#k::Box::new(#tree), #name));
        Ok(Out {
            again: again.map(|base| quote!((#base.#member))),
            ..Out::new(quote!(#rust.#member), tree)
        })
    }

    pub(super) fn dereference(&mut self, operand: &Expr) -> Result<Out> {
        let (Out { rust, tree, again }, k) = (self.expr(operand)?, &self.k);
        let tree = quote!(#k::Expr::Deref(#k::Box::new(#tree)));
        Ok(Out { again: again.map(|base| quote!((*#base))), ..Out::new(quote!(*#rust), tree) })
    }

    pub(super) fn borrow(&mut self, borrow: &ExprReference) -> Result<Out> {
        let (Out { rust, tree, .. }, token, k) =
            (self.place(&borrow.expr, borrow.mutability.is_some())?, borrow.mutability, &self.k);
        let mutable = token.is_some();
        Ok(Out::new(quote!(&#token #rust), quote!(#k::Expr::Borrow(#k::Box::new(#tree), #mutable))))
    }

    fn new_index(&mut self) -> Ident {
        let name = format_ident!("__index{}", self.id());
        self.frame.indices.push_mut(name).clone()
    }

    /// The index is checked against the base's length and kept in a variable, so that the result is
    /// still a place, and one that can be named again.
    fn index(&mut self, index: &ExprIndex, writes: bool) -> Result<Out> {
        let Out { rust: base, tree: base_tree, again } = self.place(&index.expr, writes)?;
        let (span, k) = (generated(index.expr.span()), hidden(self.krate, index.expr.span()));
        if let Expr::Range(syn::ExprRange { start: None, end: None, .. }) = bare(&index.index) {
            let tree = quote!(#k::Expr::Part(#k::Box::new(#base_tree), #k::None, #k::None, false));
            return Ok(Out {
                again: again.map(|base| quote!((#base[..]))),
                ..Out::new(quote!(#base[..]), tree)
            });
        }
        let (first, second) = (self.new_index(), self.new_index());
        let (position, kept, from_kept, tree) = if let Expr::Range(range) = bare(&index.index) {
            let mut bound = |end: &Option<Box<Expr>>| -> Result<_> {
                Ok(match end.as_ref().map(|end| self.expr(end)).transpose()? {
                    Some(Out { rust, tree, .. }) => {
                        (quote!(#k::Some(#rust)), quote!(#k::Some(#k::Box::new(#tree))))
                    }
                    None => (quote!(#k::None), quote!(#k::None)),
                })
            };
            let ((start, start_tree), (end, end_tree)) = (bound(&range.start)?, bound(&range.end)?);
            let inclusive = matches!(range.limits, RangeLimits::Closed(_));
            let tree = quote!(#k::Expr::Part(#k::Box::new(#base_tree), #start_tree, #end_tree, #inclusive));
            (
                quote!(#k::Part(#start, #end, #inclusive)),
                quote!((#first, #second)),
                quote!(#first..#second),
                tree,
            )
        } else {
            let Out { rust, tree, .. } = self.expr(&index.index)?;
            let tree = quote!(#k::Expr::Index(#k::Box::new(#base_tree), #k::Box::new(#tree)));
            (quote!(#k::At(#rust)), quote!(#first), quote!(#first), tree)
        };
        let check = |of: TokenStream| {
            let checked = self.or_fail(quote_spanned!(span=> #position.check(#k::length(&#of))));
            quote!({ #kept = #checked; #from_kept })
        };
        let borrow = if writes { quote!(&mut) } else { quote!(&) };
        let is_range = matches!(bare(&index.index), Expr::Range(_));
        Ok(match again {
            Some(again) if !is_range => {
                let position = check(again.clone());
                Out {
                    again: Some(quote!((#again[#from_kept]))),
                    ..Out::new(quote!(#base[#position]), tree)
                }
            }
            // The bounds may read the base, so they come ahead of a mutable borrow of it.
            Some(again) if writes => {
                let position = check(again.clone());
                Out::new(quote!(*{ let _ = &#base; #position; &mut #again[#from_kept] }), tree)
            }
            _ => {
                let position = check(quote!(*__base));
                Out::new(
                    quote!(*match #borrow #base { __base => { #position; #borrow __base[#from_kept] } }),
                    tree,
                )
            }
        })
    }

    pub(super) fn assign(&mut self, assign: &ExprAssign) -> Result<Out> {
        let ((left, target), Out { rust, tree, .. }) =
            (self.target(&assign.left)?, self.expr(&assign.right)?);
        let k = &self.k;
        Ok(Out::new(
            quote!(#left = #rust),
            quote!(#k::Expr::Assign(#k::Box::new(#target), #k::Box::new(#tree))),
        ))
    }

    /// The left of an assignment: a place, `_`, or a tuple or array of those.
    fn target(&mut self, left: &Expr) -> Result<(TokenStream, TokenStream)> {
        let k = self.k.clone();
        let parts = match bare(left) {
            Expr::Infer(_) => return Ok((quote!(_), quote!(#k::Target::Nothing))),
            Expr::Tuple(it) => &it.elems,
            Expr::Array(it) => &it.elems,
            Expr::Struct(_) | Expr::Call(_) => {
                return unsupported(left, "a kernel takes a struct apart only with `let`");
            }
            place => {
                return self
                    .place(place, true)
                    .map(|Out { rust, tree, .. }| (rust, quote!(#k::Target::Place(#tree))));
            }
        };
        let (rust, trees): (Vec<_>, Vec<_>) =
            parts.iter().map(|part| self.target(part)).collect::<Result<_>>()?;
        let rust = if let Expr::Tuple(_) = bare(left) {
            quote!((#(#rust,)*))
        } else {
            quote!([#(#rust),*])
        };
        Ok((rust, quote!(#k::Target::Parts(#k::vec![#(#trees),*]))))
    }
}
