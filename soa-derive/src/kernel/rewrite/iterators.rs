//! What a `for` loop runs over.

use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, RangeLimits, Result};

use super::{Out, Rewriter, bare, unsupported};
use crate::kernel::hidden;
use crate::tokens::generated;

impl Rewriter<'_> {
    pub(super) fn iterator(&mut self, expr: &Expr) -> Result<Out> {
        let (span, k) = (generated(expr.span()), hidden(self.krate, expr.span()));
        match bare(expr) {
            Expr::Range(range) => {
                let (Some(start), Some(end), limits) = (&range.start, &range.end, range.limits)
                else {
                    return unsupported(range, "a kernel's range needs both ends");
                };
                let (start, end, inclusive) =
                    (self.expr(start)?, self.expr(end)?, matches!(limits, RangeLimits::Closed(_)));
                let (a, a_tree, b, b_tree) = (start.rust, start.tree, end.rust, end.tree);
                Ok(Out::new(
                    quote!(#a #limits #b),
                    quote!(#k::Items::Range(#a_tree, #b_tree, #inclusive)),
                ))
            }
            Expr::MethodCall(call) if call.method == "iter" || call.method == "iter_mut" => {
                let (Out { rust, tree, .. }, method) =
                    (self.place(&call.receiver, call.method == "iter_mut")?, &call.method);
                let checked =
                    if self.probe { quote_spanned!(span=> (*#k::sequence(&#rust))) } else { rust };
                let rust = self.guarded(
                    call,
                    checked,
                    Vec::new(),
                    |receiver, _| quote!(#receiver.#method()),
                );
                let mutable = method == "iter_mut";
                Ok(Out::new(rust, quote!(#k::Items::Borrowed(#tree, #mutable))))
            }
            Expr::MethodCall(call) if call.method == "into_iter" => {
                let (Out { rust, tree, .. }, method) =
                    (self.iterator(&call.receiver)?, &call.method);
                Ok(Out::new(quote!(::core::iter::IntoIterator::#method(#rust)), tree))
            }
            Expr::MethodCall(call) if is_adapter(call) => {
                let (Out { rust, tree, .. }, method) =
                    (self.iterator(&call.receiver)?, &call.method);
                let (argument, argument_tree) = match call.args.first() {
                    Some(other) if method == "zip" => {
                        self.iterator(other).map(|it| (it.rust, it.tree))?
                    }
                    Some(count) => self.expr(count).map(|it| (it.rust, it.tree))?,
                    None => Default::default(),
                };
                let argument = if method == "step_by" {
                    self.or_fail(quote!(#k::step(#argument)))
                } else {
                    argument
                };
                let build = format_ident!("{method}");
                Ok(Out::new(
                    quote!(::core::iter::Iterator::#method(#rust, #argument)),
                    quote!(#k::Items::#build(#tree, #argument_tree)),
                ))
            }
            Expr::MethodCall(call) if is_iterator(&call.receiver) => unsupported(
                &call.method,
                "a kernel's iterators have `rev`, `enumerate`, `zip`, `step_by`, `skip`, `take` and `copied`; do the rest in the loop's body",
            ),
            other => {
                let Out { rust, tree, .. } = self.expr(other)?;
                Ok(Out::new(
                    quote_spanned!(span=> #k::owned_sequence(#rust)),
                    quote!(#k::Items::Of(#tree)),
                ))
            }
        }
    }
}

fn is_adapter(call: &syn::ExprMethodCall) -> bool {
    let names = ["rev", "enumerate", "zip", "step_by", "skip", "take", "copied"];
    names.iter().any(|name| call.method == name) && is_iterator(&call.receiver)
}

fn is_iterator(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Range(_) => true,
        Expr::MethodCall(call) => {
            ["iter", "iter_mut", "into_iter"].iter().any(|name| call.method == name)
                || is_adapter(call)
        }
        _ => false,
    }
}
