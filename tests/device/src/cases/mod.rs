//! Row kernels for differential tests: the plain function, `cpu` and a device must all agree.
//!
//! Each takes two inputs and gives one output, as raw bits. Most pick an operation by the row's index,
//! so that one which fails or overflows does not hide the others.

use soa_gpu::{Binary, DeviceArray, Result};

pub type Bits = [u64; 2];
type Array = DeviceArray<Bits>;

/// What the inputs are, and how the outputs are compared.
#[derive(Clone, Copy, PartialEq)]
pub enum Values {
    Integers,
    /// Floats of this many bytes, whose results may be this many units in the last place apart.
    Floats(usize, u64),
}

#[derive(Clone, Copy)]
pub struct Case {
    pub name: &'static str,
    /// How many rows each pair of inputs gets.
    pub operations: usize,
    pub values: Values,
    pub plain: fn(usize, &mut Bits, &Bits, &Bits),
    pub run: fn(&mut Array, &Array, &Array) -> Result<()>,
    pub compile: fn(&str) -> Result<Binary>,
}

macro_rules! case {
    ($name:ident, $operations:expr, $($values:tt)*) => {
        $crate::cases::Case {
            name: stringify!($name),
            operations: $operations,
            values: $crate::cases::Values::$($values)*,
            plain: $name,
            run: |out, a, b| $name::run(out, a, b),
            compile: $name::compile,
        }
    };
}

mod helpers;
mod language;
mod numbers;

#[allow(warnings, clippy::all)]
mod random {
    use soa_gpu::kernel;

    use super::{Bits, Case};

    include!(concat!(env!("OUT_DIR"), "/random.rs"));
}

pub fn all() -> Vec<Case> {
    [numbers::cases(), language::cases(), helpers::cases(), random::cases()].concat()
}
