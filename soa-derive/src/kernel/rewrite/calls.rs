//! Calls of functions, methods, closures and constructors.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Expr, ExprCall, ExprClosure, ExprMethodCall, ExprPath, Ident, Pat, PathArguments, RangeLimits,
    Result, ReturnType, parse_quote,
};

use super::patterns::is_capitalised;
use super::{Local, Out, Rewriter, bare, unsupported};
use crate::kernel::{free_twin_name, hidden, method_twin_name};
use crate::tokens::generated;

/// The types whose names have no capital.
const PRIMITIVES: &str =
    "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f16 bf16 f32 f64 bool";

/// Methods that come from a trait, which a guard would clash with.
const FROM_TRAITS: [&str; 6] = ["into", "to_row", "set_row", "replace_row", "as_row", "as_row_mut"];

impl Rewriter<'_> {
    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Out> {
        let Expr::Path(path) = bare(&call.func) else {
            return unsupported(&call.func, "a kernel calls functions and closures only by name");
        };
        let (arguments, trees) = self.each(&call.args)?;
        let (k, span) = (self.k.clone(), generated(path.span()));
        let trees = quote!(#k::vec![#(#trees),*]);
        let mut segments = path.path.segments.iter().rev();
        let (last, owner) = (segments.next().expect("a path has a segment"), segments.next());

        if let Some(local) = path.path.get_ident().and_then(|name| self.local(name)) {
            if !local.is_closure {
                return unsupported(
                    path,
                    "a kernel has no function pointers; call the function by its name",
                );
            }
            // A closure that moves what it captures cannot be called through `&mut`.
            let callee =
                if self.probe { quote_spanned!(span=> (&mut #path)) } else { quote!(#path) };
            return Ok(Out::new(
                self.or_fail(quote!(#callee(#(#arguments),*))),
                quote!(#k::Expr::CallClosure(#path, #trees)),
            ));
        }
        if is_capitalised(&last.ident) {
            let (value, slot) = self.tie(path, quote!(#path(#(#arguments),*)));
            // Only a constructor can stand in a pattern.
            let check = quote!(let #path(..) = #slot.get() else { #k::never() };);
            let rust = if self.probe { quote!({ #check #value }) } else { value };
            let ty = Self::type_in(&slot);
            return Ok(Out::new(rust, quote!(#k::Expr::Build(#ty, #trees))));
        }

        let name = last.ident.unraw().to_string();
        let is_type =
            |name: &Ident| is_capitalised(name) || PRIMITIVES.split(' ').any(|it| name == it);
        if path.qself.is_some() || owner.is_some_and(|owner| is_type(&owner.ident)) {
            if path.qself.as_ref().is_some_and(|it| it.position > 0) {
                return unsupported(
                    path,
                    "a kernel cannot call a trait's function; use a plain `impl` block marked `#[kernel]`",
                );
            }
            let mut twin = path.clone();
            twin.path.segments.last_mut().expect("a path has a segment").ident =
                method_twin_name(&last.ident);
            let (rust, callee) = self.twin_call(path, quote!(#twin(#(#arguments),*)));
            return Ok(Out::new(rust, quote!(#k::Expr::Call(#callee, #name, #trees))));
        }
        if self.own_name.is_some_and(|own| path.path.is_ident(own)) {
            return unsupported(path, "a kernel cannot recurse; use a loop");
        }
        self.free_call(path, &arguments, &trees)
    }

    fn free_call(
        &mut self,
        path: &ExprPath,
        arguments: &[TokenStream],
        trees: &TokenStream,
    ) -> Result<Out> {
        let mut plain = path.path.clone();
        let last = plain.segments.last_mut().expect("a path has a segment");
        let (generics, name) =
            (std::mem::replace(&mut last.arguments, PathArguments::None), last.ident.to_string());
        let (k, span) = (hidden(self.krate, path.span()), generated(path.span()));
        let twin = free_twin_name(arguments.len(), path.span());
        // The inner `use` hides the stand-in only if the path also names the struct of a marked function.
        let callee = Ident::new("__callee", span);
        let with_callee =
            |code| quote!({ use #k::Unmarked as #callee; { use #plain as #callee; #code } });

        let names: Vec<_> = (0..arguments.len()).map(|i| format_ident!("__passed{i}")).collect();
        let twin_of = with_callee(quote_spanned!(span=> #callee::#twin #generics));
        let (original, function) = self.tie(path, quote!(#path));
        let call = if self.probe {
            // The original's parameters give the arguments their types, as they do in the body.
            let slots = arguments.iter().map(|argument| self.tie(path, argument.clone()));
            let (tied, slots): (Vec<_>, Vec<_>) = slots.collect();
            quote!({ let __result = #original(#(#tied),*); #(let #names = #slots.get();)* #k::same(__result, #twin_of(#(#names),*)) })
        } else {
            quote!((#twin_of)(#(#arguments),*))
        };
        let (rust, described) = self.twin_call(path, call);
        let marked = with_callee(quote!(#k::type_name::<#callee>()));
        Ok(Out::new(
            rust,
            quote!(#function.if_marked(#marked, #k::Expr::Call(#described, #name, #trees))),
        ))
    }

    pub(super) fn method(&mut self, call: &ExprMethodCall) -> Result<Out> {
        if let (Expr::Range(range), "contains", Some(value)) =
            (bare(&call.receiver), &*call.method.to_string(), call.args.first())
            && let (Some(start), Some(end)) = (&range.start, &range.end)
        {
            let below =
                if let RangeLimits::Closed(_) = range.limits { quote!(<=) } else { quote!(<) };
            return self.expr(&parse_quote!(match (#start, #end, *#value) { (__start, __end, __x) => __start <= __x && __x #below __end }));
        }
        if ["iter", "iter_mut", "into_iter"].iter().any(|name| call.method == name) {
            return unsupported(
                &call.method,
                "a kernel takes an iterator only after `for .. in`; write the loop out",
            );
        }
        let receiver = self.place(&call.receiver, call.method == "swap")?;
        let (arguments, trees) = self.each(&call.args)?;
        let (k, twin, turbofish) =
            (self.k.clone(), method_twin_name(&call.method), &call.turbofish);
        let code = self.guarded(
            call,
            receiver.rust,
            arguments,
            |receiver, arguments| quote!(#receiver.#twin #turbofish(#(#arguments),*)),
        );
        let ((rust, callee), name, receiver) =
            (self.twin_call(&call.method, code), call.method.unraw().to_string(), receiver.tree);
        Ok(Out::new(
            rust,
            quote!(#k::Expr::Method(#callee, #name, #k::Box::new(#receiver), #k::vec![#(#trees),*])),
        ))
    }

    /// Builds a method call, and in the probe makes sure that the original means the same method.
    ///
    /// A trait of the user's can take a call away from a built-in or marked method, if it fits the
    /// receiver at an earlier step of the search. Guards with the method's name fit at each such
    /// step, so rustc then reports the call as ambiguous.
    pub(super) fn guarded(
        &mut self,
        call: &ExprMethodCall,
        receiver: TokenStream,
        arguments: Vec<TokenStream>,
        build: impl FnOnce(TokenStream, Vec<TokenStream>) -> TokenStream,
    ) -> TokenStream {
        if !self.probe || call.turbofish.is_some() || call.method == "into" {
            return build(receiver, arguments);
        }
        let (k, method) = (self.k.clone(), &call.method);
        let (receiver, slot) = self.tie(method, quote!(&#receiver));
        let (arguments, slots): (Vec<_>, Vec<_>) =
            arguments.into_iter().map(|it| self.tie(method, it)).collect();
        let (built, passed) = (build(quote!((*#receiver)), arguments), quote!(#(#slots.get()),*));
        let calls = quote!((*#slot.get()).#method(#passed); (*#slot.peeled()).#method(#passed););

        let guards = if FROM_TRAITS.iter().any(|name| method == name) {
            quote!({ use #k::{AsRow as _, AsRowMut as _}; (*#slot.get()).#method(#passed); })
        } else {
            let parameters = slots.iter().map(|_| quote!(_: impl ::core::marker::Sized));
            let parameters = quote!(#(#parameters),*);
            // For integers, these three are themselves methods of a trait.
            let of_ord = ["min", "max", "clamp"].iter().any(|name| method == name);
            let by_value =
                if of_ord { quote!(#k::FloatReference) } else { quote!(::core::marker::Sized) };
            let any = quote!(?::core::marker::Sized);
            let guards = [(quote!(self), by_value), (quote!(&self), any.clone()), (quote!(&mut self), any)].map(|(own, bound)| {
                quote!({
                    trait TheKernelMeansTheBuiltInOrMarkedMethod { fn #method(#own, #parameters); }
                    impl<__T: #bound> TheKernelMeansTheBuiltInOrMarkedMethod for __T { fn #method(#own, #parameters) {} }
                    #calls
                })
            });
            quote!(#(#guards)*)
        };
        quote!(match #built { __call => { use #k::Peeled as _; #guards __call } })
    }

    /// `let name = |..| ..;`: its code, and the statement that goes in the tree.
    pub(super) fn closure(
        &mut self,
        name: &Ident,
        closure: &ExprClosure,
    ) -> Result<(TokenStream, TokenStream)> {
        if let Some(token) = closure.capture {
            return unsupported(token, "a kernel's closures borrow what they use; remove `move`");
        }
        if closure.asyncness.is_some() || closure.lifetimes.is_some() {
            return unsupported(
                closure,
                "a kernel takes only plain closures, such as `|x: f32| x * gain`",
            );
        }
        let (mut declared, mut inputs, mut types) = (Vec::new(), Vec::new(), Vec::new());
        for (i, input) in closure.inputs.iter().enumerate() {
            let argument = format_ident!("__input{i}");
            let (pattern, ty) = match input {
                Pat::Type(syn::PatType { pat, ty, .. }) => (&**pat, Some(quote!(: #ty))),
                other => (other, None),
            };
            declared.push(quote!(#argument #ty));
            let (tied, slot) = self.tie(input, quote!(#argument));
            inputs.push((pattern, tied));
            types.push(Self::type_in(&slot));
        }
        let output = match &closure.output {
            ReturnType::Default => quote!(_),
            ReturnType::Type(_, ty) => quote!(#ty),
        };
        let body = self.callable(inputs, &output, |it| it.expr(&closure.body))?;
        let (rust, slot) = self.tie(name, body.rust);
        let (k, id, patterns, tree) = (self.k.clone(), self.id(), body.patterns, body.tree);
        self.locals.push(Local { name: name.clone(), is_closure: true });

        let never = self.probe.then(|| quote!(#k::never();));
        let output = quote_spanned!(slot.span()=> #slot.success());
        let function = quote!(#k::Function { types: #k::vec![#(#types),*], output: #output, patterns: #patterns, body: #tree });
        let text = name.to_string();
        Ok((
            quote!(let mut #name = |#(#declared),*| { #never #rust };),
            quote!(__statements.push(#k::Statement::Closure(#id, #function)); let #name = #k::Variable(#id, #text);),
        ))
    }
}
