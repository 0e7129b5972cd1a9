//! `SerializeRow`: a row, and the columns of many.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Attrs, CONVERTED, Twin, if_enabled, refusal};
use crate::ast::{Field, Row};
use crate::expand::bounds::Scope;
use crate::tokens::replace_self;

const SKIPS: [&str; 2] = ["skip", "skip_serializing"];

/// How one field is written.
struct Plan<'a> {
    index: usize,
    field: &'a Field<'a>,
    attrs: Attrs,
    with: Option<TokenStream>,
    skip_if: Option<TokenStream>,
}

/// The attributes, the type and the value of a field of a twin.
type Member = (TokenStream, TokenStream, TokenStream);

pub fn serialize(row: &Row, scope: &Scope) -> TokenStream {
    let (krate, ty) = (&row.krate, &row.ty);
    let (support, attrs) = (quote!(#krate::__private::serde), Attrs::parse(&row.input.attrs));
    let serializer = quote!(#support::library::Serializer);
    let result = quote!(::core::result::Result<__S::Ok, __S::Error>);
    let error = quote!(<__S::Error as #support::library::ser::Error>);

    let plans: Vec<_> =
        row.fields.iter().enumerate().map(|(i, field)| Plan::new(row, i, field)).collect();
    let mut scope = scope.clone();
    let mut hooks = TokenStream::new();
    let (by_row, by_column);
    if let Some(into) = attrs.code("into") {
        scope.require(quote!(for<'__any> #ty: #krate::CloneRow + ::core::convert::Into<#into>));
        by_row = quote! {
            let __whole: #into = ::core::convert::Into::into(<Self as #krate::CloneRow>::clone_row(__row));
            #support::library::Serialize::serialize(&__whole, __serializer)
        };
        by_column = refusal(row, error, CONVERTED);
    } else {
        let given = attrs.bounds("serialize");
        given.iter().flatten().for_each(|bound| scope.require(quote!(#bound)));
        plans.iter().for_each(|plan| plan.add_bounds(row, &mut scope, given.is_none()));
        hooks.extend(plans.iter().filter_map(|plan| plan.hooks(row, &scope)));

        let twin = |name, keeps, members: Vec<Member>| {
            let scope = if members.is_empty() { scope.clone() } else { scope.with(&row.lifetime) };
            let (names, values) =
                (row.fields.iter().map(|f| &f.member), members.iter().map(|m| &m.2));
            let name = row.sibling(name);
            let inferred = (!members.is_empty()).then(|| quote!('_,));
            let own = row.generics.params.iter().map(|parameter| match parameter {
                syn::GenericParam::Lifetime(it) => {
                    let lifetime = &it.lifetime;
                    quote!(#lifetime)
                }
                syn::GenericParam::Type(syn::TypeParam { ident, .. })
                | syn::GenericParam::Const(syn::ConstParam { ident, .. }) => quote!(#ident),
            });
            let value = quote!(#name::<#inferred #(#own),*> { #(#names: #values),* });
            let fields = members.iter().map(|(attrs, ty, _)| (attrs.clone(), ty.clone())).collect();
            let item = Twin { name, scope: &scope, keeps, bounds: String::new(), fields }
                .declare(row, quote!(Serialize));
            quote!(#item #support::library::Serialize::serialize(&#value, __serializer))
        };
        let members = plans.iter().map(|plan| plan.in_row(row)).collect();
        by_row = twin("__Row", &["rename", "rename_all", "tag", "transparent"], members);
        by_column = if attrs.has(&["from", "try_from"]) {
            refusal(row, error, CONVERTED)
        } else if plans.iter().all(Plan::skipped) {
            refusal(row, error, "no field is written, so the number of rows would be lost")
        } else {
            let members = plans.iter().map(|plan| plan.in_columns(row)).collect();
            twin("__Columns", &["rename", "rename_all", "transparent"], members)
        };
    }

    let head = scope.implement(quote!(#krate::serde::SerializeRow for #ty));
    let borrowed = scope.with(&row.lifetime);
    let proxies = ["Ref", "Mut"].map(|suffix| {
        let proxy = borrowed.apply(&row.sibling(suffix));
        let head = borrowed.implement(quote!(#support::library::Serialize for #proxy));
        quote! {
            #[automatically_derived]
            #head {
                fn serialize<__S: #serializer>(&self, __serializer: __S) -> #result {
                    #support::write_proxy(self, __serializer)
                }
            }
        }
    });
    let items = quote! {
        #hooks
        #[automatically_derived]
        #head {
            #[inline]
            fn serialize_row<__S: #serializer>(__row: #krate::Ref<'_, Self>, __serializer: __S) -> #result {
                #by_row
            }
            fn serialize_columns<__S: #serializer>(__columns: #krate::Columns<'_, Self>, __serializer: __S) -> #result {
                #by_column
            }
        }
        #(#proxies)*
    };
    if_enabled(row, items)
}

impl<'a> Plan<'a> {
    fn new(row: &Row, index: usize, field: &'a Field<'a>) -> Self {
        let attrs = Attrs::of_field(row, field);
        let used = |code: Option<TokenStream>| {
            code.filter(|_| !attrs.has(&SKIPS)).map(|code| replace_self(code, &row.ty))
        };
        let (with, skip_if) =
            (used(attrs.function("serialize")), used(attrs.code("skip_serializing_if")));
        Self { index, field, attrs, with, skip_if }
    }

    fn skipped(&self) -> bool {
        self.attrs.has(&SKIPS)
    }

    /// Whether a flattened member must be cloned, because a user's function takes it whole.
    fn cloned(&self) -> bool {
        self.field.attrs.flatten && (self.with.is_some() || self.skip_if.is_some())
    }

    fn add_bounds(&self, row: &Row, scope: &mut Scope, infer: bool) {
        let (krate, Field { ty, attrs, generic, .. }) = (&row.krate, self.field);
        let given = self.attrs.bounds("serialize");
        given.iter().flatten().for_each(|bound| scope.require(quote!(#bound)));
        if !generic || self.skipped() {
            return;
        }
        if self.cloned() {
            scope.require(quote!(#ty: #krate::CloneRow));
        }
        match (&self.with, attrs.flatten) {
            (None, true) => scope.require(quote!(#ty: #krate::serde::SerializeRow)),
            (None, false) if infer && given.is_none() => {
                let bound = quote!(#krate::__private::serde::library::Serialize);
                scope.require_of_value(row, self.field, &bound);
            }
            _ => {}
        }
    }

    /// Makes the user's functions reachable through the row's type, with the field's own type.
    fn hooks(&self, row: &Row, scope: &Scope) -> Option<TokenStream> {
        let (krate, row_ty, ty, index) = (&row.krate, &row.ty, &self.field.ty, self.index);
        let serde = quote!(#krate::__private::serde::library);
        let write = match (&self.with, &self.skip_if) {
            (Some(with), _) => quote!(#with(__value, __serializer)),
            (None, None) => return None,
            (None, Some(_)) if self.cloned() => {
                quote!(#krate::__private::serde::write_struct(__value, __serializer))
            }
            (None, Some(_)) => quote!(#serde::Serialize::serialize(__value, __serializer)),
        };
        let skips =
            self.skip_if.as_ref().map_or_else(|| quote!(false), |test| quote!(#test(__value)));
        let head =
            scope.implement(quote!(#krate::__private::serde::WriteField<#ty, #index> for #row_ty));
        Some(quote! {
            #head {
                fn write<__S: #serde::Serializer>(__value: &#ty, __serializer: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                    #write
                }
                fn skips(__value: &#ty) -> ::core::primitive::bool { #skips }
            }
        })
    }

    /// `value` as a user's function can take it: borrowed, or through `clone` if it is flattened.
    fn held(&self, row: &Row, clone: TokenStream, value: TokenStream) -> TokenStream {
        let (krate, ty) = (&row.krate, &self.field.ty);
        if self.cloned() {
            quote!(#krate::__private::serde::#clone::<#ty>(#value))
        } else {
            quote!(#krate::__private::serde::Held::Borrowed(#value))
        }
    }

    fn in_row(&self, row: &Row) -> Member {
        let (krate, row_ty, lifetime, index) = (&row.krate, &row.ty, &row.lifetime, self.index);
        let (support, Field { ty, member, attrs, .. }) =
            (quote!(#krate::__private::serde), self.field);
        let mut kept = self.attrs.keep(&["rename", "flatten", "skip", "skip_serializing"]);
        if self.skip_if.is_some() {
            let skips = quote!(#support::Custom::skips).to_string();
            kept.extend(quote!(#[serde(skip_serializing_if = #skips)]));
        }
        let value = quote!(__row.#member);
        if self.with.is_some() || self.skip_if.is_some() {
            let value = self.held(row, quote!(clone_row), value);
            (
                kept,
                quote!(#support::Custom<#lifetime, #row_ty, #ty, #index>),
                quote!(#support::Custom(#value, ::core::marker::PhantomData)),
            )
        } else if attrs.flatten {
            (kept, quote!(#support::OneRow<#lifetime, #ty>), quote!(#support::OneRow(#value)))
        } else {
            (kept, quote!(&#lifetime #ty), value)
        }
    }

    fn in_columns(&self, row: &Row) -> Member {
        let (krate, row_ty, lifetime, index) = (&row.krate, &row.ty, &row.lifetime, self.index);
        let (support, Field { ty, member, attrs, .. }) =
            (quote!(#krate::__private::serde), self.field);
        let mut kept = self.attrs.keep(&["rename", "skip", "skip_serializing"]);
        let value = quote!(__columns.#member);
        if self.with.is_some() {
            let value = self.held(row, quote!(clone_columns), value);
            (
                kept,
                quote!(#support::CustomColumn<#lifetime, #row_ty, #ty, #index>),
                quote!(#support::CustomColumn(#value, ::core::marker::PhantomData)),
            )
        } else if attrs.flatten {
            kept.extend(self.attrs.keep(&["flatten"]));
            (
                kept,
                quote!(#support::AllColumns<#lifetime, #ty>),
                quote!(#support::AllColumns(#value)),
            )
        } else {
            (kept, quote!(&#lifetime [#ty]), value)
        }
    }
}
