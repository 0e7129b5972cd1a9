//! The HIP runtime API.

use std::cell::Cell;
use std::ffi::{c_char, c_void};

use crate::exports;
use crate::machine::{DEVICES, Refusal, Result, put_text, require};
use crate::memory::{CAPACITY, Owner};

const ARCHITECTURES: [&str; DEVICES] = ["gfx1100", "gfx90a:sramecc+:xnack-"];
/// The size of `hipDeviceProp_tR0600`, and the offsets of its fields.
const PROPERTIES_SIZE: usize = 1472;
const TOTAL_MEMORY: usize = 288;
const SHARED_MEMORY: usize = 296;
const WARP_SIZE: usize = 308;
const MULTIPROCESSORS: usize = 388;
const ARCHITECTURE: usize = 1160;

thread_local! {
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

fn status(refusal: Refusal) -> i32 {
    match refusal {
        Refusal::InvalidValue | Refusal::BadPointer => 1,
        Refusal::OutOfMemory => 2,
        Refusal::NotInitialised => 3,
        Refusal::BadLaunchShape => 9,
        Refusal::InvalidDevice | Refusal::WrongContext => 101,
        Refusal::DoesNotCompile => 200,
        Refusal::BadImage => 209,
        Refusal::BadHandle => 400,
        Refusal::NotFound => 500,
        Refusal::NotReady => 600,
        Refusal::KernelFailed => 719,
        Refusal::IllegalAddress | Refusal::StillInUse => 700,
        Refusal::NotSupported => 801,
        Refusal::Injected => 999,
    }
}

fn checked(device: i32) -> Result<usize> {
    usize::try_from(device).ok().filter(|&device| device < DEVICES).ok_or(Refusal::InvalidDevice)
}

fn current() -> Owner {
    Owner::Hip(CURRENT.get())
}

/// Whether the thread's next `hipSetDevice` is likely to be the one that restores its device.
pub fn has_left_first_device() -> bool {
    CURRENT.get() != 0
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorString(_: i32) -> *const c_char {
    c"refused by the fake driver".as_ptr()
}

exports! { status, machine;
    fn hipGetDeviceCount(out: *mut i32) {
        *out = DEVICES as i32;
    }
    fn hipGetDevicePropertiesR0600(out: *mut u8, device: i32) {
        let architecture = ARCHITECTURES[checked(device)?];
        out.write_bytes(0, PROPERTIES_SIZE);
        put_text(out, 256, "Fake HIP device");
        put_text(out.add(ARCHITECTURE), 256, architecture);
        let owner = Owner::Hip(device as usize);
        out.add(TOTAL_MEMORY).cast::<usize>().write(CAPACITY);
        out.add(SHARED_MEMORY).cast::<usize>().write(owner.shared_bytes());
        out.add(WARP_SIZE).cast::<i32>().write(owner.warp_size() as i32);
        out.add(MULTIPROCESSORS).cast::<i32>().write(4);
    }
    fn hipGetDevice(out: *mut i32) {
        *out = CURRENT.get() as i32;
    }
    fn hipSetDevice(device: i32) {
        CURRENT.set(checked(device)?);
    }
    fn hipMemGetInfo(free: *mut usize, total: *mut usize) {
        (*free, *total) = (machine.memory.free_bytes(current()), CAPACITY);
    }
    fn hipMalloc(out: *mut usize, bytes: usize) {
        *out = if bytes == 0 { 0 } else { machine.memory.allocate(current(), bytes)? };
    }
    fn hipFree(address: usize) {
        if address != 0 {
            machine.free(current(), address)?;
        }
    }
    fn hipMemGetAddressRange(start: *mut usize, bytes: *mut usize, address: usize) {
        (*start, *bytes) = machine.memory.range(address)?;
    }
    fn hipDeviceSynchronize() {
        machine.synchronize_all(current())?;
    }
    fn hipHostMalloc(out: *mut usize, bytes: usize, flags: u32) {
        *out = machine.allocate_pinned(bytes, flags)?;
    }
    fn hipHostFree(address: usize) {
        machine.free_pinned(address)?;
    }
    fn hipMemsetD8Async(to: usize, value: u8, bytes: usize, stream: usize) {
        machine.fill((current(), stream), to, value, bytes)?;
    }
    fn hipMemcpyHtoDAsync(to: usize, from: usize, bytes: usize, stream: usize) {
        machine.upload((current(), stream), to, from, bytes)?;
    }
    fn hipMemcpyDtoHAsync(to: usize, from: usize, bytes: usize, stream: usize) {
        machine.download((current(), stream), to, from, bytes)?;
    }
    fn hipMemcpyDtoDAsync(to: usize, from: usize, bytes: usize, stream: usize) {
        machine.copy((current(), stream), (current(), to), from, bytes)?;
    }
    fn hipMemcpyPeerAsync(to: usize, peer: i32, from: usize, device: i32, bytes: usize, stream: usize) {
        require(checked(device)? == CURRENT.get(), Refusal::WrongContext)?;
        machine.copy((current(), stream), (Owner::Hip(checked(peer)?), to), from, bytes)?;
    }
    // Only device 1 has direct access to another.
    fn hipDeviceEnablePeerAccess(peer: i32, flags: u32) {
        require(checked(peer)? != CURRENT.get() && flags == 0, Refusal::InvalidValue)?;
        require(CURRENT.get() == 1, Refusal::NotSupported)?;
    }
    fn hipGetLastError() {}
    fn hipModuleLoadData(out: *mut usize, image: *const u8) {
        *out = machine.load(current(), ARCHITECTURES[CURRENT.get()], image)?;
    }
    fn hipModuleUnload(module: usize) {
        machine.unload(current(), module)?;
    }
    fn hipModuleGetFunction(out: *mut usize, module: usize, name: *const c_char) {
        *out = machine.function(current(), module, name)?;
    }
    fn hipModuleGetGlobal(address: *mut usize, bytes: *mut usize, module: usize, name: *const c_char) {
        (*address, *bytes) = machine.global(current(), module, name)?;
    }
    fn hipModuleLaunchKernel(
        function: usize, bx: u32, by: u32, bz: u32, tx: u32, ty: u32, tz: u32, shared: u32, stream: usize,
        values: *const *const c_void, extra: usize
    ) {
        require(extra == 0, Refusal::BadHandle)?;
        machine.launch((current(), stream), function, [[bx, by, bz], [tx, ty, tz]], shared, values)?;
    }
    fn hipStreamCreateWithFlags(out: *mut usize, flags: u32) {
        *out = machine.create_stream(current(), flags)?;
    }
    fn hipStreamDestroy(stream: usize) {
        machine.destroy_stream((current(), stream))?;
    }
    fn hipStreamSynchronize(stream: usize) {
        machine.synchronize((current(), stream))?;
    }
    fn hipStreamWaitEvent(stream: usize, event: usize, flags: u32) {
        machine.hold_until((current(), stream), event, flags)?;
    }
    fn hipEventCreateWithFlags(out: *mut usize, flags: u32) {
        *out = machine.create_event(current(), flags)?;
    }
    fn hipEventDestroy(event: usize) {
        machine.destroy_event(event)?;
    }
    fn hipEventRecord(event: usize, stream: usize) {
        machine.record(event, (current(), stream))?;
    }
    fn hipEventSynchronize(event: usize) {
        machine.wait_for(event)?;
    }
    fn hipEventQuery(event: usize) {
        machine.query(event)?;
    }
    fn hipEventElapsedTime(out: *mut f32, start: usize, end: usize) {
        *out = machine.milliseconds(start, end)?;
    }
}
