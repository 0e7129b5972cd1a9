//! An import that stops halfway frees what it has made.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use arrow_array::StringArray;
use soa_core::Soa;
use soa_core::arrow::from_record_batch;
use soa_ecosystem::counting::Counting;

use crate::{One, batch};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local!(static NAMES_LEFT: Cell<usize> = const { Cell::new(0) });

fn name() -> String {
    // Unlike `panic!`, this prints nothing, and so keeps no memory.
    let left = NAMES_LEFT.get().checked_sub(1).unwrap_or_else(|| resume_unwind(Box::new(())));
    NAMES_LEFT.set(left);
    "name".into()
}

#[test]
fn a_default_that_panics_drops_those_before_it() {
    #[derive(Soa)]
    struct Row {
        #[soa(default = name())]
        first: String,
        value: String,
        #[soa(flatten, default = [name(), name()].map(|value| One { value }))]
        pair: [One<String>; 2],
    }
    let batch = batch(Arc::new(StringArray::from(vec!["a", "b", "c"])));
    for names in 0..=9 {
        NAMES_LEFT.set(names);
        let before = Counting::live();
        let import = AssertUnwindSafe(|| from_record_batch::<Row>(&batch).unwrap().len());
        assert_eq!(catch_unwind(import).ok(), (names == 9).then_some(3));
        assert_eq!(Counting::live(), before, "with {names} names");
    }
}
