//! Operations on many rows at once.
