//! The struct as the expansion sees it.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, Generics, Ident, Lifetime, Member, Path};

use crate::attr::{self, FieldAttrs, RowAttrs};
use crate::errors::Errors;
use crate::tokens::{Names, calls_macro, generated, mentions, replace_self, same_name};
use crate::{spelling, valid};

pub struct Row<'a> {
    pub input: &'a DeriveInput,
    pub attrs: RowAttrs,
    /// The path of soa-core.
    pub krate: Path,
    /// A short name for its module `__private`, within the generated impls.
    pub private: Ident,
    pub names: Names,
    /// The struct's type, with its generic arguments.
    pub ty: TokenStream,
    /// The struct's generics, with `Self` spelled out.
    pub generics: Generics,
    /// The lifetime of the proxies, distinct from the struct's own.
    pub lifetime: Lifetime,
    pub tuple: bool,
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub attrs: FieldAttrs,
    pub input: &'a syn::Field,
    pub member: Member,
    /// The field's type, in a spelling that means the same everywhere.
    pub ty: TokenStream,
    /// Whether the type calls a macro.
    pub from_macro: bool,
    /// Whether the type depends on a type parameter, so that its needs become `where` bounds.
    pub generic: bool,
    /// Whether the type names no parameter of any kind, so that it can be checked on its own.
    pub closed: bool,
}

impl<'a> Row<'a> {
    pub fn parse(input: &'a DeriveInput, errors: &mut Errors) -> Option<Self> {
        let data = match &input.data {
            Data::Struct(data) => data,
            Data::Enum(data) => {
                errors.at(
                    data.enum_token,
                    "`Soa` is derived for structs; an enum can be a field of one \
                     (in a `pod` struct, through `#[derive(Leaf)]`)",
                );
                return None;
            }
            Data::Union(data) => {
                errors.at(
                    data.union_token,
                    "`Soa` is derived for structs; a union can be a field of one",
                );
                return None;
            }
        };
        let mut attrs = RowAttrs::parse(&input.attrs, errors);
        let krate = attr::crate_path(attrs.krate.take());
        let name = &input.ident;
        let arguments = input.generics.split_for_impl().1;
        let arguments = arguments.as_turbofish();
        let ty = quote!(#name #arguments);

        let names = Names::of(input);
        let expansions = spelling::expansion_trait(input, &names);
        let has_parameters = !input.generics.params.is_empty();
        let is_parameter = |ident: &Ident| input.generics.type_params().any(|p| p.ident == *ident);
        let is_any_parameter = |ident: &Ident| {
            is_parameter(ident)
                || input.generics.lifetimes().any(|p| p.lifetime.ident == *ident)
                || input.generics.const_params().any(|p| p.ident == *ident)
        };
        let fields = data.fields.iter().zip(data.fields.members()).enumerate();
        let fields = fields.map(|(index, (field, mut member))| {
            match &mut member {
                Member::Named(ident) => ident.set_span(generated(ident.span())),
                Member::Unnamed(index) => index.span = Span::call_site(),
            }
            let from_macro = calls_macro(&field.ty);
            let ty = if from_macro {
                quote!(<#ty as #expansions<#index>>::Type)
            } else {
                spelling::field_type(input, &krate, &ty, &field.ty)
            };
            Field {
                attrs: FieldAttrs::parse(&field.attrs, errors),
                input: field,
                member,
                from_macro,
                closed: !(has_parameters && mentions(&ty, &is_any_parameter)),
                generic: has_parameters && mentions(&ty, &is_parameter),
                ty,
            }
        });
        let fields = fields.collect();

        let mut generics: Generics = syn::parse2(replace_self(&input.generics, &ty)).ok()?;
        generics.where_clause =
            syn::parse2(replace_self(&input.generics.where_clause, &ty)).ok()?;

        let mut lifetime = String::from("soa");
        while generics.lifetimes().any(|own| own.lifetime.ident == lifetime) {
            lifetime.push('_');
        }
        let row = Row {
            input,
            krate,
            private: names.fresh("__soa"),
            names,
            attrs,
            ty,
            generics,
            lifetime: Lifetime::new(&format!("'{lifetime}"), Span::call_site()),
            tuple: matches!(data.fields, Fields::Unnamed(_)),
            fields,
        };
        valid::check(&row, errors).then_some(row)
    }

    /// The struct's name, as text.
    pub fn name(&self) -> String {
        self.input.ident.unraw().to_string()
    }

    /// The types that must have a trait for `field` to have it.
    ///
    /// If the field holds the struct itself, a bound on its type would be circular. The type
    /// parameters in it stand in, as they do for the standard derives.
    pub fn bounded_types(&self, field: &Field) -> Vec<TokenStream> {
        let holds = |name: &Ident| mentions(&field.ty, &|ident| same_name(ident, name));
        if field.attrs.flatten || field.from_macro || !holds(&self.input.ident) {
            return vec![field.ty.clone()];
        }
        let parameters = self.generics.type_params().map(|parameter| &parameter.ident);
        parameters.filter(|name| holds(name)).map(|name| quote!(#name)).collect()
    }

    /// A name for a hidden item or parameter, which no field's type can mean.
    pub fn fresh(&self, name: &str) -> Ident {
        self.names.fresh(name)
    }

    /// The name of a generated type, such as `HitRef`.
    pub fn sibling(&self, suffix: &str) -> Ident {
        let span = generated(self.input.ident.span());
        format_ident!("{}{suffix}", self.name(), span = span)
    }
}

/// A field's name as text: `type` for `r#type`, `0` for the first field of a tuple struct.
pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(ident) => ident.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}
