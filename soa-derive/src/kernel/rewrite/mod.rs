//! Rewrites a function's body, and describes it as a tree.
//!
//! It goes over the body twice. The *native* copy runs: each operation is a call that wraps or returns
//! a failure. The *probe* is the same code with values tied to type slots, and is only type-checked.
//! The *tree* is Rust code that builds soa-gpu's `Expr` from those slots. It declares each variable
//! again under the user's own identifier, so rustc resolves names there as it does in the body.

mod calls;
mod control;
mod iterators;
mod macros;
mod operators;
mod patterns;
mod places;
mod values;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, Lifetime, Pat, Path, Result, Stmt, Type};

use super::hidden;
use crate::tokens::generated;

pub struct Parameter<'a> {
    pub pattern: Pat,
    pub ty: &'a Type,
    /// The twin's own parameter.
    pub argument: TokenStream,
}

pub struct Copies {
    /// An expression of type `Outcome`.
    pub native: TokenStream,
    pub probe: TokenStream,
    /// The declarations of the type slots.
    pub slots: TokenStream,
    pub patterns: TokenStream,
    pub tree: TokenStream,
}

/// `self` cannot be declared again, so the copies use this.
pub fn self_name(span: Span) -> Ident {
    Ident::new("__self", span)
}

pub fn function(
    krate: &Path,
    own_name: Option<&Ident>,
    parameters: &[Parameter],
    output: &TokenStream,
    statements: &[Stmt],
) -> Result<Copies> {
    let pass = |probe| -> Result<_> {
        let k = hidden(krate, Span::call_site());
        let mut it = Rewriter {
            krate,
            k: k.clone(),
            own_name,
            probe,
            slots: 0,
            ids: 0,
            locals: Vec::new(),
            frame: Frame::default(),
        };
        let inputs = parameters.iter().map(|Parameter { pattern, ty, argument }| {
            (pattern, if probe { quote!(#k::any::<#ty>()) } else { argument.clone() })
        });
        let body = it.callable(inputs.collect(), output, |it| it.block(statements))?;
        Ok((body, it.slots))
    };
    let ((native, _), (probe, slots)) = (pass(false)?, pass(true)?);
    let (k, slots) =
        (hidden(krate, Span::call_site()), (0..slots).map(|n| format_ident!("__slot{n}")));
    let slots = quote!(#(let #slots = #k::Slot::new();)*);
    Ok(Copies {
        native: native.rust,
        probe: probe.rust,
        slots,
        patterns: probe.patterns,
        tree: probe.tree,
    })
}

/// One expression, rewritten.
struct Out {
    /// The code of this pass. It can stand as any operand without more parentheses.
    rust: TokenStream,
    tree: TokenStream,
    /// For a place, code that names it again with no effects, once `rust` has run.
    again: Option<TokenStream>,
}

impl Out {
    fn new(rust: TokenStream, tree: TokenStream) -> Self {
        Self { rust: quote!((#rust)), tree, again: None }
    }
}

/// The body of a function or closure, rewritten.
struct Callable {
    rust: TokenStream,
    patterns: TokenStream,
    tree: TokenStream,
}

/// What belongs to one function or closure.
#[derive(Default)]
struct Frame {
    /// The enclosing loops and labelled blocks, innermost last, each with its number.
    targets: Vec<(Option<Lifetime>, usize)>,
    /// The variables that keep checked indices.
    indices: Vec<Ident>,
}

struct Local {
    name: Ident,
    is_closure: bool,
}

struct Rewriter<'a> {
    krate: &'a Path,
    /// The path of soa-gpu's hidden interface.
    k: TokenStream,
    own_name: Option<&'a Ident>,
    probe: bool,
    slots: usize,
    ids: usize,
    /// The variables in scope, innermost last.
    locals: Vec<Local>,
    frame: Frame,
}

fn unsupported<T>(tokens: impl ToTokens, message: &str) -> Result<T> {
    Err(Error::new_spanned(tokens, message))
}

/// An expression without the parentheses and invisible groups around it.
fn bare(mut expr: &Expr) -> &Expr {
    while let Expr::Paren(syn::ExprParen { expr: inner, .. })
    | Expr::Group(syn::ExprGroup { expr: inner, .. }) = expr
    {
        expr = inner;
    }
    expr
}

impl Rewriter<'_> {
    fn expr(&mut self, expr: &Expr) -> Result<Out> {
        match expr {
            Expr::Paren(_) | Expr::Group(_) => self.expr(bare(expr)),
            Expr::Lit(_) | Expr::Const(_) => self.constant(expr),
            Expr::Path(it) => self.path(it),
            Expr::Array(it) => self.array(it),
            Expr::Repeat(it) => self.repeat(it),
            Expr::Tuple(it) => self.tuple(it),
            Expr::Struct(it) => self.structure(it),
            Expr::Cast(it) => self.cast(it),
            Expr::Field(_) | Expr::Index(_) => self.place(expr, false),
            Expr::Reference(it) => self.borrow(it),
            Expr::Assign(it) => self.assign(it),
            Expr::Unary(it) => self.unary(it),
            Expr::Binary(it) => self.binary(it),
            Expr::Call(it) => self.call(it),
            Expr::MethodCall(it) => self.method(it),
            Expr::Block(it) => self.labelled_block(it),
            Expr::If(it) => self.if_else(it),
            Expr::Match(it) => self.match_arms(it),
            Expr::Loop(it) => self.repeat_while(it.label.as_ref(), None, &it.body),
            Expr::While(it) => self.repeat_while(it.label.as_ref(), Some(&it.cond), &it.body),
            Expr::ForLoop(it) => self.for_loop(it),
            Expr::Break(it) => self.break_out(it),
            Expr::Continue(it) => self.go_on(it),
            Expr::Return(it) => self.return_early(it),
            Expr::Macro(it) => self.macro_call(&it.mac),
            Expr::Closure(_) => unsupported(
                expr,
                "a kernel calls closures only by name; write `let f = |x| ..;`, then `f(x)`, or use a `for` loop",
            ),
            Expr::Range(_) => unsupported(
                expr,
                "a kernel takes a range only after `for .. in`, in `[..]` and in `(a..b).contains(&x)`",
            ),
            Expr::Try(_) => unsupported(
                expr,
                "a kernel has no `?`; write `let Some(x) = .. else { return .. };`",
            ),
            Expr::Unsafe(_) | Expr::RawAddr(_) => unsupported(
                expr,
                "a kernel is safe code with no raw pointers; use a slice, a view or a `DevicePtr`",
            ),
            _ => unsupported(
                expr,
                "a kernel cannot hold this kind of expression; compute it outside, and pass it as an argument",
            ),
        }
    }

    /// The code and the trees of a list.
    fn each<'e>(
        &mut self,
        list: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<(Vec<TokenStream>, Vec<TokenStream>)> {
        list.into_iter().map(|expr| self.expr(expr).map(|out| (out.rust, out.tree))).collect()
    }

    fn id(&mut self) -> usize {
        self.ids += 1;
        self.ids
    }

    /// Runs `body`, and then forgets the variables that it declared.
    fn scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.locals.len();
        let result = body(self);
        self.locals.truncate(outer);
        result
    }

    fn local(&self, name: &Ident) -> Option<&Local> {
        use syn::ext::IdentExt;
        self.locals.iter().rev().find(|local| local.name.unraw() == name.unraw())
    }

    /// Ties `value` to a new slot in the probe. Errors about the slot's type point at `at`.
    fn tie(&mut self, at: &dyn ToTokens, value: TokenStream) -> (TokenStream, Ident) {
        let slot = format_ident!("__slot{}", self.slots, span = generated(at.span()));
        self.slots += 1;
        (if self.probe { quote_spanned!(slot.span()=> #slot.tie(#value)) } else { value }, slot)
    }

    /// The tree of a slot's type.
    fn type_in(slot: &Ident) -> TokenStream {
        quote_spanned!(slot.span()=> #slot.ty())
    }

    /// The value of an `Outcome`. A failure leaves the function.
    fn or_fail(&self, outcome: TokenStream) -> TokenStream {
        let k = &self.k;
        quote!(match #outcome { #k::Ok(__value) => __value, #k::Err(__cause) => break '__function #k::Err(__cause) })
    }

    /// The value of a call of a twin, and the tree of what it calls.
    fn twin_call(&mut self, at: &dyn ToTokens, call: TokenStream) -> (TokenStream, TokenStream) {
        let (call, slot) = self.tie(at, call);
        let k = &self.k;
        (self.or_fail(quote!(#k::finish(#call))), quote_spanned!(slot.span()=> #slot.callee()))
    }

    /// Binds each pattern to its argument, and runs `body` for an `Outcome<output>`.
    fn callable(
        &mut self,
        inputs: Vec<(&Pat, TokenStream)>,
        output: &TokenStream,
        body: impl FnOnce(&mut Self) -> Result<Out>,
    ) -> Result<Callable> {
        let outer = std::mem::take(&mut self.frame);
        let inner = self.scoped(|it| {
            let patterns = inputs
                .iter()
                .map(|(pattern, _)| it.pattern(pattern, false))
                .collect::<Result<Vec<_>>>()?;
            Ok((patterns, body(it)?))
        });
        let indices = std::mem::replace(&mut self.frame, outer).indices;
        let (patterns, Out { rust, tree, .. }) = inner?;
        let (k, arguments) = (&self.k, inputs.iter().map(|(_, argument)| argument));
        let (bound, trees) =
            (patterns.iter().map(|it| &it.rust), patterns.iter().map(|it| &it.tree));
        let variables = patterns.iter().map(|it| &it.variables);
        Ok(Callable {
            rust: quote!({
                #(let #bound = #arguments;)*
                #(let mut #indices: ::core::primitive::usize = 0;)*
                let __outcome: #k::Outcome<#output> = '__function: { #k::Ok(#rust) };
                __outcome
            }),
            patterns: quote!(#k::vec![#(#trees),*]),
            tree: quote!({ #(#variables)* #tree }),
        })
    }
}
