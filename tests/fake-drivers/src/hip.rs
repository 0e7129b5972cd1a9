//! The HIP runtime API.

use std::cell::Cell;
use std::ffi::{c_char, c_void};

use crate::exports;
use crate::machine::{DEVICES, Refusal, Result, put_text, require};
use crate::memory::{CAPACITY, Owner};

const ARCHITECTURES: [&str; DEVICES] = ["gfx1100", "gfx90a:sramecc+:xnack-"];
/// The size of `hipDeviceProp_tR0600`, and the offset of its `gcnArchName`.
const PROPERTIES: (usize, usize) = (1472, 1160);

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
        out.write_bytes(0, PROPERTIES.0);
        put_text(out, 256, "Fake HIP device");
        put_text(out.add(PROPERTIES.1), 256, architecture);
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
            machine.memory.free(machine.idle(current())?, address)?;
        }
    }
    fn hipMemsetD8(to: usize, value: u8, bytes: usize) {
        machine.memory.with(current(), to, bytes, |to| to.fill(value))?;
    }
    fn hipMemcpyHtoD(to: usize, from: *const u8, bytes: usize) {
        machine.memory.upload(current(), to, from, bytes)?;
    }
    fn hipMemcpyDtoH(to: *mut u8, from: usize, bytes: usize) {
        machine.memory.download(current(), to, from, bytes)?;
    }
    fn hipMemcpyDtoD(to: usize, from: usize, bytes: usize) {
        machine.memory.copy(current(), to, from, bytes)?;
    }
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
        require(stream == 0 && extra == 0, Refusal::BadHandle)?;
        machine.launch(current(), function, [[bx, by, bz], [tx, ty, tz]], shared, values)?;
    }
    fn hipStreamSynchronize(stream: usize) {
        require(stream == 0, Refusal::BadHandle)?;
        machine.wait(current());
    }
}
