use soa_core::Soa;
use soa_ui_retype::replace_with;

#[derive(Soa)]
#[replace_with(struct Longer<'a> { value: &'static u8, other: &'a u8 })]
struct Longer<'a> {
    value: &'a u8,
    other: &'a u8,
}

#[derive(Soa)]
#[replace_with(struct Shorter<'a> { value: Box<dyn Send + 'a>, other: &'a u8 })]
struct Shorter<'a> {
    value: Box<dyn Send>,
    other: &'a u8,
}

fn main() {}
