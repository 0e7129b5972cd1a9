//! Dynamic shared memory: the buffer of each CPU thread.

use std::cell::OnceCell;
use std::mem::MaybeUninit;

use crate::{Error, Result};

/// The most dynamic shared memory that a block can have. It is an H100's.
pub const MOST_SHARED_BYTES: usize = 227 << 10;
/// How much is watched for writes past the end.
const GUARD_BYTES: usize = 4096;
/// Shared memory starts as rubbish on a GPU, so it must not start as zero here.
const RUBBISH: u8 = 0xcd;
/// The buffer starts this far past a multiple of 1,024, since a GPU promises no better alignment.
const ALIGN: usize = 16;

#[repr(C, align(1024))]
struct Buffer([u8; ALIGN + MOST_SHARED_BYTES + GUARD_BYTES]);

thread_local! {
    static BUFFER: OnceCell<Box<std::cell::UnsafeCell<MaybeUninit<Buffer>>>> =
        const { OnceCell::new() };
}

/// Lends `bytes` of this thread's buffer to `work`, and then checks that it wrote no further.
pub fn with_buffer(bytes: usize, work: impl FnOnce(*mut u8) -> Result<()>) -> Result<()> {
    if bytes > MOST_SHARED_BYTES {
        let reason = format!("a block has at most {MOST_SHARED_BYTES} bytes, not {bytes}");
        return Err(Error::call("allocating shared memory", reason));
    }
    // SAFETY: the contents are `MaybeUninit`.
    let allocate = || unsafe { Box::new_uninit().assume_init() };
    let start = BUFFER.with(|buffer| buffer.get_or_init(allocate).get().cast::<u8>());
    // SAFETY: the buffer holds these bytes, lives as long as the thread, and is used by nothing else.
    let guard = unsafe {
        let start = start.add(ALIGN);
        start.write_bytes(RUBBISH, bytes + GUARD_BYTES);
        work(start)?;
        std::slice::from_raw_parts(start.add(bytes), GUARD_BYTES)
    };
    if guard == [RUBBISH; GUARD_BYTES] {
        return Ok(());
    }
    let reason = format!(
        "it wrote past its {bytes} bytes of dynamic shared memory; `Kernel::launch_shared` sets the size"
    );
    Err(Error::call("running the kernel", reason))
}
