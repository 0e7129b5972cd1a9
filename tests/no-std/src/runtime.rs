//! The little that a program needs in place of `std`, on Linux.

use core::fmt::{self, Write};

#[link(name = "c")]
#[link(name = "gcc_s")]
unsafe extern "C" {}

struct Stderr;

impl Write for Stderr {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: the pointer and the length are those of `text`.
        let written = unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
        if written < 0 { Err(fmt::Error) } else { Ok(()) }
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    let _ = writeln!(Stderr, "{info}");
    // SAFETY: it has no conditions.
    unsafe { libc::abort() }
}

/// The precompiled `core` names this. Nothing unwinds, so nothing calls it.
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}

#[cfg(feature = "alloc")]
mod heap {
    use core::alloc::{GlobalAlloc, Layout};

    struct Libc;

    #[global_allocator]
    static HEAP: Libc = Libc;

    // SAFETY: `memalign` gives a block of that size and alignment, or null, and `free` takes it back.
    unsafe impl GlobalAlloc for Libc {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            // SAFETY: the alignment is a power of two.
            unsafe { libc::memalign(layout.align(), layout.size()).cast() }
        }

        unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
            // SAFETY: the block came from `alloc`.
            unsafe { libc::free(block.cast()) }
        }
    }
}
