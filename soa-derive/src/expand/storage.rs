//! `Soa`, `PodRow` and `ScalarsOf`: the struct's shape, and how a whole row moves.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::bounds::Scope;
use crate::ast::{Field, Row, member_name};
use crate::tokens::generated;

/// `soa_core::shape::MAX_COLUMNS`. A struct with fewer fields can pass it only by flattening.
const MAX_COLUMNS: usize = 1024;

pub fn impls(row: &Row, scope: &Scope) -> TokenStream {
    let (krate, private, ty) = (&row.krate, &row.private, &row.ty);
    let (name, pod) = (row.name(), row.attrs.pod);
    let shapes = row.fields.iter().enumerate().map(|(index, field)| field_shape(row, index, field));
    let probing = (pod && row.fields.iter().any(|field| !field.attrs.flatten))
        .then(|| quote!(use #private::ViaBytemuckInstead as _;));
    let (pointers, pointers_item) = pointers(row, scope);
    let align = row.attrs.align.map(|(align, span)| {
        let checked =
            quote_spanned!(generated(span)=> #krate::__private::checked_align::<Self>(#align));
        quote!(const ALIGN: ::core::primitive::usize = #checked;)
    });

    let members = row.fields.iter().map(|field| &field.member);
    let reads = row.fields.iter().map(|Field { ty, attrs, .. }| {
        if attrs.flatten {
            quote!(<#ty as #krate::Soa>::read_row(__at))
        } else {
            quote!(#private::read(__at))
        }
    });
    let read = match &row.attrs.built_by {
        Some(constructor) => quote!(Self::#constructor(#(#reads),*)),
        None => quote!(Self { #(#members: #reads),* }),
    };
    let writes = row.fields.iter().map(|Field { ty, attrs, member, .. }| {
        if attrs.flatten {
            quote!(<#ty as #krate::Soa>::write_row(&__row.#member, __at);)
        } else {
            quote!(#private::write(__at, &__row.#member);)
        }
    });

    let soa = scope.implement(quote!(#krate::Soa for #ty));
    let pod_row = pod.then(|| {
        let head = scope.implement(quote!(#krate::PodRow for #ty));
        quote!(#[automatically_derived] unsafe #head {})
    });
    let scalars = row.attrs.scalars_of.as_ref().filter(|_| pod).map(|of| {
        let head = scope.implement(quote!(#krate::ScalarsOf<#of> for #ty));
        quote!(#[automatically_derived] #head {})
    });
    let len = row.fresh("__LEN");
    let (arrays, arrays_item) = arrays(row, scope, &len);
    let check = checks(row);
    let no_drop = row.attrs.built_by.is_none().then(|| no_drop(row));

    quote! {
        #pointers_item
        #arrays_item
        #[automatically_derived]
        unsafe #soa {
            const SHAPE: &'static #krate::shape::Shape = {
                #probing
                &#krate::shape::Shape::of_struct::<Self>(#name, #pod, &[#(#shapes),*])
            };
            #align
            type Pointers = #pointers;
            type Arrays<const #len: ::core::primitive::usize> = #arrays;

            #[inline(always)]
            unsafe fn read_row(__at: &mut #private::Cursor) -> Self {
                unsafe { #read }
            }
            #[inline(always)]
            unsafe fn write_row(__row: &Self, __at: &mut #private::Cursor) {
                unsafe { #(#writes)* }
            }
        }
        #pod_row
        #scalars
        #check
        #no_drop
    }
}

/// Reports at the struct a field that cannot be flattened, a bad alignment, or too many columns.
fn checks(row: &Row) -> Option<TokenStream> {
    let (krate, ty) = (&row.krate, &row.ty);
    let flattened = || row.fields.iter().filter(|field| field.attrs.flatten);
    let fields = flattened().filter(|field| field.closed).map(|field| &field.ty);
    // The trait's constant stands in if the impl is turned off, which the fields then explain.
    let constants = row.generics.params.is_empty().then(|| {
        quote! {
            use #krate::__private::UncheckedInstead as _;
            #krate::__private::Checked::<#ty>::CONSTANTS
        }
    });
    let check = if row.attrs.pod { quote!(pod_shape) } else { quote!(can_flatten) };
    (row.attrs.align.is_some() || flattened().next().is_some() || row.fields.len() > MAX_COLUMNS)
        .then(|| quote!(const _: () = { #(#krate::__private::#check::<#fields>();)* #constants };))
}

/// The storage of a `SoaArray` of `len` rows, and its declaration.
fn arrays(row: &Row, scope: &Scope, len: &Ident) -> (TokenStream, TokenStream) {
    let (krate, ty, vis) = (&row.krate, &row.ty, &row.input.vis);
    let name = row.fresh(&format!("{}__Arrays", row.name()));
    let scope = scope.and(quote!(const #len: ::core::primitive::usize));
    let (generics, bounds) = (&scope.0, &scope.0.where_clause);
    let fields = row.fields.iter().map(|Field { ty, attrs, .. }| {
        if attrs.flatten { quote!(<#ty as #krate::Soa>::Arrays<#len>) } else { quote!([#ty; #len]) }
    });
    let marker =
        (!row.generics.params.is_empty()).then(|| quote!(::core::marker::PhantomData<#ty>));
    let item = quote!(#[doc(hidden)] #[repr(C)] #vis struct #name #generics (#(#fields,)* #marker) #bounds;);
    (scope.apply(&name), item)
}

fn field_shape(row: &Row, index: usize, field: &Field) -> TokenStream {
    let (krate, private, member, ty) = (&row.krate, &row.private, &field.member, &field.ty);
    let name = member_name(member);
    let before = row.attrs.scalars_of.as_ref().zip(field.attrs.before.as_ref()).map(|(of, before)| {
        let name = member_name(before);
        // The offset is only a proof that the row has such a field.
        quote_spanned!(generated(before.span())=> .placed_before(#name, ::core::mem::offset_of!(#of, #before)))
    });
    let (formerly, default) = (&field.attrs.formerly, default_writer(row, field));
    let offset = match row.attrs.built_by {
        Some(_) => quote!(#index * ::core::mem::size_of::<#ty>()),
        None => quote!(::core::mem::offset_of!(Self, #member)),
    };
    let nested = |shape| quote!(#krate::shape::Field::new(#name, #offset, #shape));
    let mut plain = match (field.attrs.flatten, row.attrs.pod) {
        (true, true) => nested(quote!(#private::pod_shape::<#ty>())),
        (true, false) => nested(quote!(<#ty as #krate::Soa>::SHAPE)),
        (false, true) => {
            quote!(#private::pod_field::<#ty, _>(#name, #offset, #private::Probe::<#ty>::VIA))
        }
        (false, false) => quote!(#private::any_field::<#ty>(#name, #offset)),
    };
    plain.extend(before);
    let default = match default {
        None if formerly.is_empty() => return plain,
        None => quote!(::core::option::Option::None),
        Some(writer) => quote!(const { ::core::option::Option::Some(#writer) }),
    };
    quote!(#plain.with_history(&[#(#formerly),*], #default))
}

/// A closure that moves the field's default into a row. The user's code stays outside `unsafe`,
/// and in a closure of its own, so that a `return` in it cannot skip the write.
fn default_writer(row: &Row, field: &Field) -> Option<TokenStream> {
    let (krate, ty, value) = (&row.krate, &field.ty, field.attrs.default.as_ref()?);
    let write = if field.attrs.flatten {
        quote!(<#ty as #krate::Soa>::write_row(&__value, __at))
    } else {
        quote!(#krate::__private::write::<#ty>(__at, &__value))
    };
    let cursor = Ident::new("__at", Span::mixed_site());
    Some(quote! {
        |#cursor| {
            let __make: fn() -> #ty = || { #value };
            let (__value, __at) = (::core::mem::ManuallyDrop::new(__make()), #cursor);
            unsafe { #write }
        }
    })
}

/// A type with room for one pointer for each leaf, and its declaration if it needs one.
fn pointers(row: &Row, scope: &Scope) -> (TokenStream, Option<TokenStream>) {
    let (krate, ty, vis) = (&row.krate, &row.ty, &row.input.vis);
    let nested: Vec<_> =
        row.fields.iter().filter(|field| field.attrs.flatten).map(|field| &field.ty).collect();
    let own = row.fields.len() - nested.len();
    let own = quote!([#krate::__private::Pointer; #own]);
    if nested.is_empty() {
        return (own, None);
    }
    // A named struct, since a tuple would leak the types of private fields.
    let name = row.fresh(&format!("{}__Pointers", row.name()));
    let (generics, bounds) = (&scope.0, &scope.0.where_clause);
    let applied = scope.apply(&name);
    let clone = scope.implement(quote!(::core::clone::Clone for #applied));
    let copy = scope.implement(quote!(::core::marker::Copy for #applied));
    let item = quote! {
        #[doc(hidden)]
        #[repr(C)]
        #vis struct #name #generics (
            #own,
            #(<#nested as #krate::Soa>::Pointers,)*
            ::core::marker::PhantomData<fn() -> #ty>,
        ) #bounds;
        #[automatically_derived]
        #clone { #[inline] fn clone(&self) -> Self { *self } }
        #[automatically_derived]
        #copy {}
    };
    (applied, Some(item))
}

/// Two impls that conflict if the struct implements `Drop`, which could never see a whole row.
fn no_drop(row: &Row) -> TokenStream {
    let (name, ty) = (row.fresh("SoaRowMustNotImplementDrop"), &row.ty);
    let head = Scope(row.generics.clone()).implement(quote!(#name for #ty));
    quote! {
        trait #name {}
        impl<__T: ::core::ops::Drop> #name for __T {}
        #head {}
    }
}
