//! A particle simulation.

fn main() {}
