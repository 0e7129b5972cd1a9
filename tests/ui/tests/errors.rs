//! Each program fails with the errors in the `.stderr` file beside it.
//!
//! `TRYBUILD=overwrite cargo test -p soa-ui-tests` writes those files anew.

#[test]
fn bad_structs_and_bad_borrows_do_not_compile() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/derive/*.rs");
    cases.compile_fail("tests/borrows/*.rs");
}
