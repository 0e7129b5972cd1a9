//! Appending from a row kernel.

use std::fmt;
use std::ptr::NonNull;
use std::rc::Rc;

use soa_core::__private::kernel::{KernelType, RawView, Repeat, Type, kind};
use soa_core::PodRow;

use super::tally::{Close, Tally};
use super::{DeviceVec, DeviceVecMut, Length};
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
pub struct Appender<'a, T: PodRow>(&'a Tally<T>);

impl<T: PodRow> Appender<'_, T> {
    /// Appends a row, and gives its index. The order of the rows of one launch can vary.
    ///
    /// If the vector is full it gives `None` and the kernel goes on. The launch then ends in
    /// [`Error::Overflow`](crate::Error::Overflow), which has the capacity that all rows need.
    #[inline]
    pub fn push(&self, row: T) -> Option<usize> {
        self.0.push(row)
    }

    /// # Safety
    ///
    /// As for [`Tally::push_from_kernel`].
    #[inline(always)]
    pub(crate) unsafe fn push_from_kernel(&self, row: T) -> Option<usize> {
        // SAFETY: the caller's promise.
        unsafe { self.0.push_from_kernel(row) }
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
        f.debug_struct("Appender").field("capacity", &self.0.capacity()).finish()
    }
}

// SAFETY: it is an appender of `T`.
unsafe impl<T: PodRow> KernelType for Appender<'_, T> {
    const TYPE: &'static Type = &Type::Appender(T::SHAPE);
    type Kind = kind::Appender<T>;
}

/// A vector, with no borrow.
pub struct RawVec<T: PodRow> {
    room: RawView<T>,
    length: Length,
    tally: Option<NonNull<Tally<T>>>,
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

    unsafe fn tally(&mut self, in_batches: bool) -> Option<Rc<dyn Close + 'a>> {
        // SAFETY: the caller's promise.
        let tally = Rc::new(unsafe { Tally::new(self.room, self.length, in_batches) });
        self.tally = Some(NonNull::from(&*tally));
        Some(tally)
    }

    unsafe fn operand(self) -> Self::Operand {
        // SAFETY: the tally outlives the launch, and no row can keep its appender for longer.
        Repeat(Appender(unsafe { self.tally.expect("it has been tallied").as_ref() }))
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
                (RawVec { room: room.form, length, tally: None }, Some(room.device))
            }
        }
    )*};
}

appendable! {
    DeviceVecMut<'a, T>, |vec| vec;
    &'a mut DeviceVecMut<'_, T>, |vec| vec.reborrow();
    &'a mut DeviceVec<T>, |vec| vec.as_vec_mut();
}
