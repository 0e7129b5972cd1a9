//! Rows whose number lives on the device.
