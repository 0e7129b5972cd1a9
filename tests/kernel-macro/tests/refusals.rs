//! Code that a device would not run as Rust does is an error: at compile time, or else at `run`.

use soa_core::{Leaf, Soa};
use soa_gpu::kernel;

#[test]
fn compile_errors_point_at_the_users_tokens() {
    trybuild::TestCases::new().compile_fail("tests/errors/*.rs");
}

#[track_caller]
fn assert_refused(result: soa_gpu::Result<()>, source: String, reason: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(reason), "{message}");
    assert!(source.starts_with("#error") && source.contains(reason), "{source}");
}

mod library {
    #[soa_gpu::kernel]
    pub fn gain(x: f32) -> f32 {
        x
    }
}

mod hiding {
    #[allow(unused_imports)]
    use super::library::*;

    fn gain(x: f32) -> f32 {
        2.0 * x
    }

    #[soa_gpu::kernel]
    pub fn apply(_: usize, x: &mut f32) {
        *x = gain(*x);
    }
}

#[test]
fn a_plain_function_that_hides_a_marked_one() {
    let mut values = [1.0];
    assert_refused(
        hiding::apply::run(&mut values),
        hiding::apply::source(),
        "which hides `refusals::library::gain`",
    );
    assert_eq!(values, [1.0]);
}

#[test]
fn recursion_through_another_function() {
    #[kernel]
    fn even(n: u32) -> bool {
        n == 0 || odd(n - 1)
    }
    #[kernel]
    fn odd(n: u32) -> bool {
        n != 0 && even(n - 1)
    }
    #[kernel]
    fn parity(_: usize, n: &mut u32) {
        *n = even(*n).into();
    }
    assert_refused(parity::run(&mut [3]), parity::source(), "::even` calls itself");
}

#[test]
fn an_enum_with_an_equality_of_its_own() {
    #[derive(Leaf, Clone, Copy)]
    #[repr(u8)]
    enum Side {
        Left,
        Right,
    }
    impl PartialEq for Side {
        fn eq(&self, _: &Self) -> bool {
            true
        }
    }
    #[kernel]
    fn same(_: usize, out: &mut bool) {
        *out = Side::Left == Side::Right;
    }
    assert_refused(same::run(&mut [false]), same::source(), "`Side` has a comparison of its own");
}

#[test]
fn a_deref_of_the_users() {
    #[derive(Soa, Clone, Copy)]
    #[soa(pod)]
    struct Metres(f32);
    impl std::ops::Deref for Metres {
        type Target = f32;
        fn deref(&self) -> &f32 {
            &1.0
        }
    }
    #[kernel]
    fn root(_: usize, out: &mut f32, length: Metres) {
        *out = length.sqrt();
    }
    assert_refused(root::run(&mut [0.0], Metres(4.0)), root::source(), "through an `impl Deref`");
}

#[test]
fn locals_that_would_overflow_a_stack() {
    #[kernel]
    fn huge(i: usize, out: &mut u8) {
        *out = [0u8; 1 << 26][i];
    }
    assert_refused(huge::run(&mut [0]), huge::source(), "more than 256 KiB");
}
