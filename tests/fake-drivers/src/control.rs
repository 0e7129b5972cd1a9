//! What tests can ask of the fakes.

use std::ffi::{CStr, c_char};

use crate::machine::{lock, put_text};

/// How many calls so far had `part` in their name.
#[unsafe(no_mangle)]
unsafe extern "C" fn fake_calls(part: *const c_char) -> u64 {
    // SAFETY: the caller gives a C string.
    let part = unsafe { CStr::from_ptr(part) }.to_string_lossy();
    lock().calls.iter().filter(|(name, _)| name.contains(&*part)).map(|(_, count)| count).sum()
}

/// Makes one call fail after `calls` more have succeeded, or none if that is negative. Returns
/// whether the failure that was last asked for is still to come.
#[unsafe(no_mangle)]
extern "C" fn fake_fail_after(calls: i64) -> bool {
    std::mem::replace(&mut lock().fail_after, calls.try_into().ok()).is_some()
}

/// Makes work on every stream but the default one run as soon as it is queued, or ends that.
#[unsafe(no_mangle)]
extern "C" fn fake_rush(rush: bool) {
    lock().streams.rush = rush;
}

/// Writes the complaints, which are then forgotten, and whatever would leak if the process ended now.
#[unsafe(no_mangle)]
unsafe extern "C" fn fake_take_report(out: *mut u8, room: usize) {
    let mut machine = lock();
    let lines = [std::mem::take(&mut machine.complaints), machine.leaks()].concat();
    // SAFETY: the caller gives `room` bytes.
    unsafe { put_text(out, room, &lines.join("\n")) }
}
