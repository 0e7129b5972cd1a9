//! `#[soa(derive(..))]`: standard traits, field by field.
//!
//! Each capability is a trait of soa-core on the row, such as `DebugRow`, which containers use. The
//! proxies get the standard trait itself, which calls it.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Lifetime;

use super::bounds::Scope;
use crate::ast::{Field, Row, member_name};
use crate::attr::Capability;

pub fn impls(row: &Row, scope: &Scope, capability: Capability) -> TokenStream {
    let (krate, ty) = (&row.krate, &row.ty);
    let (ours, standard) = match capability {
        Capability::Clone => (quote!(#krate::CloneRow), quote!(::core::clone::Clone)),
        Capability::Debug => (quote!(#krate::DebugRow), quote!(::core::fmt::Debug)),
        Capability::PartialEq => (quote!(#krate::PartialEqRow), quote!(::core::cmp::PartialEq)),
        Capability::Eq => (quote!(#krate::EqRow), quote!(::core::cmp::Eq)),
        Capability::PartialOrd => (quote!(#krate::PartialOrdRow), quote!(::core::cmp::PartialOrd)),
        Capability::Ord => (quote!(#krate::OrdRow), quote!(::core::cmp::Ord)),
        Capability::Hash => (quote!(#krate::HashRow), quote!(::core::hash::Hash)),
    };
    // Every field of a `pod` struct can be cloned, and `PodRow` relies on that with no more bounds.
    let implied = capability == Capability::Clone && row.attrs.pod;
    let mut scope = scope.clone();
    if !implied {
        scope = scope.bound(row, |field| field.attrs.flatten.then(|| ours.clone()));
        for field in row.fields.iter().filter(|field| field.generic && !field.attrs.flatten) {
            scope.require_of_value(row, field, &standard);
        }
    }
    let writer = Writer { row, ours: &ours, standard: &standard };
    let head = scope.implement(quote!(#ours for #ty));
    let body = writer.row_methods(capability);
    let proxies = writer.proxy_impls(&scope, capability);
    quote! {
        #[automatically_derived]
        #head { #body }
        #proxies
    }
}

struct Writer<'a> {
    row: &'a Row<'a>,
    ours: &'a TokenStream,
    standard: &'a TokenStream,
}

impl Writer<'_> {
    /// The function to call on each field: `nested` of our trait, or `leaf` of the standard one.
    fn functions(&self, nested: TokenStream, leaf: TokenStream) -> Vec<TokenStream> {
        let Self { ours, standard, .. } = self;
        let pick = |Field { ty, attrs, .. }: &Field| {
            if attrs.flatten {
                quote!(<#ty as #ours>::#nested)
            } else {
                quote!(<#ty as #standard>::#leaf)
            }
        };
        self.row.fields.iter().map(pick).collect()
    }

    fn row_methods(&self, capability: Capability) -> TokenStream {
        let krate = &self.row.krate;
        let proxy = quote!(#krate::Ref<'_, Self>);
        let members: Vec<_> = self.row.fields.iter().map(|field| &field.member).collect();
        let ordering = quote!(::core::cmp::Ordering);
        let compare = |name: TokenStream, leaf, output, equal: TokenStream| {
            let compare = self.functions(name.clone(), leaf);
            quote! {
                #[inline]
                fn #name(__a: #proxy, __b: #proxy) -> #output {
                    #(match #compare(__a.#members, __b.#members) {
                        #equal => {}
                        __other => return __other,
                    })*
                    #equal
                }
            }
        };
        match capability {
            Capability::Clone if self.row.attrs.pod => quote! {
                #[inline(always)]
                fn clone_row(__row: #proxy) -> Self { #krate::__private::copy_pod::<Self>(__row) }
            },
            Capability::Clone => {
                let clone = self.functions(quote!(clone_row), quote!(clone));
                quote! {
                    #[inline]
                    fn clone_row(__row: #proxy) -> Self { Self { #(#members: #clone(__row.#members)),* } }
                }
            }
            Capability::Debug => self.debug(),
            Capability::PartialEq => {
                compare(quote!(eq_rows), quote!(eq), quote!(::core::primitive::bool), quote!(true))
            }
            Capability::Eq => {
                let checks = self.row.fields.iter().map(|Field { ty, attrs, .. }| {
                    if attrs.flatten {
                        quote!(#krate::__private::is_eq_row::<#ty>();)
                    } else {
                        quote!(#krate::__private::is_eq::<#ty>();)
                    }
                });
                quote!(fn check_fields() { #(#checks)* })
            }
            Capability::PartialOrd => compare(
                quote!(partial_cmp_rows),
                quote!(partial_cmp),
                quote!(::core::option::Option<#ordering>),
                quote!(::core::option::Option::Some(#ordering::Equal)),
            ),
            Capability::Ord => {
                compare(quote!(cmp_rows), quote!(cmp), ordering.clone(), quote!(#ordering::Equal))
            }
            Capability::Hash => {
                let hash = self.functions(quote!(hash_row), quote!(hash));
                quote! {
                    #[inline]
                    fn hash_row<__H: ::core::hash::Hasher>(__row: #proxy, __state: &mut __H) {
                        #(#hash(__row.#members, __state);)*
                    }
                }
            }
        }
    }

    fn debug(&self) -> TokenStream {
        let (krate, name, tuple) = (&self.row.krate, self.row.name(), self.row.tuple);
        let fields = self.row.fields.iter().map(|Field { ty, attrs, member, .. }| {
            let name = member_name(member);
            if attrs.flatten {
                quote!((#name, &#krate::__private::Show::<#ty>(__row.#member)))
            } else {
                quote!((#name, __row.#member))
            }
        });
        quote! {
            fn fmt_row(__row: #krate::Ref<'_, Self>, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                #krate::__private::show_struct(__f, #name, #tuple, &[#(#fields),*])
            }
        }
    }

    fn proxy_impls(&self, scope: &Scope, capability: Capability) -> TokenStream {
        let Self { row, ours, standard } = self;
        let (krate, ty) = (&row.krate, &row.ty);
        let (row_trait, ordering) = (quote!(<#ty as #ours>), quote!(::core::cmp::Ordering));
        let other_lifetime = Lifetime::new("'__other", Span::call_site());
        let (own, others) = (scope.with(&row.lifetime), scope.with(&other_lifetime));

        let for_form = |suffix: &str| {
            let shared = |value: TokenStream| match suffix {
                "Ref" => quote!(*#value),
                _ => quote!(<#ty as #krate::Soa>::share_row(#value)),
            };
            let (this, that) = (shared(quote!(self)), shared(quote!(__other)));
            let name = row.sibling(suffix);
            let (proxy, other) = (own.apply(&name), others.apply(&name));
            // Proxies with flattened members are invariant, so comparisons take two lifetimes.
            let binary =
                || own.with(&other_lifetime).implement(quote!(#standard<#other> for #proxy));
            let unary = || own.implement(quote!(#standard for #proxy));
            let (head, body) = match capability {
                Capability::Clone => return TokenStream::new(),
                Capability::Debug => (
                    unary(),
                    quote! {
                        fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                            #row_trait::fmt_row(#this, __f)
                        }
                    },
                ),
                Capability::PartialEq => (
                    binary(),
                    quote! {
                        #[inline]
                        fn eq(&self, __other: &#other) -> ::core::primitive::bool { #row_trait::eq_rows(#this, #that) }
                    },
                ),
                Capability::Eq => (unary(), quote!()),
                Capability::PartialOrd => (
                    binary(),
                    quote! {
                        #[inline]
                        fn partial_cmp(&self, __other: &#other) -> ::core::option::Option<#ordering> {
                            #row_trait::partial_cmp_rows(#this, #that)
                        }
                    },
                ),
                Capability::Ord => (
                    unary(),
                    quote! {
                        #[inline]
                        fn cmp(&self, __other: &Self) -> #ordering { #row_trait::cmp_rows(#this, #that) }
                    },
                ),
                Capability::Hash => (
                    unary(),
                    quote! {
                        #[inline]
                        fn hash<__H: ::core::hash::Hasher>(&self, __state: &mut __H) { #row_trait::hash_row(#this, __state) }
                    },
                ),
            };
            quote!(#[automatically_derived] #head { #body })
        };
        ["Ref", "Mut"].into_iter().map(for_form).collect()
    }
}
