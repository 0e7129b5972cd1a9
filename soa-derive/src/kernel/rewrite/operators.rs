//! Operators.
//!
//! Each keeps the user's own operator in a branch that is never taken, so that rustc infers the same
//! types as in the original.

use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprUnary, Result, UnOp};

use super::values::is_literal;
use super::{Out, Rewriter};
use crate::kernel::{OPERATORS, hidden};
use crate::tokens::{generated, mentions};

const SYMBOLS: [&str; 10] = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];

impl Rewriter<'_> {
    pub(super) fn unary(&mut self, unary: &ExprUnary) -> Result<Out> {
        let (op, whole) = (unary.op, Expr::Unary(unary.clone()));
        let name = match op {
            UnOp::Deref(_) => return self.dereference(&unary.expr),
            _ if is_literal(&whole) => return self.constant(&whole),
            UnOp::Neg(_) => "Neg",
            _ => "Not",
        };
        let Out { rust, tree, .. } = self.expr(&unary.expr)?;
        let (k, marker) = (hidden(self.krate, op.span()), format_ident!("{name}"));
        let (value, callee) = self.twin_call(
            &op,
            quote_spanned!(generated(op.span())=> #k::Unary::<#k::op::#marker>::apply(__operand)),
        );
        let rust = quote!(match #rust { __operand => if false { #op __operand } else { #value } });
        Ok(Out::new(rust, quote!(#k::Expr::Call(#callee, #name, #k::vec![#tree]))))
    }

    pub(super) fn binary(&mut self, binary: &ExprBinary) -> Result<Out> {
        let op = binary.op;
        let (span, k) = (generated(op.span()), hidden(self.krate, op.span()));
        let symbol = quote!(#op).to_string();
        let name = |symbol: &str| SYMBOLS.iter().position(|it| *it == symbol).map(|i| OPERATORS[i]);
        let compound = symbol.strip_suffix('=').and_then(name);
        let (left, right) =
            (self.place(&binary.left, compound.is_some())?, self.expr(&binary.right)?);
        let (a, a_tree, b, b_tree) = (&left.rust, &left.tree, &right.rust, &right.tree);

        if let Some(name) = name(&symbol) {
            let marker = format_ident!("{name}");
            let call =
                quote_spanned!(span=> #k::Binary::<#k::op::#marker, _>::apply(__left, __right));
            let (value, callee) = self.twin_call(&op, call);
            let rust = quote!(match (#a, #b) { (__left, __right) => if false { __left #op __right } else { #value } });
            return Ok(Out::new(
                rust,
                quote!(#k::Expr::Call(#callee, #name, #k::vec![#a_tree, #b_tree])),
            ));
        }
        if let Some(name) = compound {
            return self.compound(binary, name, left, right);
        }
        let operands = quote!(#k::Box::new(#a_tree), #k::Box::new(#b_tree));
        if let BinOp::And(_) | BinOp::Or(_) = op {
            let stops_at = matches!(op, BinOp::Or(_));
            return Ok(Out::new(
                quote!(#a #op #b),
                quote!(#k::Expr::ShortCircuit(#stops_at, #operands)),
            ));
        }
        let (tied, slot) = self.tie(&op, quote!((__left, __right)));
        let rust = if self.probe {
            quote!(match (&#a, &#b) { (__left, __right) => { #tied; *__left #op *__right } })
        } else {
            quote!(#a #op #b)
        };
        let describe = if let BinOp::Eq(_) | BinOp::Ne(_) = op {
            quote_spanned!(span=> equality)
        } else {
            quote_spanned!(span=> order)
        };
        Ok(Out::new(rust, quote_spanned!(span=> #slot.#describe(#symbol, #operands))))
    }

    /// `place += value`. Which side Rust evaluates first depends on their types.
    fn compound(&mut self, binary: &ExprBinary, name: &str, left: Out, right: Out) -> Result<Out> {
        let op = binary.op;
        let (span, k, marker) =
            (generated(op.span()), hidden(self.krate, op.span()), format_ident!("{name}"));
        let (Out { rust: place, tree: place_tree, again }, Out { rust: value, tree, .. }) =
            (left, right);
        let call = quote_spanned!(span=> #k::assign::<#k::op::#marker, _, _, _>(__left, __right));
        let (update, callee) = self.twin_call(&op, call);

        let order = self.tie(&op, quote!()).1;
        let operands = quote!(#k::Box::new(#place_tree), #k::Box::new(#tree));
        let tree = quote!(#k::Expr::Update(#callee, #name, #order.place_first(), #operands));
        let mut learn = quote!(#order.tie(#k::sides(&*__left, &__right).order_of_update()););
        let (before, after, place, tree) = match again {
            None if self.probe => (quote!(), quote!(), place, quote!(#order.if_value_first(#tree))),
            Some(again) if self.probe => (quote!(let _ = &#place;), quote!(), again, tree),
            // Only the indices of a place that can be named again have effects.
            Some(again) if mentions(&again, &|word| word.to_string().starts_with("__index")) => (
                quote! {
                    let #order = #k::Slot::<#k::PlaceFirst<_>>::new();
                    if #order.place_first() { let _ = &#place; }
                },
                quote!(if !#order.place_first() { let _ = &#place; }),
                again,
                tree,
            ),
            _ => {
                learn = quote!();
                (quote!(), quote!(), place, tree)
            }
        };
        let rust = quote!({
            #before
            let __right = #value;
            #after
            match &mut #place { __left => if false { *__left #op __right } else { #learn #update } }
        });
        Ok(Out::new(rust, tree))
    }
}
