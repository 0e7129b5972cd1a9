//! An address in a device's memory.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use crate::shape::{Leaf, LeafType};

/// The 64-bit address of a `T` on a device. Safe code never follows it; in C++ it is a `T*`.
///
/// ```
/// use soa_core::DevicePtr;
///
/// let column = DevicePtr::<f64>::new(0x1000);
/// assert_eq!(column.add(2).address(), 0x1010);
/// ```
#[repr(transparent)]
pub struct DevicePtr<T> {
    address: u64,
    target: PhantomData<fn() -> T>,
}

impl<T> DevicePtr<T> {
    /// The address zero.
    pub const NULL: Self = Self::new(0);

    /// A pointer with the given address.
    pub const fn new(address: u64) -> Self {
        Self { address, target: PhantomData }
    }

    /// The address.
    pub const fn address(self) -> u64 {
        self.address
    }

    /// Whether the address is zero.
    pub const fn is_null(self) -> bool {
        self.address == 0
    }

    /// The address `count` values further on. It wraps on overflow.
    #[must_use]
    pub const fn add(self, count: usize) -> Self {
        Self::new(self.address.wrapping_add((count as u64).wrapping_mul(size_of::<T>() as u64)))
    }

    /// The same address, as a pointer to another type.
    pub const fn cast<U>(self) -> DevicePtr<U> {
        DevicePtr::new(self.address)
    }
}

// SAFETY: it is a `u64` that safe code never follows.
unsafe impl<T: Leaf> Leaf for DevicePtr<T> {
    const TYPE: &'static LeafType = &LeafType::Pointer(T::TYPE);
}
crate::__leaf_row!([T: Leaf] DevicePtr<T>);

// SAFETY: it is a `u64`.
unsafe impl<T> bytemuck::Zeroable for DevicePtr<T> {}
// SAFETY: it is a `u64`.
unsafe impl<T: 'static> bytemuck::Pod for DevicePtr<T> {}

// Derives would ask for each of these traits of `T`.

impl<T> Clone for DevicePtr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for DevicePtr<T> {}

impl<T> Default for DevicePtr<T> {
    fn default() -> Self {
        Self::NULL
    }
}

impl<T> PartialEq for DevicePtr<T> {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
    }
}

impl<T> Eq for DevicePtr<T> {}

impl<T> PartialOrd for DevicePtr<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for DevicePtr<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.address.cmp(&other.address)
    }
}

impl<T> Hash for DevicePtr<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address.hash(state);
    }
}

impl<T> fmt::Debug for DevicePtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DevicePtr({:#x})", self.address)
    }
}
