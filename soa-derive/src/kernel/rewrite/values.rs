//! Constants, variables, casts, and values built from parts.

use quote::{quote, quote_spanned};
use syn::{
    Expr, ExprArray, ExprCast, ExprPath, ExprRepeat, ExprStruct, ExprTuple, Lit, Result, UnOp,
};

use super::{Out, Rewriter, bare, self_name, unsupported};
use crate::ast::member_name;

/// Whether this is a literal, with any signs and `!`s in front.
pub fn is_literal(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(_) => true,
        Expr::Unary(it) => !matches!(it.op, UnOp::Deref(_)) && is_literal(&it.expr),
        _ => false,
    }
}

impl Rewriter<'_> {
    /// An expression that Rust evaluates, so that the device gets exactly its bits.
    pub(super) fn constant(&mut self, expr: &Expr) -> Result<Out> {
        if let Expr::Lit(it) = expr
            && !matches!(it.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_))
        {
            return unsupported(
                expr,
                "a kernel has no text; use a number, or a byte such as `b'a'`",
            );
        }
        let (rust, slot) = self.tie(expr, quote!(#expr));
        let value = if let Expr::Path(_) = expr { quote!(const { #expr }) } else { quote!(#expr) };
        Ok(Out::new(rust, quote_spanned!(slot.span()=> #slot.constant(#value))))
    }

    pub(super) fn path(&mut self, path: &ExprPath) -> Result<Out> {
        let name = path.path.get_ident().filter(|_| path.qself.is_none());
        let name =
            name.map(|name| if name == "self" { self_name(name.span()) } else { name.clone() });
        let k = self.k.clone();
        match name.as_ref().and_then(|name| self.local(name)) {
            Some(local) if local.is_closure => {
                unsupported(path, "a kernel can call a closure, but not pass or store it")
            }
            Some(_) => Ok(Out {
                again: Some(quote!(#name)),
                ..Out::new(quote!(#name), quote!(#k::Expr::Local(#name)))
            }),
            None => {
                Ok(Out { again: Some(quote!(#path)), ..self.constant(&Expr::Path(path.clone()))? })
            }
        }
    }

    pub(super) fn cast(&mut self, cast: &ExprCast) -> Result<Out> {
        // A cast lends its type to a literal, which a slot around the literal would prevent.
        if is_literal(&cast.expr) {
            return self.constant(&Expr::Cast(cast.clone()));
        }
        let mut inner = bare(&cast.expr);
        while let Expr::Unary(it) = inner {
            inner = bare(&it.expr);
        }
        if matches!(inner, Expr::Block(_) | Expr::Loop(_)) {
            return unsupported(
                inner,
                "a kernel cannot cast a block; bind its value with `let` first",
            );
        }
        let (Out { rust, tree, .. }, ty) = (self.expr(&cast.expr)?, &cast.ty);
        let (rust, slot) = self.tie(ty, quote!(#rust as #ty));
        let (k, ty) = (&self.k, Self::type_in(&slot));
        Ok(Out::new(rust, quote!(#k::Expr::Cast(#k::Box::new(#tree), #ty))))
    }

    pub(super) fn tuple(&mut self, tuple: &ExprTuple) -> Result<Out> {
        let ((rust, trees), k) = (self.each(&tuple.elems)?, &self.k);
        Ok(Out::new(quote!((#(#rust,)*)), quote!(#k::Expr::Tuple(#k::vec![#(#trees),*]))))
    }

    pub(super) fn array(&mut self, array: &ExprArray) -> Result<Out> {
        let (rust, trees) = self.each(&array.elems)?;
        let (rust, slot) = self.tie(array, quote!([#(#rust),*]));
        let (k, ty) = (&self.k, Self::type_in(&slot));
        Ok(Out::new(rust, quote!(#k::Expr::Build(#ty, #k::vec![#(#trees),*]))))
    }

    pub(super) fn repeat(&mut self, repeat: &ExprRepeat) -> Result<Out> {
        let (Out { rust, tree, .. }, len) = (self.expr(&repeat.expr)?, &repeat.len);
        let (rust, slot) = self.tie(repeat, quote!([#rust; #len]));
        let (k, ty) = (&self.k, Self::type_in(&slot));
        Ok(Out::new(rust, quote!(#k::Expr::Repeat(#ty, #k::Box::new(#tree)))))
    }

    pub(super) fn structure(&mut self, literal: &ExprStruct) -> Result<Out> {
        let (values, trees) = self.each(literal.fields.iter().map(|field| &field.expr))?;
        let (path, members) = (&literal.path, literal.fields.iter().map(|field| &field.member));
        let names = members.clone().map(member_name);
        let k = self.k.clone();
        let (rest, rest_tree) =
            match literal.rest.as_ref().map(|rest| self.expr(rest)).transpose()? {
                Some(Out { rust, tree, .. }) => {
                    (quote!(..#rust), quote!(#k::Some(#k::Box::new(#tree))))
                }
                None => (quote!(), quote!(#k::None)),
            };
        let (rust, slot) = self.tie(path, quote!(#path { #(#members: #values,)* #rest }));
        let ty = Self::type_in(&slot);
        Ok(Out::new(
            rust,
            quote!(#k::Expr::Struct(#ty, #k::vec![#((#names, #trees)),*], #rest_tree)),
        ))
    }
}
