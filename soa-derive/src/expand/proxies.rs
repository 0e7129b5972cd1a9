//! The four borrowed forms of a struct: `Ref`, `Mut`, `Columns` and `ColumnsMut`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Ident, Visibility, parse_quote};

use super::bounds::Scope;
use crate::ast::{Field, Row, member_name};

struct Form {
    /// The suffix of the struct's name, which is also the associated type of `Proxies`.
    suffix: &'static str,
    /// The function of `Proxies` that builds it, and of `Cursor` that builds one leaf of it.
    builder: &'static str,
    what: &'static str,
    mutable: bool,
    whole_column: bool,
}

const FORMS: [Form; 4] = [
    Form {
        suffix: "Ref",
        builder: "row",
        what: "A shared borrow of one row",
        mutable: false,
        whole_column: false,
    },
    Form {
        suffix: "Mut",
        builder: "row_mut",
        what: "A mutable borrow of one row",
        mutable: true,
        whole_column: false,
    },
    Form {
        suffix: "Columns",
        builder: "column",
        what: "The columns",
        mutable: false,
        whole_column: true,
    },
    Form {
        suffix: "ColumnsMut",
        builder: "column_mut",
        what: "The mutable columns",
        mutable: true,
        whole_column: true,
    },
];

impl Form {
    fn field_type(&self, row: &Row, field: &Field) -> TokenStream {
        let (krate, lifetime, ty) = (&row.krate, &row.lifetime, &field.ty);
        let mutable = self.mutable.then(|| quote!(mut));
        if field.attrs.flatten {
            let alias = ident(self.suffix);
            quote!(#krate::#alias<#lifetime, #ty>)
        } else if self.whole_column {
            quote!(&#lifetime #mutable [#ty])
        } else {
            quote!(&#lifetime #mutable #ty)
        }
    }
}

fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

pub fn structs(row: &Row, scope: &Scope) -> TokenStream {
    let (vis, ty, lifetime) = (&row.input.vis, &row.ty, &row.lifetime);
    let mut generics = scope.with(lifetime).0;
    if !row.generics.params.is_empty() {
        generics.make_where_clause().predicates.push(parse_quote!(#ty: #lifetime));
    }
    let bounds = &generics.where_clause;
    let non_exhaustive = row.input.attrs.iter().find(|attr| attr.path().is_ident("non_exhaustive"));

    let declare = |form: &Form| {
        let name = row.sibling(form.suffix);
        let doc = format!("{} of `{}`.", form.what, row.name());
        let fields = row.fields.iter().map(|field| {
            let (vis, member, ty) = (&field.input.vis, &field.member, form.field_type(row, field));
            let doc = matches!(vis, Visibility::Public(_)).then(|| {
                let doc = format!("The field `{}`.", member_name(member));
                quote!(#[doc = #doc])
            });
            if row.tuple { quote!(#doc #vis #ty) } else { quote!(#doc #vis #member: #ty) }
        });
        let body = if row.fields.is_empty() {
            quote!((::core::marker::PhantomData<&#lifetime #ty>) #bounds;)
        } else if row.tuple {
            quote!((#(#fields),*) #bounds;)
        } else {
            quote!(#bounds { #(#fields),* })
        };
        // soa-core reads a row's proxy as an array of pointers.
        let repr = (!form.whole_column).then(|| quote!(#[repr(C)]));
        quote!(#[doc = #doc] #repr #non_exhaustive #vis struct #name #generics #body)
    };
    FORMS.iter().map(declare).collect()
}

/// An expression that builds the form named `suffix` from one value for each field.
fn build(row: &Row, suffix: &str, value: impl Fn(&Field) -> TokenStream) -> TokenStream {
    let name = row.sibling(suffix);
    if row.fields.is_empty() {
        return quote!(#name(::core::marker::PhantomData));
    }
    let members = row.fields.iter().map(|field| &field.member);
    let values = row.fields.iter().map(value);
    quote!(#name { #(#members: #values),* })
}

pub fn impls(row: &Row, scope: &Scope) -> TokenStream {
    let (krate, ty, lifetime) = (&row.krate, &row.ty, &row.lifetime);
    let (private, as_row) = (&row.private, as_row(row, scope));
    let scope = scope.with(lifetime);
    let proxies = quote!(#krate::Proxies<#lifetime>);

    let builders = FORMS.iter().map(|form| {
        let (alias, builder) = (ident(form.suffix), ident(form.builder));
        let proxy = scope.apply(&row.sibling(form.suffix));
        let step = quote!(#private::#builder(__at));
        let value = build(row, form.suffix, |Field { ty, attrs, .. }| {
            if attrs.flatten { quote!(<#ty as #proxies>::#builder(__at)) } else { step.clone() }
        });
        quote! {
            type #alias = #proxy;
            #[inline(always)]
            unsafe fn #builder(__at: &mut #private::Cursor) -> #proxy {
                unsafe { #value }
            }
        }
    });

    let unpackers =
        [("Columns", "unpack"), ("ColumnsMut", "unpack_mut")].map(|(suffix, function)| {
            let (proxy, function) = (scope.apply(&row.sibling(suffix)), ident(function));
            let steps = row.fields.iter().map(|Field { ty, attrs, member, .. }| {
                if attrs.flatten {
                    quote!(<#ty as #proxies>::#function(__columns.#member, __to);)
                } else {
                    quote!(#private::#function(__to, __columns.#member);)
                }
            });
            quote! {
                #[inline]
                fn #function(__columns: #proxy, __to: &mut #private::Unpacker<'_>) { #(#steps)* }
            }
        });

    let copies = FORMS.iter().filter(|form| !form.mutable).map(|form| {
        let proxy = scope.apply(&row.sibling(form.suffix));
        let clone = scope.implement(quote!(::core::clone::Clone for #proxy));
        let copy = scope.implement(quote!(::core::marker::Copy for #proxy));
        quote! {
            #[automatically_derived]
            #clone { #[inline] fn clone(&self) -> Self { *self } }
            #[automatically_derived]
            #copy {}
        }
    });

    let head = scope.implement(quote!(#proxies for #ty));
    quote! {
        #[automatically_derived]
        #head { #(#builders)* #(#unpackers)* }
        #(#copies)*
        #as_row
    }
}

/// `AsRow` and `AsRowMut`, for the struct and its two proxies. soa-core provides every method.
fn as_row(row: &Row, owned: &Scope) -> TokenStream {
    let (krate, ty) = (&row.krate, &row.ty);
    let borrowed = owned.with(&row.lifetime);
    let forms = [
        (owned, ty.clone(), false, true),
        (&borrowed, borrowed.apply(&row.sibling("Ref")), true, false),
        (&borrowed, borrowed.apply(&row.sibling("Mut")), true, true),
    ];
    let implement = |(scope, form, is_proxy, mutable): (&Scope, TokenStream, bool, bool)| {
        let head = scope.implement(quote!(#krate::AsRow for #form));
        let flag = (!is_proxy).then(|| {
            quote!(
                const IS_PROXY: ::core::primitive::bool = false;
            )
        });
        let mutable = mutable.then(|| {
            let head = scope.implement(quote!(#krate::AsRowMut for #form));
            quote!(unsafe #head {})
        });
        quote!(unsafe #head { type Row = #ty; #flag } #mutable)
    };
    forms.into_iter().map(implement).collect()
}
