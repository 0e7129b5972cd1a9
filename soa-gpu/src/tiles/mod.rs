//! Tiles of rows, staged in shared memory.
