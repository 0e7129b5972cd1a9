use crate::Table;

pub fn time(_: &mut Table) {}
