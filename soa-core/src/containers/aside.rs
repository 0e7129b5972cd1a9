//! Keeps the growth of a list out of the way of its pushes.

use core::mem::{ManuallyDrop, MaybeUninit};
use core::ptr::{self, NonNull};

use crate::Soa;
use crate::slice::table::Table;

/// Runs the rare path of a push, and returns `row`.
///
/// The row waits in memory, and `grow` gets a copy of a small list. Since neither's own address is
/// passed on, the usual path can keep both in registers.
#[inline(always)]
pub(crate) fn grow_aside<L, T: Soa>(list: &mut L, row: T, grow: impl FnOnce(&mut L)) -> T {
    /// Moves the copy back, also after a panic.
    struct Aside<'a, L>(&'a mut ManuallyDrop<L>, &'a mut L);

    impl<L> Drop for Aside<'_, L> {
        #[inline(always)]
        fn drop(&mut self) {
            // SAFETY: the original was moved out, and the copy is not used again.
            unsafe { ptr::write(self.1, ManuallyDrop::take(self.0)) }
        }
    }

    #[cold]
    #[inline(never)]
    fn call<L, T>(list: &mut L, row: &mut T, grow: impl FnOnce(&mut L)) {
        core::hint::black_box(row);
        grow(list);
    }

    if const { size_of::<T>() > 8 * T::SHAPE.column_count() + 32 } {
        // Large fields are in memory anyway, and would only be copied once more.
        grow(list);
        return row;
    }
    let mut room = MaybeUninit::<T>::uninit();
    // SAFETY: the row moves into the room leaf by leaf, which makes a `T`. The list moves back.
    unsafe {
        Table::of_struct(NonNull::from_mut(&mut room).cast()).write(0, row);
        let mut held = room.assume_init();
        if const { size_of::<L>() <= 12 * size_of::<usize>() } {
            let mut copy = ManuallyDrop::new(ptr::read(list));
            let aside = Aside(&mut copy, list);
            call(&mut **aside.0, &mut held, grow);
        } else {
            call(list, &mut held, grow);
        }
        held
    }
}
