//! Numbers that all the rows of a kernel can change at once.

use std::cell::UnsafeCell;
use std::fmt;
use std::sync::atomic::{
    AtomicI32, AtomicI64, AtomicIsize, AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed,
};

use soa_core::__private::kernel::{KernelType, Type, kind};

/// A number in a column or a scalar, which any row of a kernel may read and change.
///
/// A kernel takes `&[Atomic<T>]` for a column and `&Atomic<T>` for a scalar, and `run` takes a mutable
/// borrow of plain numbers for either. Each operation returns the old value. All are relaxed: they
/// order no other memory. Integers wrap, and a sum of floats depends on the order of the rows.
///
/// ```
/// use soa_gpu::{Atomic, kernel};
///
/// #[kernel]
/// fn count(_: usize, energy: &f32, bins: &[Atomic<u32>], highest: &Atomic<f32>) {
///     bins[*energy as usize].fetch_add(1);
///     highest.fetch_max(*energy);
/// }
///
/// let (mut bins, mut highest) = ([0; 3], 0.0);
/// count::run(&[0.5, 2.5, 2.0], &mut bins, &mut highest)?;
/// assert_eq!((bins, highest), ([1, 0, 2], 2.5));
/// # Ok::<(), soa_gpu::Error>(())
/// ```
///
/// A shared borrow will not do:
///
/// ```compile_fail,E0277
/// # use soa_gpu::{Atomic, kernel};
/// #[kernel]
/// fn count(_: usize, bins: &[Atomic<u32>]) { bins[0].fetch_add(1); }
///
/// count::run(&[0u32; 3]);
/// ```
#[repr(transparent)]
pub struct Atomic<T>(UnsafeCell<T>);

// SAFETY: every access through a shared reference is atomic.
unsafe impl<T: AtomicNumber> Sync for Atomic<T> {}

// SAFETY: it is an atomic `T`. It has no constructor, so no kernel holds one of its own.
unsafe impl<T: AtomicNumber> KernelType for Atomic<T> {
    const TYPE: &'static Type = &Type::Atomic(T::TYPE);
    type Kind = kind::Other<Self>;
}

/// What an [`Atomic`] can hold: an integer or a float of 32 or 64 bits.
#[diagnostic::on_unimplemented(
    message = "there is no atomic `{Self}`",
    note = "devices have atomic integers and floats of 32 and 64 bits"
)]
pub trait AtomicNumber: sealed::Operations + KernelType + Copy + Send + Sync + 'static {}

mod sealed {
    use super::Atomic;

    pub trait Operations: Sized {
        fn load(at: &Atomic<Self>) -> Self;
        fn store(at: &Atomic<Self>, value: Self);
        fn exchange(at: &Atomic<Self>, expected: Self, new: Self) -> Self;
        fn add(at: &Atomic<Self>, value: Self) -> Self;
        fn sub(at: &Atomic<Self>, value: Self) -> Self;
        fn least(at: &Atomic<Self>, value: Self) -> Self;
        fn most(at: &Atomic<Self>, value: Self) -> Self;
    }
}

macro_rules! numbers {
    ($kind:ident: $($ty:ident $cell:ident)*) => {$(
        impl AtomicNumber for $ty {}

        impl Atomic<$ty> {
            #[inline(always)]
            fn cell(&self) -> &$cell {
                // SAFETY: on a 64-bit target the two have one size and alignment, and all access is atomic.
                unsafe { $cell::from_ptr(self.0.get().cast()) }
            }
        }

        impl sealed::Operations for $ty {
            #[inline(always)]
            fn load(at: &Atomic<Self>) -> Self {
                bytemuck::cast(at.cell().load(Relaxed))
            }

            #[inline(always)]
            fn store(at: &Atomic<Self>, value: Self) {
                at.cell().store(bytemuck::cast(value), Relaxed);
            }

            #[inline(always)]
            fn exchange(at: &Atomic<Self>, expected: Self, new: Self) -> Self {
                let [expected, new] = [expected, new].map(bytemuck::cast);
                let (Ok(old) | Err(old)) = at.cell().compare_exchange(expected, new, Relaxed, Relaxed);
                bytemuck::cast(old)
            }

            numbers!(@$kind add fetch_add |old, value| old + value);
            numbers!(@$kind sub fetch_sub |old, value| old - value);
            numbers!(@$kind least fetch_min |old, value| if value < old || old.is_nan() { value } else { old });
            numbers!(@$kind most fetch_max |old, value| if value > old || old.is_nan() { value } else { old });
        }
    )*};
    (@integers $name:ident $method:ident $change:expr) => {
        #[inline(always)]
        fn $name(at: &Atomic<Self>, value: Self) -> Self {
            at.cell().$method(value, Relaxed)
        }
    };
    (@floats $name:ident $method:ident $change:expr) => {
        #[inline(always)]
        fn $name(at: &Atomic<Self>, value: Self) -> Self {
            let change: fn(Self, Self) -> Self = $change;
            let changed = |old| Some(change(Self::from_bits(old), value).to_bits()).filter(|&new| new != old);
            let (Ok(old) | Err(old)) = at.cell().try_update(Relaxed, Relaxed, changed);
            Self::from_bits(old)
        }
    };
}

numbers!(integers: u32 AtomicU32 i32 AtomicI32 u64 AtomicU64 i64 AtomicI64 usize AtomicUsize isize AtomicIsize);
numbers!(floats: f32 AtomicU32 f64 AtomicU64);

impl<T: AtomicNumber> Atomic<T> {
    /// A number as an atomic, to call a kernel as a plain function.
    #[inline]
    pub fn from_mut(value: &mut T) -> &Self {
        &Self::from_mut_slice(std::slice::from_mut(value))[0]
    }

    /// The same for a slice.
    #[inline]
    pub fn from_mut_slice(values: &mut [T]) -> &[Self] {
        // SAFETY: it has the layout of `T`, and nothing else uses the values for as long.
        unsafe { &*(std::ptr::from_mut(values) as *const [Self]) }
    }

    /// The value.
    #[inline(always)]
    pub fn load(&self) -> T {
        T::load(self)
    }

    /// Replaces the value.
    #[inline(always)]
    pub fn store(&self, value: T) {
        T::store(self, value);
    }

    /// Adds `value`.
    #[inline(always)]
    pub fn fetch_add(&self, value: T) -> T {
        T::add(self, value)
    }

    /// Subtracts `value`.
    #[inline(always)]
    pub fn fetch_sub(&self, value: T) -> T {
        T::sub(self, value)
    }

    /// Keeps the smaller of the two. A number beats a NaN.
    #[inline(always)]
    pub fn fetch_min(&self, value: T) -> T {
        T::least(self, value)
    }

    /// Keeps the larger of the two. A number beats a NaN.
    #[inline(always)]
    pub fn fetch_max(&self, value: T) -> T {
        T::most(self, value)
    }

    /// Stores `new` if the value has the bits of `expected`. So it has if the result has them.
    #[inline(always)]
    pub fn compare_exchange(&self, expected: T, new: T) -> T {
        T::exchange(self, expected, new)
    }
}

impl<T: AtomicNumber + fmt::Debug> fmt::Debug for Atomic<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.load().fmt(f)
    }
}
