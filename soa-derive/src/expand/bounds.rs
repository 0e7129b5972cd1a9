//! The generic parameters and bounds of the generated items.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericParam, Generics, Ident, Lifetime, LifetimeParam, WherePredicate, parse_quote};

use crate::ast::{Field, Row};
use crate::tokens::mentions;

/// The generics of one generated item.
#[derive(Clone)]
pub struct Scope(pub Generics);

impl Scope {
    /// The struct's generics, and what its fields need in order to be stored.
    pub fn of_row(row: &Row) -> Self {
        let krate = &row.krate;
        Self(row.generics.clone()).bound(row, |field| match (field.attrs.flatten, row.attrs.pod) {
            (true, true) => Some(quote!(#krate::PodRow)),
            (true, false) => Some(quote!(#krate::Soa)),
            (false, true) if !relies_on_bytemuck(row, field) => Some(quote!(#krate::Leaf)),
            (false, _) => None,
        })
    }

    /// Adds a `where` predicate.
    pub fn require(&mut self, predicate: TokenStream) {
        self.0.make_where_clause().predicates.push(parse_quote!(#predicate));
    }

    /// Adds a type or const parameter at the end, where no default may precede it.
    pub fn and(&self, parameter: TokenStream) -> Self {
        let mut generics = self.0.clone();
        generics.type_params_mut().for_each(|own| own.default = None);
        generics.const_params_mut().for_each(|own| own.default = None);
        generics.params.push(parse_quote!(#parameter));
        Self(generics)
    }

    /// Adds the bound that `of` gives for each field that is generic or flattened.
    ///
    /// A bound with `for` may be false without being an error. So a field that cannot be flattened
    /// turns the items off, and is reported once, by `storage::checks`.
    pub fn bound(mut self, row: &Row, of: impl Fn(&Field) -> Option<TokenStream>) -> Self {
        for field in &row.fields {
            let (ty, deferred) = (&field.ty, field.attrs.flatten && field.closed);
            if let Some(bound) = (field.generic || deferred).then(|| of(field)).flatten() {
                let binder = deferred.then(|| quote!(for<'__any>));
                self.require(quote!(#binder #ty: #bound));
            }
        }
        self
    }

    /// Adds what a generic field needs in order to have a standard trait, or one of serde's.
    pub fn require_of_value(&mut self, row: &Row, field: &Field, bound: &TokenStream) {
        for ty in row.bounded_types(field) {
            self.require(quote!(#ty: #bound));
        }
    }

    /// Adds a lifetime parameter in front.
    pub fn with(&self, lifetime: &Lifetime) -> Self {
        let mut generics = self.0.clone();
        generics.params.insert(0, GenericParam::Lifetime(LifetimeParam::new(lifetime.clone())));
        Self(generics)
    }

    /// `impl<..> #head where ..`
    pub fn implement(&self, head: TokenStream) -> TokenStream {
        let (parameters, _, bounds) = self.0.split_for_impl();
        quote!(impl #parameters #head #bounds)
    }

    /// `#name<..>`
    pub fn apply(&self, name: &Ident) -> TokenStream {
        let arguments = self.0.split_for_impl().1;
        quote!(#name #arguments)
    }
}

/// Whether the author bounded a parameter in this field's type by `Pod`, in place of `Leaf`.
fn relies_on_bytemuck(row: &Row, field: &Field) -> bool {
    let is_pod = |ident: &Ident| ident == "Pod";
    let predicates = || row.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    row.generics.type_params().any(|parameter| {
        let is_it = |ident: &Ident| *ident == parameter.ident;
        let in_where_clause = predicates().any(|predicate| {
            matches!(predicate, WherePredicate::Type(it)
                if mentions(&it.bounded_ty, &is_it) && mentions(&it.bounds, &is_pod))
        });
        mentions(&field.ty, &is_it) && (in_where_clause || mentions(&parameter.bounds, &is_pod))
    })
}
