//! Rules that span several attributes.

use crate::ast::{Row, member_name};
use crate::attr;
use crate::errors::Errors;

/// Reports every broken rule, and returns whether the struct can still be expanded.
pub fn check(row: &Row, errors: &mut Errors) -> bool {
    if let Some(of) = &row.attrs.scalars_of {
        if !row.attrs.pod {
            errors.at(
                of,
                "scalars are stored as bytes, so add `pod`: `#[soa(pod, scalars_of = ..)]`",
            );
        }
        if let Some((_, span)) = row.attrs.align {
            let message = "scalars take the alignment of their rows; put `align` on the row";
            errors.keep(Err(syn::Error::new(span, message)));
        }
    } else {
        for before in row.fields.iter().filter_map(|field| field.attrs.before.as_ref()) {
            errors.at(
                before,
                "`before` places a scalar, so the struct needs `#[soa(scalars_of = Row)]`",
            );
        }
    }
    former_names(row, errors);
    let packed = attr::reprs(&row.input.attrs).into_iter().find(|repr| repr == "packed");
    if let Some(packed) = &packed {
        errors.at(
            packed,
            "`Soa` does not take `repr(packed)`; remove it, as columns have no padding anyway",
        );
    }
    packed.is_none()
}

/// Refuses a former name that could make two fields read one stored column.
fn former_names(row: &Row, errors: &mut Errors) {
    let mut seen = Vec::new();
    for literal in row.fields.iter().flat_map(|field| &field.attrs.formerly) {
        let name = literal.value();
        if seen.contains(&name) || row.fields.iter().any(|it| member_name(&it.member) == name) {
            let message =
                format!("`{name}` already names a field, so a stored column would be ambiguous");
            errors.at(literal, message);
        }
        seen.push(name);
    }
}
