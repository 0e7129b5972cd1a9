//! Declares one struct for each library.

/// A field's value, from any number.
pub trait Sample {
    fn sample(n: u32) -> Self;
}

macro_rules! small_numbers {
    ($($ty:ty),*) => {$(
        impl Sample for $ty {
            fn sample(n: u32) -> Self {
                (1 + n % 7) as Self
            }
        }
    )*};
}

small_numbers!(u8, u16, u32, u64, f32, f64);

impl Sample for String {
    fn sample(n: u32) -> Self {
        format!("row {n}")
    }
}

/// Declares the modules `ours`, `derive`, `rs` and `lay`. Each has a `Row` with the given fields, its
/// library's container as `Rows`, and `rows(len)`, which fills that with the same values.
macro_rules! contenders {
    (#[$ours:meta] $($field:ident: $ty:ty),* $(,)?) => {
        contenders!(@one ours, soa_core::SoaVec<Row>, [#[derive(soa_core::Soa)] #[$ours]], $($field: $ty),*);
        contenders!(@one derive, RowVec, [#[derive(soa_derive::StructOfArray)] #[soa_derive(Clone)]], $($field: $ty),*);
        contenders!(@one rs, soa_rs::Soa<Row>, [use soa_rs::{SoaClone, Soars}; #[derive(Soars, SoaClone)]], $($field: $ty),*);
        contenders!(@one lay, RowVec, [#[derive(layout::SOA)] #[layout(Clone)]], $($field: $ty),*);
    };
    (@one $module:ident, $container:ty, [$($attribute:tt)*], $($field:ident: $ty:ty),*) => {
        #[allow(dead_code, clippy::undocumented_unsafe_blocks)]
        pub mod $module {
            $($attribute)*
            #[derive(Clone)]
            pub struct Row { $(pub $field: $ty),* }

            pub type Rows = $container;

            pub fn row(i: usize) -> Row {
                Row { $($field: $crate::contenders::Sample::sample(i as u32)),* }
            }

            pub fn rows(len: usize) -> Rows {
                let mut rows = Rows::with_capacity(len);
                (0..len).for_each(|i| rows.push(row(i)));
                rows
            }
        }
    };
}
pub(crate) use contenders;
