//! `#[derive(Leaf)]`, for fieldless enums.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Fields, Result};

use crate::attr;

const INTEGERS: [&str; 10] =
    ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize"];

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let Data::Enum(data) = &input.data else {
        return Err(Error::new_spanned(
            name,
            "`Leaf` is derived for fieldless enums; for a struct, derive `Soa` and flatten it, \
             or derive `bytemuck::Pod`",
        ));
    };
    if let Some(variant) = data.variants.iter().find(|v| !matches!(v.fields, Fields::Unit)) {
        return Err(Error::new_spanned(
            &variant.fields,
            "the variants of a `Leaf` enum have no fields",
        ));
    }
    if !input.generics.params.is_empty() {
        return Err(Error::new_spanned(&input.generics, "a `Leaf` enum has no generic parameters"));
    }
    let reprs = attr::reprs(&input.attrs);
    if let Some(align) = reprs.iter().find(|repr| *repr == "align") {
        return Err(Error::new_spanned(align, "a `Leaf` enum has no padding; remove `align`"));
    }
    let Some(repr) = reprs.iter().find(|repr| INTEGERS.iter().any(|int| repr == int)) else {
        return Err(Error::new_spanned(
            name,
            "a `Leaf` enum needs an integer `repr` of at most 64 bits, such as `#[repr(u8)]`",
        ));
    };

    let mut krate = None;
    for attr in attr::ours(&input.attrs) {
        attr.parse_nested_meta(|meta| {
            if !meta.path.is_ident("crate") {
                return Err(meta.error("unknown attribute; a `Leaf` enum takes `crate = path`"));
            }
            krate = Some(meta.value()?.parse()?);
            Ok(())
        })?;
    }
    let krate = attr::crate_path(krate);

    let text = name.unraw().to_string();
    let variants = data.variants.iter().map(|variant| {
        let ident = &variant.ident;
        let text = ident.unraw().to_string();
        quote!(#krate::shape::Variant { name: #text, value: #name::#ident as ::core::primitive::i128 })
    });
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #krate::Leaf for #name {
            const TYPE: &'static #krate::shape::LeafType =
                &#krate::shape::LeafType::of_enum::<Self, ::core::primitive::#repr>(#text, &[#(#variants),*]);
        }
        #krate::__leaf_row!([] #name);
        #krate::__leaf_members!([] #name);
        impl #krate::__private::members::Derived for #name {
            type Kind = #krate::__private::members::Enum;
        }
        #krate::__kernel_leaf!([] #name);
    })
}
