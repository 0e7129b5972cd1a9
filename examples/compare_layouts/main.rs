//! Times one job on each layout.

fn main() {}
