//! Standard traits for rows that are stored as columns.
//!
//! No `&T` exists in a column store, so `T`'s own `Clone` or `Debug` cannot be called. These traits
//! do the same work on proxies.

use core::cmp::Ordering;
use core::fmt;
use core::hash::Hasher;

use super::{Ref, Soa};

macro_rules! capability {
    ($standard:literal, $missing:literal, $note:literal, $($item:tt)*) => {
        #[doc = concat!("`", $standard, "` for stored rows. Implement it with `#[soa(derive(", $standard, "))]`.")]
        #[diagnostic::on_unimplemented(message = $missing, note = $note)]
        $($item)*
    };
}

// For `clone` and the operators, rustc ignores the note but quotes the trait's first line. So a
// comment on that line repeats the advice.

capability! {
    "Clone", "stored rows of `{Self}` cannot be cloned", "add `#[soa(derive(Clone))]` or `#[soa(pod)]` to the struct",
    pub trait CloneRow: Soa { // Add `#[soa(derive(Clone))]` to the struct.
        /// An owned copy of the row.
        fn clone_row(row: Ref<'_, Self>) -> Self;
    }
}

capability! {
    "Debug", "stored rows of `{Self}` cannot be printed", "add `#[soa(derive(Debug))]` to the struct",
    pub trait DebugRow: Soa {
        /// Prints the row as `#[derive(Debug)]` would.
        fn fmt_row(row: Ref<'_, Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result;
    }
}

capability! {
    "PartialEq", "stored rows of `{Self}` cannot be compared", "add `#[soa(derive(PartialEq))]` to the struct",
    pub trait PartialEqRow: Soa { // Add `#[soa(derive(PartialEq))]` to the struct.
        /// Whether all fields are equal.
        fn eq_rows(a: Ref<'_, Self>, b: Ref<'_, Self>) -> bool;
    }
}

capability! {
    "Eq", "stored rows of `{Self}` are not `Eq`", "add `#[soa(derive(Eq))]` to the struct",
    pub trait EqRow: PartialEqRow {
        /// Compiles only if each field is `Eq`.
        #[doc(hidden)]
        fn check_fields() {}
    }
}

capability! {
    "PartialOrd", "stored rows of `{Self}` cannot be ordered", "add `#[soa(derive(PartialOrd))]` to the struct",
    pub trait PartialOrdRow: PartialEqRow { // Add `#[soa(derive(PartialOrd))]` to the struct.
        /// Compares the fields in declaration order.
        fn partial_cmp_rows(a: Ref<'_, Self>, b: Ref<'_, Self>) -> Option<Ordering>;
    }
}

capability! {
    "Ord", "stored rows of `{Self}` have no total order", "add `#[soa(derive(Ord))]` to the struct",
    pub trait OrdRow: EqRow + PartialOrdRow {
        /// Compares the fields in declaration order.
        fn cmp_rows(a: Ref<'_, Self>, b: Ref<'_, Self>) -> Ordering;
    }
}

capability! {
    "Hash", "stored rows of `{Self}` cannot be hashed", "add `#[soa(derive(Hash))]` to the struct",
    pub trait HashRow: Soa {
        /// Hashes the fields in declaration order.
        fn hash_row<H: Hasher>(row: Ref<'_, Self>, state: &mut H);
    }
}

/// A row as a `Debug` value.
#[doc(hidden)]
pub struct Show<'a, T: Soa + 'a>(pub Ref<'a, T>);

impl<T: DebugRow> fmt::Debug for Show<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt_row(self.0, f)
    }
}

#[doc(hidden)]
pub fn show_struct(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    tuple: bool,
    fields: &[(&str, &dyn fmt::Debug)],
) -> fmt::Result {
    let fields = fields.iter();
    if tuple {
        fields.fold(&mut f.debug_tuple(name), |out, (_, value)| out.field(value)).finish()
    } else {
        fields.fold(&mut f.debug_struct(name), |out, (name, value)| out.field(name, value)).finish()
    }
}

#[doc(hidden)]
pub fn is_eq<F: Eq>() {}

#[doc(hidden)]
pub fn is_eq_row<T: EqRow>() {}

/// Stands in for the code of `#[soa(derive(Serialize, Deserialize))]`, which needs the feature.
#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_serde {
    ($($ignored:tt)*) => {
        ::core::compile_error!(
            "`Serialize` and `Deserialize` need the feature `serde` of soa-core"
        );
    };
}

/// Passes on generated code that names `SoaVec`.
#[cfg(feature = "alloc")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_alloc {
    ($($items:tt)*) => { $($items)* };
}

/// Drops generated code that names `SoaVec`.
#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_alloc {
    ($($ignored:tt)*) => {};
}
