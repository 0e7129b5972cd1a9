//! The macro that declares the twins of methods.

/// Declares a trait of twins, and implements it for each listed type.
///
/// A line with no body calls the standard method of that name.
macro_rules! twins {
    (
        $name:ident [$($parameters:tt)*] [$($shared:tt)*] $(: [$parent:path])? for $([$($generics:tt)*] $ty:ty { $($own:tt)* })*;
        $methods:tt
    ) => {
        pub trait $name<$($parameters)*> $(: $parent)? {
            $($shared)*
            twins!(@declare $methods);
        }
        twins!(@each $name [$($parameters)*] $methods $([$($generics)*] $ty { $($own)* })*);
    };
    (@each $name:ident $parameters:tt $methods:tt $([$($generics:tt)*] $ty:ty { $($own:tt)* })*) => {
        $(twins!(@one $name $parameters $methods [$($generics)*] $ty { $($own)* });)*
    };
    (@one $name:ident [$($parameters:tt)*] $methods:tt [$($generics:tt)*] $ty:ty { $($own:tt)* }) => {
        impl<$($generics)*> $name<$($parameters)*> for $ty {
            $($own)*
            twins!(@define $methods);
        }
    };
    (@declare { $($method:ident($($inputs:tt)*) -> $output:ty $(= $body:expr)?;)* }) => {
        pastey::paste! {
            $(fn [<$method _in_an_impl_marked_kernel>]($($inputs)*) -> Called<$output, Builtin>;)*
        }
    };
    (@define { $($method:ident $inputs:tt -> $output:ty $(= $body:expr)?;)* }) => {
        $(twins!(@method $method $inputs -> $output $(= $body)?);)*
    };
    (@method $method:ident($this:ident $(, $argument:ident: $ty:ty)*) -> $output:ty) => {
        twins!(@method $method($this $(, $argument: $ty)*) -> $output = Ok($this.$method($($argument),*)));
    };
    (@method $method:ident($($inputs:tt)*) -> $output:ty = $body:expr) => {
        pastey::paste! {
            #[inline(always)]
            fn [<$method _in_an_impl_marked_kernel>]($($inputs)*) -> Called<$output, Builtin> {
                builtin($body)
            }
        }
    };
}

pub(super) use twins;
