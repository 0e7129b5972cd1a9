//! Declares one struct for each library.

/// Declares the modules `ours`, `derive`, `rs` and `lay`. Each has a `Row` with the given fields,
/// and `rows(len)`, which gives that library's container filled with the same values.
macro_rules! contenders {
    ($($field:ident: $ty:ty),* $(,)?) => {
        contenders!(@one ours, soa_core::SoaVec<Row>, [#[derive(soa_core::Soa)] #[soa(pod)]], $($field: $ty),*);
        contenders!(@one derive, RowVec, [#[derive(soa_derive::StructOfArray)]], $($field: $ty),*);
        contenders!(@one rs, soa_rs::Soa<Row>, [use soa_rs::Soars; #[derive(Soars)]], $($field: $ty),*);
        contenders!(@one lay, RowVec, [#[derive(layout::SOA)]], $($field: $ty),*);
    };
    (@one $module:ident, $container:ty, [$($attribute:tt)*], $($field:ident: $ty:ty),*) => {
        #[allow(dead_code, clippy::undocumented_unsafe_blocks)]
        pub mod $module {
            $($attribute)*
            #[derive(Clone)]
            pub struct Row { $(pub $field: $ty),* }

            pub fn rows(len: usize) -> $container {
                let mut rows = <$container>::with_capacity(len);
                for i in 0..len {
                    rows.push(Row { $($field: (1 + i % 7) as $ty),* });
                }
                rows
            }
        }
    };
}
pub(crate) use contenders;
