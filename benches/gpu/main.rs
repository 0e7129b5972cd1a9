//! The GPU benchmark.

fn main() {}
