//! A view as the parameter of a kernel that another library launches.

use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;

use soa_core::__private::kernel::RawView;
use soa_core::{PodRow, ScalarsOf};

use crate::DeviceCollection;
use crate::borrows::OnDevice;

/// The value of a C++ parameter `soa::View<T, S>` or `soa::ViewMut<T, S>`, for a launch of your own.
///
/// cudarc's `arg` takes a reference to it, cust's `launch!` takes it by value, and the C interfaces
/// take [`as_ptr`](Self::as_ptr). The kernel may leave `S` out.
///
/// Launch on the stream of the rows' [`Device`](crate::Device), and the rows can be downloaded,
/// changed or dropped at once. Work on any other stream needs a wait before it and after it.
#[repr(C)]
pub struct ViewParameter<'a, T: PodRow, S: PodRow = ()> {
    len: u64,
    columns: T::Pointers,
    scalars: S::Pointers,
    /// C++ has no empty array, so its view has room for at least one address.
    spare: u64,
    borrow: PhantomData<&'a ()>,
}

fn pointers<T: PodRow>(rows: RawView<T>) -> T::Pointers {
    assert_eq!(size_of_val(rows.starts()), size_of::<T::Pointers>());
    // SAFETY: that type is one pointer for each column.
    unsafe { rows.starts().as_ptr().cast::<T::Pointers>().read() }
}

impl<T: PodRow, S: PodRow> ViewParameter<'_, T, S> {
    pub(super) fn new(rows: RawView<T>, scalars: RawView<S>) -> Self {
        let (len, columns, scalars) = (rows.rows() as u64, pointers(rows), pointers(scalars));
        Self { len, columns, scalars, spare: 0, borrow: PhantomData }
    }

    /// Its entry in the `kernelParams` of `cuLaunchKernel` or `hipModuleLaunchKernel`. It points at
    /// this value, so keep that in a variable until the call returns.
    pub fn as_ptr(&self) -> *mut c_void {
        std::ptr::from_ref(self).cast_mut().cast()
    }
}

impl<T: PodRow, S: ScalarsOf<T>> DeviceCollection<T, S> {
    /// The `soa::View<T, S>` for a launch of your own.
    pub fn parameter(&self) -> ViewParameter<'_, T, S> {
        ViewParameter::new(self.view().form, self.scalars().form.0)
    }

    /// The `soa::ViewMut<T, S>` for a launch of your own.
    pub fn parameter_mut(&mut self) -> ViewParameter<'_, T, S> {
        self.parameter()
    }
}

impl<'a, T: PodRow, const MUT: bool> OnDevice<'a, RawView<T>, MUT> {
    /// The `soa::View<T>`, or for mutable rows the `soa::ViewMut<T>`, for a launch of your own.
    pub fn parameter(self) -> ViewParameter<'a, T> {
        ViewParameter::new(self.form, RawView::from_fn(1, |_| NonNull::dangling()))
    }
}

impl<T: PodRow, S: PodRow> Clone for ViewParameter<'_, T, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: PodRow, S: PodRow> Copy for ViewParameter<'_, T, S> {}

impl<T: PodRow, S: PodRow> fmt::Debug for ViewParameter<'_, T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ViewParameter").field("len", &self.len).finish()
    }
}

// SAFETY: it is `repr(C)`, and holds only a length and device addresses.
#[cfg(feature = "cuda")]
unsafe impl<T: PodRow, S: PodRow> cudarc::driver::DeviceRepr for ViewParameter<'_, T, S> {}

// SAFETY: it holds only a length and device addresses.
#[cfg(feature = "cust")]
unsafe impl<T: PodRow, S: PodRow> cust::memory::DeviceCopy for ViewParameter<'_, T, S> {}
