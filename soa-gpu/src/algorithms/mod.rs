//! Algorithms on the rows of a device.
