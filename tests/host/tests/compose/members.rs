//! Walking columns by name and type.

use std::any::type_name;
use std::fmt::Debug;

use soa_core::members::{Members, Visitor, VisitorMut};
use soa_core::shape::ColumnName;
use soa_core::{Soa, SoaSlice, SoaVec, Whole};

use crate::{Side, hits};

struct Lines(Vec<String>);

impl<F: Debug> Visitor<F> for Lines {
    fn visit(&mut self, name: ColumnName, column: &[F]) {
        let ty = type_name::<F>().rsplit("::").next().unwrap();
        self.0.push(format!("{name}: {ty} = {column:?}"));
    }
}

fn lines<T: Soa + Members<Lines>>(rows: &SoaSlice<T>) -> Vec<String> {
    let mut lines = Lines(Vec::new());
    rows.visit_columns(&mut lines);
    lines.0
}

#[test]
fn each_column_is_visited_in_order_with_its_path_and_type() {
    let expected = [
        "pos.x: f32 = [1.0, 2.0]",
        "pos.y: f32 = [-1.0, -1.0]",
        "pair[0]: u16 = [1, 2]",
        "pair[1]: u16 = [9, 9]",
        "id: u32 = [1, 2]",
    ];
    assert_eq!(lines(&hits(3).slice(1..)), expected);
}

#[test]
fn generic_and_borrowing_structs_can_be_walked() {
    #[derive(Soa)]
    struct Row<'a, 'b, T>(
        &'a str,
        &'b str,
        T,
        #[soa(flatten)] [Side; 1],
        #[soa(flatten)] Whole<u8>,
    );

    let local = String::from("b");
    let rows = SoaVec::from([Row("a", &local, 'c', [Side::Right], Whole(4))]);
    let expected =
        [r#"0: &str = ["a"]"#, r#"1: &str = ["b"]"#, "2: char = ['c']", "3[0]: Side = [Right]"];
    assert_eq!(lines(&rows)[..4], expected);
}

#[test]
fn a_mutable_visitor_changes_columns() {
    struct Reverse;
    impl<F> VisitorMut<F> for Reverse {
        fn visit_mut(&mut self, _: ColumnName, column: &mut [F]) {
            column.reverse();
        }
    }
    let mut rows = crate::named(3);
    rows.visit_columns_mut(&mut Reverse);
    assert_eq!(rows.columns().name, ["2", "1", "0"]);
    assert_eq!(rows.columns().id, [2, 1, 0]);
}
