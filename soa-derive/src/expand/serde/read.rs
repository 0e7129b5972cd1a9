//! `DeserializeColumns`: rows from their columns. A list of rows needs no generated code.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Lifetime;

use super::attr::is_named;
use super::{Attrs, CONVERTED, Twin, if_enabled, refusal};
use crate::ast::{Field, Row, member_name};
use crate::expand::bounds::Scope;
use crate::tokens::{mentions, replace_self};

const SKIPS: [&str; 2] = ["skip", "skip_deserializing"];

/// How one field is read.
struct Plan<'a> {
    index: usize,
    field: &'a Field<'a>,
    attrs: Attrs,
    with: Option<TokenStream>,
    /// The value in each row if the column is absent.
    default: Option<TokenStream>,
}

pub fn deserialize(row: &Row, scope: &Scope) -> TokenStream {
    let (krate, ty) = (&row.krate, &row.ty);
    let (support, attrs) = (quote!(#krate::__private::serde), Attrs::parse(&row.input.attrs));
    let fields = row.fields.iter().enumerate();
    let plans: Vec<_> = fields.map(|(i, field)| Plan::new(row, &attrs, i, field)).collect();

    let given = attrs.bounds("deserialize");
    let mut bounds: Vec<_> = given.iter().flatten().map(|bound| quote!(#bound)).collect();
    bounds.extend(plans.iter().flat_map(|plan| plan.bounds(row, given.is_none())));
    if attrs.has(&["default"]) && attrs.code("default").is_none() && !row.generics.params.is_empty()
    {
        bounds.push(quote!(#ty: ::core::default::Default));
    }
    let mut reading = scope.with(&Lifetime::new("'de", Span::call_site()));
    bounds.iter().for_each(|bound| reading.require(bound.clone()));

    let error = quote!(<__D::Error as #support::library::de::Error>);
    let body = if attrs.has(&["into", "from", "try_from"]) {
        refusal(row, error, CONVERTED)
    } else {
        let twin = Twin {
            name: row.sibling("__Columns"),
            scope,
            keeps: &["rename", "rename_all", "transparent", "deny_unknown_fields"],
            bounds: quote!(#(#bounds),*).to_string(),
            fields: plans.iter().map(|plan| plan.in_twin(row)).collect(),
        };
        let (item, name) = (twin.declare(row, quote!(Deserialize)), scope.apply(&twin.name));
        let members: Vec<_> = row.fields.iter().map(|field| &field.member).collect();
        let names = members.iter().map(|member| member_name(member));
        let columns: Vec<_> = (0..members.len()).map(|i| format_ident!("__column{i}")).collect();
        let values = plans.iter().zip(&columns).map(|(plan, column)| match &plan.default {
            Some(default) => quote!(#support::Column::next_or(&mut #column, || #default)),
            None => quote!(#support::Column::next(&mut #column)),
        });
        quote! {
            #item
            let __twin = <#name as #support::library::Deserialize<'de>>::deserialize(__deserializer)?;
            #(let mut #columns = __twin.#members;)*
            let __lengths: &[(&::core::primitive::str, _)] = &[#((#names, #support::Column::len(&#columns))),*];
            #support::assemble(__lengths, || Self { #(#members: #values),* })
        }
    };

    let hooks = plans.iter().filter_map(|plan| plan.hook(row, &reading));
    let head = reading.implement(quote!(#krate::serde::DeserializeColumns<'de> for #ty));
    let items = quote! {
        #(#hooks)*
        #[automatically_derived]
        #head {
            fn deserialize_columns<__D: #support::library::Deserializer<'de>>(
                __deserializer: __D,
            ) -> ::core::result::Result<#support::Vec<Self>, __D::Error> {
                #body
            }
        }
    };
    if_enabled(row, items)
}

impl<'a> Plan<'a> {
    fn new(row: &Row, of_row: &Attrs, index: usize, field: &'a Field<'a>) -> Self {
        let (attrs, row_ty, member) = (Attrs::of_field(row, field), &row.ty, &field.member);
        let maker = |attrs: &Attrs, ty: &TokenStream| {
            attrs
                .code("default")
                .unwrap_or_else(|| quote!(<#ty as ::core::default::Default>::default))
        };
        let (own, whole) = (maker(&attrs, &field.ty), maker(of_row, row_ty));
        let default = if of_row.has(&["default"]) && !attrs.has(&["default"]) {
            Some(quote!({ let __whole: #row_ty = #whole(); __whole.#member }))
        } else {
            (attrs.has(&["default"]) || attrs.has(&SKIPS)).then(|| quote!(#own()))
        };
        let with = attrs.function("deserialize").filter(|_| !attrs.has(&SKIPS));
        // As by row, an `Option` may be absent from a struct with named fields.
        let optional = is_named(&field.input.ty, "Option")
            && with.is_none()
            && !row.tuple
            && !of_row.has(&["transparent"]);
        let default = default.or_else(|| optional.then(|| quote!(::core::option::Option::None)));
        let spelled = |code| replace_self(code, row_ty);
        Self { index, field, attrs, with: with.map(spelled), default: default.map(spelled) }
    }

    fn bounds(&self, row: &Row, infer: bool) -> Vec<TokenStream> {
        let (krate, Field { ty, attrs, generic, .. }) = (&row.krate, self.field);
        let given = self.attrs.bounds("deserialize");
        let mut bounds: Vec<_> = given.iter().flatten().map(|bound| quote!(#bound)).collect();
        let read = !self.attrs.has(&SKIPS);
        if *generic
            && self.attrs.code("default").is_none()
            && (!read || self.attrs.has(&["default"]))
        {
            bounds.push(quote!(#ty: ::core::default::Default));
        }
        if *generic && read && self.with.is_none() {
            if attrs.flatten {
                bounds.push(quote!(#ty: #krate::serde::DeserializeColumns<'de>));
            } else if infer && given.is_none() {
                bounds.push(quote!(#ty: #krate::__private::serde::library::Deserialize<'de>));
            }
        }
        let has_reference = self.field.input.ty.to_token_stream().to_string().contains('&');
        if read && (has_reference || self.attrs.has(&["borrow"])) {
            let lifetimes = row.generics.lifetimes().map(|parameter| &parameter.lifetime);
            let borrowed = lifetimes.filter(|own| mentions(ty, &|ident| *ident == own.ident));
            bounds.extend(borrowed.map(|lifetime| quote!('de: #lifetime)));
        }
        bounds
    }

    /// Makes the user's function reachable through the row's type.
    fn hook(&self, row: &Row, scope: &Scope) -> Option<TokenStream> {
        let (krate, row_ty, ty, index) = (&row.krate, &row.ty, &self.field.ty, self.index);
        let (support, with) = (quote!(#krate::__private::serde), self.with.as_ref()?);
        let head = scope.implement(quote!(#support::ReadField<'de, #ty, #index> for #row_ty));
        Some(quote! {
            #head {
                fn read<__D: #support::library::Deserializer<'de>>(__deserializer: __D) -> ::core::result::Result<#ty, __D::Error> {
                    #with(__deserializer)
                }
            }
        })
    }

    fn in_twin(&self, row: &Row) -> (TokenStream, TokenStream) {
        let (krate, row_ty, ty, index) = (&row.krate, &row.ty, &self.field.ty, self.index);
        let support = quote!(#krate::__private::serde);
        let mut kept = self.attrs.keep(&["rename", "alias", "skip", "skip_deserializing"]);
        if self.default.is_some() && !self.attrs.has(&SKIPS) {
            kept.extend(quote!(#[serde(default)]));
        }
        let reader = if self.with.is_some() {
            quote!(#support::CustomValues<#row_ty, #index>)
        } else if self.field.attrs.flatten {
            kept.extend(self.attrs.keep(&["flatten"]));
            quote!(#support::Nested)
        } else {
            quote!(#support::Values)
        };
        (kept, quote!(#support::Column<#ty, #reader>))
    }
}
