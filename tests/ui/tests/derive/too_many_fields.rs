use soa_core::{Soa, SoaVec};

macro_rules! doubled {
    ($name:ident [] $($field:tt)*) => {
        #[derive(Soa)]
        struct $name(u8, $($field),*);
    };
    ($name:ident [x $($more:tt)*] $($field:tt)*) => {
        doubled!($name [$($more)*] $($field)* $($field)*);
    };
}

doubled!(Row [x x x x x x x x x x] u8);

fn main() {
    SoaVec::<Row>::new().reserve(1);
}
