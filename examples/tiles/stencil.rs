//! A stencil over staged tiles.

fn main() {}
