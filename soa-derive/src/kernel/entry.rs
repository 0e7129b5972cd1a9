//! `run` and its kin, for a function that has the shape of a kernel.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{
    FnArg, Ident, Lifetime, Pat, PatType, Path, ReturnType, Signature, Type, TypeReference,
    parse_quote,
};

use super::hidden;

/// Gives every borrow in a type the lifetime of the launch.
struct OneLifetime;

impl VisitMut for OneLifetime {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident != "static" {
            *lifetime = parse_quote!('launch);
        }
    }

    fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
        reference.lifetime.get_or_insert_with(|| parse_quote!('_));
        visit_mut::visit_type_reference_mut(self, reference);
    }
}

/// The pieces of a function that takes an argument for each of some parameters, and launches with them.
pub struct Launch {
    pub names: Vec<Ident>,
    pub texts: Vec<String>,
    /// The names as nested pairs, and the bound arguments likewise.
    pub pattern: TokenStream,
    pub list: TokenStream,
    pub parameters: TokenStream,
}

impl Launch {
    pub fn new<'a>(krate: &Path, inputs: impl Iterator<Item = &'a PatType>) -> Self {
        let k = hidden(krate, Span::call_site());
        let (mut names, mut kinds) = (Vec::new(), Vec::new());
        for (i, input) in inputs.enumerate() {
            let mut ty = Type::clone(&input.ty);
            OneLifetime.visit_type_mut(&mut ty);
            kinds.push(quote!(<#ty as #k::KernelType>::Kind));
            names.push(match &*input.pat {
                Pat::Ident(it) => it.ident.clone(),
                _ => format_ident!("argument_{}", i + 1),
            });
        }
        let texts = names.iter().map(|name| name.unraw().to_string()).collect();
        let nest = |parts: Vec<TokenStream>| {
            parts.into_iter().rfold(quote!(()), |rest, part| quote!((#part, #rest)))
        };
        let pattern = nest(names.iter().map(|name| quote!(#name)).collect());
        let list = nest(
            names
                .iter()
                .zip(&kinds)
                .map(|(name, kind)| quote!(#k::bind::<#kind, _>(#name)))
                .collect(),
        );
        let parameters = quote!(#(#names: impl #krate::KernelArgument<'launch, #kinds>),*);
        Self { names, texts, pattern, list, parameters }
    }
}

pub fn inputs(signature: &Signature) -> impl Iterator<Item = &PatType> {
    signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(it) => Some(it),
        FnArg::Receiver(_) => None,
    })
}

pub fn is_generic(signature: &Signature) -> bool {
    signature.generics.params.len() > signature.generics.lifetimes().count()
}

/// A closure that gives the description of the function.
pub fn callee(krate: &Path, signature: &Signature, twin: &Ident) -> TokenStream {
    let (k, own) = (hidden(krate, Span::call_site()), &signature.ident);
    let anything = signature.inputs.iter().map(|_| quote!(#k::any()));
    quote!(|| {
        let __slot = #k::Slot::new();
        let _ = || { #k::never(); __slot.tie(#own::#twin(#(#anything),*)); };
        __slot.callee()
    })
}

/// Nothing, unless the first parameter is a `usize`, there is no result, and no type is generic.
pub fn functions(krate: &Path, signature: &Signature, twin: &Ident) -> TokenStream {
    let mut inputs = inputs(signature);
    let has_index = inputs
        .next()
        .is_some_and(|first| quote::ToTokens::to_token_stream(&first.ty).to_string() == "usize");
    if !has_index || is_generic(signature) || !matches!(signature.output, ReturnType::Default) {
        return TokenStream::new();
    }

    let k = hidden(krate, Span::call_site());
    let Launch { names, texts, pattern, list, parameters } = Launch::new(krate, inputs);
    let callee = callee(krate, signature, twin);
    let (name, result) = (signature.ident.unraw().to_string(), quote!(#krate::Result<()>));
    let [device, rows, path] =
        ["device", "indices", "copy_path"].map(|name| Ident::new(name, Span::mixed_site()));

    quote! {
        /// Runs the kernel once for each row, where its arguments are, and waits for it.
        pub fn run<'launch>(#parameters) -> #result {
            Self::start(#k::Mode::Run, #(#names),*)
        }

        /// Starts the kernel and does not wait. A failure surfaces at the device's next wait or download.
        pub fn queue<'launch>(#parameters) -> #result {
            Self::start(#k::Mode::Queue, #(#names),*)
        }

        /// Runs the kernel on a device once for each of the indices, and waits for it.
        pub fn run_over<'launch>(
            #device: &'launch #krate::Device, #rows: ::core::ops::Range<::core::primitive::usize>, #parameters
        ) -> #result {
            Self::start(#k::Mode::Over(#device, #rows), #(#names),*)
        }

        /// Like `run`, with the columns staged in shared memory by this path.
        pub fn run_staged<'launch>(#path: #krate::tiles::CopyPath, #parameters) -> #result {
            Self::start(#k::Mode::Staged { path: #path, queued: false }, #(#names),*)
        }

        /// Like `queue`, with the columns staged in shared memory by this path.
        pub fn queue_staged<'launch>(#path: #krate::tiles::CopyPath, #parameters) -> #result {
            Self::start(#k::Mode::Staged { path: #path, queued: true }, #(#names),*)
        }

        /// The generated C++.
        pub fn source() -> #k::String {
            Self::program().source()
        }

        /// Compiles the kernel for an architecture such as `sm_90` or `gfx942`. It needs no GPU.
        pub fn compile(architecture: &::core::primitive::str) -> #krate::Result<#krate::Binary> {
            Self::program().compile(architecture)
        }

        /// Like `compile`, for the form that `run_staged` runs.
        pub fn compile_staged(
            #path: #krate::tiles::CopyPath, architecture: &::core::primitive::str
        ) -> #krate::Result<#krate::Binary> {
            Self::program().compile_staged(#path, architecture)
        }

        fn program() -> &'static #k::Program {
            static PROGRAM: #k::Program = #k::Program::new(#name, &[#(#texts),*], #callee);
            &PROGRAM
        }

        #[inline]
        fn start<'launch>(__mode: #k::Mode<'launch>, #parameters) -> #result {
            let __arguments = #list;
            unsafe {
                #k::start(Self::program(), __mode, __arguments, |__index, #pattern| {
                    #k::finish(Self::#twin(__index, #(#names),*))
                })
            }
        }
    }
}
