//! Appending from a row kernel.

use std::fmt;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use soa_core::__private::kernel::{KernelType, RawView, Repeat, Type, kind};
use soa_core::PodRow;

use super::{DeviceVec, DeviceVecMut, Length, Problem};
use crate::rows::{Feed, Role, Row, Words};
use crate::{Device, KernelArgument, Result};

/// The end of a [`DeviceVec`], as a row kernel's parameter.
///
/// ```
/// use soa_gpu::{Appender, Device, DeviceVec, kernel};
///
/// #[kernel]
/// fn squares(i: usize, out: Appender<'_, u64>) {
///     if i % 2 == 1 {
///         out.push((i * i) as u64);
///     }
/// }
///
/// let device = Device::best()?;
/// let mut odd = DeviceVec::<u64>::with_capacity(&device, 100)?;
/// squares::run_over(&device, 0..10, &mut odd)?;
/// assert_eq!(odd.download()?.columns().iter().sum::<u64>(), 165);
/// # Ok::<(), soa_gpu::Error>(())
/// ```
pub struct Appender<'a, T: PodRow> {
    /// They are borrowed mutably for `'a`, in host memory.
    room: RawView<T>,
    /// The index that the next row gets, which goes on past the capacity.
    next: &'a AtomicUsize,
}

impl<T: PodRow> Appender<'_, T> {
    /// Appends a row, and gives its index. The order of the rows of one launch can vary.
    ///
    /// If the vector is full it gives `None` and the kernel goes on. The launch then ends in
    /// [`Error::Overflow`](crate::Error::Overflow), which has the capacity that all rows need.
    #[inline]
    pub fn push(&self, row: T) -> Option<usize> {
        let index = self.next.fetch_add(1, Relaxed);
        (index < self.room.rows()).then(|| {
            // SAFETY: there is room for this row, and no other call got its index.
            unsafe { self.room.write(index, row) };
            index
        })
    }
}

impl<T: PodRow> Clone for Appender<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: PodRow> Copy for Appender<'_, T> {}

impl<T: PodRow> fmt::Debug for Appender<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Appender").field("capacity", &self.room.rows()).finish()
    }
}

// SAFETY: it is an appender of `T`.
unsafe impl<T: PodRow> KernelType for Appender<'_, T> {
    const TYPE: &'static Type = &Type::Appender(T::SHAPE);
    type Kind = kind::Appender<T>;
}

/// Counts the rows that a native run appends. It has a cache line to itself.
#[repr(align(128))]
pub struct Tally {
    next: AtomicUsize,
    capacity: usize,
    /// Where the count goes. A scalar that starts past the capacity is left as it is.
    length: Option<Length>,
}

impl Tally {
    /// Stores the new length.
    ///
    /// # Safety
    ///
    /// The vector is still borrowed, and nothing appends to it any more.
    pub(crate) unsafe fn close(&self) -> Option<Problem> {
        let (len, capacity) = (self.next.load(Relaxed), self.capacity);
        // SAFETY: the caller's promise; each index below the capacity that was given out was written.
        self.length.inspect(|length| unsafe { length.set_on_host(len.min(capacity)) });
        (len > capacity).then_some(Problem::Overflow { len, capacity })
    }
}

/// A vector, with no borrow.
pub struct RawVec<T: PodRow> {
    room: RawView<T>,
    length: Length,
    next: Option<NonNull<AtomicUsize>>,
}

impl<'a, T: Row + 'a> Feed<'a, kind::Appender<T>> for RawVec<T> {
    type Operand = Repeat<Appender<'a, T>>;

    fn role(&self) -> Role {
        Role::Shared
    }

    unsafe fn encode(&self, to: &mut Words, _: Option<&Device>) -> Result<()> {
        to.view(&self.room);
        to.words.push(self.length.word());
        to.check();
        Ok(())
    }

    unsafe fn tally(&mut self) -> Option<Arc<Tally>> {
        let capacity = self.room.rows();
        // SAFETY: the caller's promise.
        let len = unsafe { self.length.on_host(capacity) }.ok();
        let (next, length) = (len.unwrap_or(capacity).into(), len.and(Some(self.length)));
        let tally = Arc::new(Tally { next, capacity, length });
        self.next = Some(NonNull::from(&tally.next));
        Some(tally)
    }

    unsafe fn operand(self) -> Self::Operand {
        // SAFETY: the tally outlives the launch, and no row can keep its appender for longer.
        let next = unsafe { self.next.expect("it has been tallied").as_ref() };
        Repeat(Appender { room: self.room, next })
    }

    #[inline(always)]
    fn parameter(appender: Appender<'a, T>) -> Appender<'a, T> {
        appender
    }
}

macro_rules! appendable {
    ($($ty:ty, |$it:ident| $vec:expr;)*) => {$(
        // SAFETY: the rows and the length are borrowed mutably.
        #[diagnostic::do_not_recommend]
        unsafe impl<'a, T: Row + 'a> KernelArgument<'a, kind::Appender<T>> for $ty {
            type Form = RawVec<T>;

            fn locate(self) -> (RawVec<T>, Option<&'a Device>) {
                let $it = self;
                let DeviceVecMut { room, length } = $vec;
                (RawVec { room: room.form, length, next: None }, Some(room.device))
            }
        }
    )*};
}

appendable! {
    DeviceVecMut<'a, T>, |vec| vec;
    &'a mut DeviceVecMut<'_, T>, |vec| vec.reborrow();
    &'a mut DeviceVec<T>, |vec| vec.as_vec_mut();
}
