//! `#[soa(derive(..))]`: standard traits, field by field.
//!
//! Each capability is a trait of soa-core on the row, such as `DebugRow`, which containers use. The
//! proxies get the standard trait itself, which calls it.

use proc_macro2::TokenStream;
use quote::quote;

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

    /// `Extend` from shared proxies. In soa-core it would overlap with `Extend<T>`.
    fn extend(&self, scope: &Scope, proxy: &TokenStream) -> TokenStream {
        let (krate, ty) = (&self.row.krate, &self.row.ty);
        let (allocator, rows) = (self.row.fresh("__A"), self.row.fresh("__I"));
        let head = scope
            .and(quote!(#allocator: #krate::allocator_api2::alloc::Allocator))
            .implement(quote!(::core::iter::Extend<#proxy> for #krate::SoaVec<#ty, #allocator>));
        quote! {
            #krate::__with_alloc! {
                #[automatically_derived]
                #head {
                    fn extend<#rows: ::core::iter::IntoIterator<Item = #proxy>>(&mut self, __rows: #rows) {
                        #krate::SoaVec::extend_from_proxies(self, __rows);
                    }
                }
            }
        }
    }

    fn proxy_impls(&self, scope: &Scope, capability: Capability) -> TokenStream {
        let Self { row, ours, standard } = self;
        let (krate, ty) = (&row.krate, &row.ty);
        let (row_trait, ordering) = (quote!(<#ty as #ours>), quote!(::core::cmp::Ordering));
        let own = scope.with(&row.lifetime);
        let other = row.fresh("__Other");
        let that = quote!(#krate::AsRow::as_row(__other));

        let for_form = |suffix: &str| {
            let this = match suffix {
                "Ref" => quote!(*self),
                _ => quote!(<#ty as #krate::Soa>::share_row(self)),
            };
            let proxy = own.apply(&row.sibling(suffix));
            // A proxy compares with the row in any form, and of any lifetime.
            let binary = || {
                own.and(quote!(#other: #krate::AsRow<Row = #ty>))
                    .implement(quote!(#standard<#other> for #proxy))
            };
            let unary = || own.implement(quote!(#standard for #proxy));
            let (head, body) = match capability {
                Capability::Clone if suffix == "Ref" => return self.extend(&own, &proxy),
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
