//! Atomic views of columns and scalars, for row kernels.
