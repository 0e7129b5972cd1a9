//! Adds one to a column through staged tiles.

fn main() {}
