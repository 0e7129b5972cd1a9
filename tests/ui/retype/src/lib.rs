//! An attribute that replaces a struct after its derives have seen it.

use proc_macro::TokenStream;

/// Replaces the item with the attribute's argument.
#[proc_macro_attribute]
pub fn replace_with(new: TokenStream, _old: TokenStream) -> TokenStream {
    new
}
