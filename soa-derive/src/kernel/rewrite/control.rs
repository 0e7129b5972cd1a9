//! Blocks, branches and loops.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{
    BinOp, Block, Expr, ExprBlock, ExprBreak, ExprContinue, ExprForLoop, ExprIf, ExprMatch,
    ExprReturn, Label, Lifetime, Local, Pat, Result, Stmt,
};

use super::patterns::Bound;
use super::{Out, Rewriter, bare, unsupported};

impl Rewriter<'_> {
    pub(super) fn block(&mut self, statements: &[Stmt]) -> Result<Out> {
        self.scoped(|it| {
            let k = it.k.clone();
            let (mut rust, mut steps, mut last) = (TokenStream::new(), TokenStream::new(), quote!(#k::Expr::UNIT));
            for (i, statement) in statements.iter().enumerate() {
                let (out, semicolon) = match statement {
                    Stmt::Local(local) => {
                        let (code, step) = it.declaration(local)?;
                        rust.extend(code);
                        steps.extend(step);
                        continue;
                    }
                    Stmt::Item(item) => return unsupported(item, "move this item to the top level of the function"),
                    Stmt::Expr(expr, semicolon) => (it.expr(expr)?, semicolon),
                    Stmt::Macro(call) => (it.macro_call(&call.mac)?, &call.semi_token),
                };
                let Out { rust: code, tree, .. } = out;
                if semicolon.is_none() && i + 1 == statements.len() {
                    rust.extend(code);
                    last = tree;
                } else {
                    // With no semicolon, a statement has the type `()`.
                    rust.extend(if semicolon.is_some() { quote!(#code;) } else { quote!(let () = #code;) });
                    steps.extend(quote!(__statements.push(#k::Statement::Expr(#tree));));
                }
            }
            let tree = quote!({ let mut __statements = #k::vec![]; #steps #k::Expr::Block(__statements, #k::Box::new(#last)) });
            Ok(Out { rust: quote!({ #rust }), tree, again: None })
        })
    }

    fn declaration(&mut self, local: &Local) -> Result<(TokenStream, TokenStream)> {
        let k = self.k.clone();
        let (pattern, ty) = match &local.pat {
            Pat::Type(it) => (&*it.pat, Some(&it.ty)),
            other => (other, None),
        };
        let annotation = ty.map(|ty| quote!(: #ty));
        let Some(init) = &local.init else {
            let outer = self.locals.len();
            let Bound { rust, variables, .. } = self.pattern(pattern, false)?;
            let (mut code, mut steps) = (quote!(let #rust #annotation;), variables);
            for name in
                self.locals[outer..].iter().map(|local| local.name.clone()).collect::<Vec<_>>()
            {
                let (tied, slot) = self.tie(&name, quote!(#name));
                let ty = Self::type_in(&slot);
                code.extend(self.probe.then(|| quote!(#tied;)));
                steps.extend(quote!(__statements.push(#k::Statement::Declare(#name, #ty));));
            }
            return Ok((code, steps));
        };
        if let (Pat::Ident(name), None, Expr::Closure(closure)) = (pattern, ty, bare(&init.expr)) {
            return self.closure(&name.ident, closure);
        }

        let Out { rust: mut value, tree, .. } = self.expr(&init.expr)?;
        let mut declared = quote!(#k::None);
        if let Some(ty) = ty {
            let (tied, slot) =
                self.tie(ty, if self.probe { quote!(#k::identity::<#ty>(#value)) } else { value });
            let ty = Self::type_in(&slot);
            (value, declared) = (tied, quote!(#k::Some(#ty)));
        }
        let (otherwise, otherwise_tree) =
            match init.diverge.as_ref().map(|(_, block)| self.expr(block)).transpose()? {
                Some(Out { rust, tree, .. }) => (quote!(else { #rust }), quote!(#k::Some(#tree))),
                None => (quote!(), quote!(#k::None)),
            };
        let bound = self.pattern(pattern, init.diverge.is_some())?;
        let (rust, pattern, variables) = (bound.rust, bound.tree, bound.variables);
        Ok((
            quote!(let #rust #annotation = (#value) #otherwise;),
            quote!(__statements.push(#k::Statement::Let(#pattern, #declared, #tree, #otherwise_tree)); #variables),
        ))
    }

    /// Runs `body` inside a loop or labelled block, and gives that its number.
    fn targeted<T>(
        &mut self,
        label: Option<&Label>,
        is_loop: bool,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(usize, T)> {
        let (name, id) = (label.map(|label| label.name.clone()), self.id());
        if let Some(name) = name
            .as_ref()
            .filter(|&name| self.frame.targets.iter().any(|(it, _)| it.as_ref() == Some(name)))
        {
            return unsupported(name, "an outer loop has this label; give this one another");
        }
        let outer = self.frame.targets.len();
        self.frame.targets.extend(name.map(|name| (Some(name), id)));
        self.frame.targets.extend(is_loop.then_some((None, id)));
        let result = self.scoped(body);
        self.frame.targets.truncate(outer);
        result.map(|result| (id, result))
    }

    fn target_of(&self, jump: &dyn ToTokens, label: Option<&Lifetime>) -> Result<usize> {
        let found = self.frame.targets.iter().rev().find(|(name, _)| name.as_ref() == label);
        found.map_or_else(|| unsupported(jump, "there is no such loop here"), |&(_, id)| Ok(id))
    }

    pub(super) fn labelled_block(&mut self, block: &ExprBlock) -> Result<Out> {
        let label = block.label.as_ref();
        let ((id, Out { rust, tree, .. }), k) =
            (self.targeted(label, false, |it| it.block(&block.block.stmts))?, &self.k);
        let tree = if label.is_some() {
            quote!(#k::Expr::Labelled(#id, #k::Box::new(#tree)))
        } else {
            tree
        };
        Ok(Out::new(quote!(#label #rust), tree))
    }

    /// A chain of tests joined by `&&`. Its tree fills `__tests`, and declares what `let` binds.
    fn condition(&mut self, condition: &Expr) -> Result<(TokenStream, TokenStream)> {
        let k = self.k.clone();
        match condition {
            Expr::Binary(it) if matches!(it.op, BinOp::And(_)) => {
                let ((a, a_steps), (b, b_steps), and) =
                    (self.condition(&it.left)?, self.condition(&it.right)?, it.op);
                Ok((quote!(#a #and #b), quote!(#a_steps #b_steps)))
            }
            Expr::Let(it) => {
                let (Out { rust, tree, .. }, bound, token) =
                    (self.expr(&it.expr)?, self.pattern(&it.pat, true)?, it.let_token);
                let (pattern, pattern_tree, variables) = (bound.rust, bound.tree, bound.variables);
                Ok((
                    quote!(#token #pattern = #rust),
                    quote!(__tests.push(#k::Test::Let(#pattern_tree, #tree)); #variables),
                ))
            }
            other => self
                .expr(other)
                .map(|Out { rust, tree, .. }| (rust, quote!(__tests.push(#k::Test::True(#tree));))),
        }
    }

    /// The code of an optional condition and of what it guards, and the tree of both as a `Branch`.
    fn branch(
        &mut self,
        condition: Option<&Expr>,
        body: impl FnOnce(&mut Self) -> Result<Out>,
    ) -> Result<[TokenStream; 3]> {
        self.scoped(|it| {
            let (test, steps) =
                condition.map(|condition| it.condition(condition)).transpose()?.unwrap_or_default();
            let (Out { rust, tree, .. }, k) = (body(it)?, &it.k);
            Ok([
                test,
                rust,
                quote!({ let mut __tests = #k::vec![]; #steps #k::Branch(__tests, #tree) }),
            ])
        })
    }

    pub(super) fn if_else(&mut self, expr: &ExprIf) -> Result<Out> {
        let [test, then, branch] =
            self.branch(Some(&expr.cond), |it| it.block(&expr.then_branch.stmts))?;
        let k = self.k.clone();
        let (otherwise, tree) =
            match expr.else_branch.as_ref().map(|(_, it)| self.expr(it)).transpose()? {
                Some(Out { rust, tree, .. }) => (quote!(else { #rust }), tree),
                None => (quote!(), quote!(#k::Expr::UNIT)),
            };
        Ok(Out::new(
            quote!(if #test #then #otherwise),
            quote!(#k::Expr::If(#k::Box::new(#branch), #k::Box::new(#tree))),
        ))
    }

    pub(super) fn match_arms(&mut self, expr: &ExprMatch) -> Result<Out> {
        let Out { rust, tree, .. } = self.expr(&expr.expr)?;
        let arms = expr.arms.iter().map(|arm| {
            self.scoped(|it| {
                let (pattern, guard) = match &arm.pat {
                    Pat::Guard(it) => (&*it.pat, Some(&*it.guard)),
                    pattern => (pattern, None),
                };
                let bound = it.pattern(pattern, true)?;
                let [test, body, branch] = it.branch(guard, |it| it.expr(&arm.body))?;
                let (pattern, pattern_tree, variables) = (bound.rust, bound.tree, bound.variables);
                let guard = guard.map(|_| quote!(if #test));
                Ok((
                    quote!(#pattern #guard => #body,),
                    quote!((#pattern_tree, { #variables #branch })),
                ))
            })
        });
        let ((arms, trees), k): ((Vec<_>, Vec<_>), _) = (arms.collect::<Result<_>>()?, &self.k);
        Ok(Out::new(
            quote!(match #rust { #(#arms)* }),
            quote!(#k::Expr::Match(#k::Box::new(#tree), #k::vec![#(#trees),*])),
        ))
    }

    /// `while`, or with no condition `loop`.
    pub(super) fn repeat_while(
        &mut self,
        label: Option<&Label>,
        condition: Option<&Expr>,
        body: &Block,
    ) -> Result<Out> {
        let (id, [test, body, branch]) =
            self.targeted(label, true, |it| it.branch(condition, |it| it.block(&body.stmts)))?;
        let (head, k) =
            (if condition.is_some() { quote!(while #test) } else { quote!(loop) }, &self.k);
        Ok(Out::new(
            quote!(#label #head #body),
            quote!(#k::Expr::While(#id, #k::Box::new(#branch))),
        ))
    }

    pub(super) fn for_loop(&mut self, expr: &ExprForLoop) -> Result<Out> {
        let (Out { rust: items, tree: items_tree, .. }, label) =
            (self.iterator(&expr.expr)?, expr.label.as_ref());
        let (id, (bound, Out { rust, tree, .. })) = self.targeted(label, true, |it| {
            Ok((it.pattern(&expr.pat, false)?, it.block(&expr.body.stmts)?))
        })?;
        let (pattern, pattern_tree, variables, k) =
            (bound.rust, bound.tree, bound.variables, &self.k);
        let tree = quote!(#k::Expr::For(#id, #pattern_tree, #k::Box::new(#items_tree), #k::Box::new({ #variables #tree })));
        Ok(Out::new(quote!(#label for #pattern in #items #rust), tree))
    }

    /// The code and the tree of the value that a jump may carry.
    fn carried(&mut self, value: Option<&Expr>) -> Result<(Option<TokenStream>, TokenStream)> {
        let (value, k) = (value.map(|value| self.expr(value)).transpose()?, &self.k);
        Ok(value.map_or((None, quote!(#k::Expr::UNIT)), |value| (Some(value.rust), value.tree)))
    }

    pub(super) fn break_out(&mut self, expr: &ExprBreak) -> Result<Out> {
        let (id, label) = (self.target_of(expr, expr.label.as_ref())?, &expr.label);
        let ((value, tree), k) = (self.carried(expr.expr.as_deref())?, &self.k);
        Ok(Out::new(quote!(break #label #value), quote!(#k::Expr::Break(#id, #k::Box::new(#tree)))))
    }

    pub(super) fn go_on(&mut self, expr: &ExprContinue) -> Result<Out> {
        let (id, label, k) = (self.target_of(expr, expr.label.as_ref())?, &expr.label, &self.k);
        Ok(Out::new(quote!(continue #label), quote!(#k::Expr::Continue(#id))))
    }

    pub(super) fn return_early(&mut self, expr: &ExprReturn) -> Result<Out> {
        let ((value, tree), k) = (self.carried(expr.expr.as_deref())?, &self.k);
        let value = value.unwrap_or(quote!(()));
        Ok(Out::new(
            quote!(break '__function #k::Ok(#value)),
            quote!(#k::Expr::Break(#k::FUNCTION, #k::Box::new(#tree))),
        ))
    }
}
