//! The CUDA driver API. Device 0 is too old for the fake NVRTC, and device 1 is an sm_90.
//! Beside their primary contexts, one more can be created on device 1.

use std::cell::RefCell;
use std::ffi::{c_char, c_void};

use crate::exports;
use crate::machine::{DEVICES, Machine, Refusal, Result, put_text, require};
use crate::memory::{CAPACITY, Owner};
use crate::stream::StreamId;

const COMPUTE_CAPABILITY: [i32; DEVICES] = [60, 90];
const FIRST_CONTEXT: usize = 0xC000;

thread_local! {
    /// The contexts that this thread has pushed.
    static STACK: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

fn status(refusal: Refusal) -> i32 {
    match refusal {
        Refusal::InvalidValue | Refusal::BadPointer | Refusal::BadLaunchShape => 1,
        Refusal::OutOfMemory => 2,
        Refusal::NotInitialised => 3,
        Refusal::InvalidDevice => 101,
        Refusal::WrongContext => 201,
        Refusal::BadImage => 209,
        Refusal::DoesNotCompile => 218,
        Refusal::BadHandle => 400,
        Refusal::NotFound => 500,
        Refusal::NotReady => 600,
        Refusal::KernelFailed => 719,
        Refusal::IllegalAddress | Refusal::StillInUse => 700,
        Refusal::NotSupported => 801,
        Refusal::Injected => 999,
    }
}

impl Machine {
    fn device(&self, device: i32) -> Result<usize> {
        require(self.cuda_initialised, Refusal::NotInitialised)?;
        usize::try_from(device)
            .ok()
            .filter(|&device| device < DEVICES)
            .ok_or(Refusal::InvalidDevice)
    }

    fn retained_device(&self, context: usize) -> Result<usize> {
        let device = context.wrapping_sub(FIRST_CONTEXT);
        let retained = self.retained.get(device).is_some_and(|&count| count > 0);
        require(retained, Refusal::WrongContext).map(|()| device)
    }

    fn architecture(&self) -> Result<String> {
        Ok(format!("sm_{}", COMPUTE_CAPABILITY[self.current()?.min(DEVICES - 1)]))
    }

    fn current(&self) -> Result<usize> {
        let top = STACK.with_borrow(|stack| stack.last().copied());
        top.filter(|&device| self.retained[device] > 0).ok_or(Refusal::WrongContext)
    }

    pub fn context(&self) -> Result<Owner> {
        self.current().map(Owner::Cuda)
    }

    fn on(&self, stream: usize) -> Result<StreamId> {
        Ok((self.context()?, stream))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuGetErrorString(_: i32, out: *mut *const c_char) -> i32 {
    // SAFETY: the caller gives a place for the pointer.
    unsafe { *out = c"refused by the fake driver".as_ptr() };
    0
}

exports! { status, machine;
    fn cuInit(flags: u32) {
        require(flags == 0, Refusal::InvalidValue)?;
        machine.cuda_initialised = true;
    }
    fn cuDriverGetVersion(out: *mut i32) {
        *out = 13_000;
    }
    fn cuDeviceGetCount(out: *mut i32) {
        machine.device(0)?;
        *out = DEVICES as i32;
    }
    fn cuDeviceGet(out: *mut i32, ordinal: i32) {
        *out = machine.device(ordinal)? as i32;
    }
    fn cuDeviceGetName(out: *mut u8, room: i32, device: i32) {
        machine.device(device)?;
        put_text(out, room as usize, "Fake CUDA device");
    }
    fn cuDeviceGetAttribute(out: *mut i32, attribute: i32, device: i32) {
        let capability = COMPUTE_CAPABILITY[machine.device(device)?];
        *out = match attribute {
            10 => 32,
            // There are no memory pools.
            115 => 0,
            16 => 4,
            97 => Owner::Cuda(device as usize).shared_bytes() as i32,
            75 => capability / 10,
            76 => capability % 10,
            _ => return Err(Refusal::InvalidValue),
        };
    }
    fn cuDeviceTotalMem_v2(out: *mut usize, device: i32) {
        *out = machine.device(device).map(|_| CAPACITY)?;
    }
    fn cuDevicePrimaryCtxRetain(out: *mut usize, device: i32) {
        let device = machine.device(device)?;
        machine.retained[device] += 1;
        *out = FIRST_CONTEXT + device;
    }
    fn cuDevicePrimaryCtxRelease_v2(device: i32) {
        let device = machine.device(device)?;
        machine.retained[device] = machine.retained[device].checked_sub(1).ok_or(Refusal::WrongContext)?;
    }
    fn cuDevicePrimaryCtxGetState(device: i32, flags: *mut u32, active: *mut i32) {
        (*flags, *active) = (0, (machine.retained[machine.device(device)?] > 0).into());
    }
    fn cuCtxCreate_v4(out: *mut usize, parameters: usize, flags: u32, device: i32) {
        require(machine.device(device)? == DEVICES - 1 && machine.retained[DEVICES] == 0, Refusal::NotSupported)?;
        machine.retained[DEVICES] = 1;
        STACK.with_borrow_mut(|stack| stack.push(DEVICES));
        *out = FIRST_CONTEXT + DEVICES;
    }
    fn cuCtxDestroy_v2(context: usize) {
        require(machine.retained_device(context)? == DEVICES, Refusal::WrongContext)?;
        machine.retained[DEVICES] = 0;
        STACK.with_borrow_mut(|stack| stack.pop_if(|top| *top == DEVICES));
    }
    fn cuCtxGetDevice(out: *mut i32) {
        *out = machine.current()?.min(DEVICES - 1) as i32;
    }
    fn cuCtxSynchronize() {
        machine.synchronize_all(machine.context()?)?;
    }
    fn cuCtxPushCurrent_v2(context: usize) {
        let device = machine.retained_device(context)?;
        STACK.with_borrow_mut(|stack| stack.push(device));
    }
    fn cuCtxGetCurrent(out: *mut usize) {
        *out = STACK.with_borrow(|stack| stack.last().map_or(0, |device| FIRST_CONTEXT + device));
    }
    fn cuCtxSetCurrent(context: usize) {
        let device = machine.retained_device(context)?;
        STACK.with_borrow_mut(|stack| *stack = [&stack[..stack.len().saturating_sub(1)], &[device]].concat());
    }
    fn cuCtxPopCurrent_v2(out: *mut usize) {
        *out = FIRST_CONTEXT + STACK.with_borrow_mut(Vec::pop).ok_or(Refusal::WrongContext)?;
    }
    fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize) {
        (*free, *total) = (machine.memory.free_bytes(machine.context()?), CAPACITY);
    }
    fn cuMemAlloc_v2(out: *mut usize, bytes: usize) {
        require(bytes > 0, Refusal::InvalidValue)?;
        *out = machine.memory.allocate(machine.context()?, bytes)?;
    }
    fn cuMemFree_v2(address: usize) {
        machine.free(machine.context()?, address)?;
    }
    fn cuMemHostAlloc(out: *mut usize, bytes: usize, flags: u32) {
        machine.context()?;
        *out = machine.allocate_pinned(bytes, flags)?;
    }
    fn cuMemFreeHost(address: usize) {
        machine.context()?;
        machine.free_pinned(address)?;
    }
    fn cuMemsetD8Async(to: usize, value: u8, bytes: usize, stream: usize) {
        machine.fill(machine.on(stream)?, to, value, bytes)?;
    }
    fn cuMemcpyHtoDAsync_v2(to: usize, from: usize, bytes: usize, stream: usize) {
        machine.upload(machine.on(stream)?, to, from, bytes)?;
    }
    fn cuMemcpyDtoHAsync_v2(to: usize, from: usize, bytes: usize, stream: usize) {
        machine.download(machine.on(stream)?, to, from, bytes)?;
    }
    fn cuMemcpyHtoD_v2(to: usize, from: usize, bytes: usize) {
        machine.upload(machine.on(0)?, to, from, bytes)?;
        machine.synchronize(machine.on(0)?)?;
    }
    fn cuMemcpyDtoH_v2(to: usize, from: usize, bytes: usize) {
        machine.download(machine.on(0)?, to, from, bytes)?;
        machine.synchronize(machine.on(0)?)?;
    }
    fn cuMemcpyDtoDAsync_v2(to: usize, from: usize, bytes: usize, stream: usize) {
        machine.copy(machine.on(stream)?, (machine.context()?, to), from, bytes)?;
    }
    fn cuMemcpyPeerAsync(to: usize, peer: usize, from: usize, context: usize, bytes: usize, stream: usize) {
        require(machine.retained_device(context)? == machine.current()?, Refusal::WrongContext)?;
        machine.copy(machine.on(stream)?, (Owner::Cuda(machine.retained_device(peer)?), to), from, bytes)?;
    }
    // Only device 1 has direct access to another.
    fn cuCtxEnablePeerAccess(peer: usize, flags: u32) {
        require(machine.retained_device(peer)? != machine.current()?, Refusal::WrongContext)?;
        require(flags == 0, Refusal::InvalidValue)?;
        require(machine.current()? == 1, Refusal::NotSupported)?;
    }
    fn cuModuleLoadDataEx(out: *mut usize, image: *const u8, count: u32, options: *const [u32; 2], values: *const [usize; 2]) {
        // The only options known here are the error log and its size.
        require(count == 0 || (count == 2 && *options == [5, 6]), Refusal::InvalidValue)?;
        let mut no_log = 0u8;
        let [log, room] = if count == 0 { [&raw mut no_log as usize, 1] } else { *values };
        let loaded = machine.load(machine.context()?, &machine.architecture()?, image);
        *out = loaded.inspect_err(|refusal| put_text(log as *mut u8, room, &format!("fake log: {refusal:?}")))?;
    }
    fn cuModuleLoadData(out: *mut usize, image: *const u8) {
        *out = machine.load(machine.context()?, &machine.architecture()?, image)?;
    }
    fn cuModuleUnload(module: usize) {
        machine.unload(machine.context()?, module)?;
    }
    fn cuModuleGetFunction(out: *mut usize, module: usize, name: *const c_char) {
        *out = machine.function(machine.context()?, module, name)?;
    }
    fn cuModuleGetGlobal_v2(address: *mut usize, bytes: *mut usize, module: usize, name: *const c_char) {
        (*address, *bytes) = machine.global(machine.context()?, module, name)?;
    }
    fn cuFuncSetAttribute(function: usize, attribute: i32, bytes: i32) {
        // The only attribute known here is the most dynamic shared memory.
        require(attribute == 8, Refusal::InvalidValue)?;
        machine.allow_shared(machine.context()?, function, bytes as usize)?;
    }
    fn cuLaunchKernel(
        function: usize, bx: u32, by: u32, bz: u32, tx: u32, ty: u32, tz: u32, shared: u32, stream: usize,
        values: *const *const c_void, extra: usize
    ) {
        require(extra == 0, Refusal::BadHandle)?;
        machine.launch(machine.on(stream)?, function, [[bx, by, bz], [tx, ty, tz]], shared, values)?;
    }
    fn cuStreamCreate(out: *mut usize, flags: u32) {
        *out = machine.create_stream(machine.context()?, flags)?;
    }
    // Such a stream may be ordered with the default one, but nothing here relies on that.
    fn cuStreamCreateWithPriority(out: *mut usize, flags: u32, priority: i32) {
        *out = machine.create_stream(machine.context()?, flags | 1)?;
    }
    fn cuStreamGetCtx(stream: usize, out: *mut usize) {
        let owner = if stream == 0 { machine.context() } else { machine.streams.owner(stream) };
        let Owner::Cuda(context) = owner? else { return Err(Refusal::BadHandle) };
        *out = FIRST_CONTEXT + context;
    }
    fn cuStreamDestroy_v2(stream: usize) {
        machine.destroy_stream(machine.on(stream)?)?;
    }
    fn cuStreamSynchronize(stream: usize) {
        machine.synchronize(machine.on(stream)?)?;
    }
    fn cuStreamWaitEvent(stream: usize, event: usize, flags: u32) {
        machine.hold_until(machine.on(stream)?, event, flags)?;
    }
    fn cuEventCreate(out: *mut usize, flags: u32) {
        *out = machine.create_event(machine.context()?, flags)?;
    }
    fn cuEventDestroy_v2(event: usize) {
        machine.destroy_event(event)?;
    }
    fn cuEventRecord(event: usize, stream: usize) {
        machine.record(event, machine.on(stream)?)?;
    }
    fn cuEventSynchronize(event: usize) {
        machine.wait_for(event)?;
    }
    fn cuEventQuery(event: usize) {
        machine.query(event)?;
    }
    fn cuEventElapsedTime(out: *mut f32, start: usize, end: usize) {
        *out = machine.milliseconds(start, end)?;
    }
}
