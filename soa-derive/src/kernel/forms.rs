//! `#[kernel(map)]` and `#[kernel(combine)]`: functions with a result, for the algorithms.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Error, Ident, Path, Result, ReturnType, Signature, Type};

use super::entry::{Launch, callee, inputs, is_generic};
use super::hidden;

pub fn expand(
    krate: &Path,
    signature: &Signature,
    twin: &Ident,
    form: &Ident,
) -> Result<TokenStream> {
    if is_generic(signature) {
        let message =
            format!("a `{form}` function cannot be generic; call it from one that is not");
        return Err(Error::new_spanned(&signature.generics, message));
    }
    match &signature.output {
        ReturnType::Type(_, output) if form == "map" => Ok(map(krate, signature, twin, output)),
        ReturnType::Type(_, output) if signature.inputs.len() == 2 => {
            Ok(combine(krate, signature, twin, output))
        }
        _ if form == "map" => {
            Err(Error::new(form.span(), "a `map` function returns a value for each row"))
        }
        _ => {
            Err(Error::new(form.span(), "a `combine` function has the form `fn(a: T, b: T) -> T`"))
        }
    }
}

fn map(krate: &Path, signature: &Signature, twin: &Ident, output: &Type) -> TokenStream {
    let (k, own) = (hidden(krate, Span::call_site()), &signature.ident);
    let Launch { names, texts, pattern, list, parameters } = Launch::new(krate, inputs(signature));
    let (name, callee) = (own.unraw().to_string(), callee(krate, signature, twin));
    quote! {
        static PROGRAM: #k::Program = #k::Program::new(#name, &["result", #(#texts),*], #callee)
            .mapping(&#k::Type::Row { shape: <#output as #k::Soa>::SHAPE, mutable: true, scalars: false });

        #[allow(private_interfaces)]
        impl #own {
            /// Queues the function for each row, where its arguments are, and gives the results there.
            pub fn map<'launch>(#parameters) -> #krate::Result<#krate::Mapped<#output>> {
                let __arguments = #list;
                unsafe {
                    #k::map::<#output, _>(&PROGRAM, __arguments, |mut __result, #pattern| {
                        #k::finish(Self::#twin(#(#names),*)).map(|__value| {
                            #k::AsRowMut::set_row(&mut __result, __value)
                        })
                    })
                }
            }

            /// Compiles the map for an architecture such as `sm_90` or `gfx942`. It needs no GPU.
            pub fn compile(architecture: &::core::primitive::str) -> #krate::Result<#krate::Binary> {
                PROGRAM.compile(architecture)
            }
        }
    }
}

fn combine(krate: &Path, signature: &Signature, twin: &Ident, value: &Type) -> TokenStream {
    let (k, own) = (hidden(krate, Span::call_site()), &signature.ident);
    let (name, callee) = (own.unraw().to_string(), callee(krate, signature, twin));
    quote! {
        impl #own {
            /// The function, as an operator for scans and reductions.
            pub const OP: Self = Self {};
        }

        unsafe impl #krate::algorithms::Combine<#value> for #own {
            #[inline(always)]
            fn apply(__first: #value, __second: #value) -> #k::Outcome<#value> {
                #k::finish(Self::#twin(__first, __second))
            }

            fn recipe() -> #k::Recipe {
                static PROGRAM: #k::Program = #k::Program::new(#name, &[], #callee).combining(<#value as #k::Soa>::SHAPE);
                #k::Recipe::Function(&PROGRAM)
            }
        }
    }
}
