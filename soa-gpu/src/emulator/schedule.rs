//! Runs a grid: blocks on CPU threads, and the threads of a block on fibers.
//!
//! One fiber runs thread after thread until one waits at a barrier. That thread keeps the fiber, and
//! the others go on in a new one. So a kernel with no barrier needs one fiber for each CPU thread.

use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};

use crate::{Error, Grid, Result};

/// Twice the local memory that CUDA allows a thread. Only the pages that are used take memory.
const STACK_BYTES: usize = 1 << 20;
/// Each stack is two mappings, and Linux allows a process about 65,000.
const MOST_STACKS: usize = 16_384;

/// The order in which the threads of a block run. A missing barrier often shows in only one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadOrder {
    Forward,
    Reversed,
}

/// The mirror of `Block` in prelude.cuh.
#[repr(C)]
pub struct Block {
    index: [u32; 3],
    threads: [u32; 3],
    blocks: [u32; 3],
    started: u32,
    reversed: u32,
    suspend: extern "C" fn(&Yielder<(), bool>, bool),
}

pub type RunThreads = unsafe extern "C" fn(*mut Block, *const *const c_void, &Yielder<(), bool>);

/// It yields whether its thread has stopped for good.
type Fiber = Coroutine<(), bool, (), DefaultStack>;

extern "C" fn suspend(fiber: &Yielder<(), bool>, for_good: bool) {
    fiber.suspend(for_good);
}

struct Launch {
    run_threads: RunThreads,
    parameters: *const *const c_void,
    grid: Grid,
    order: ThreadOrder,
}

// SAFETY: the parameters are only read.
unsafe impl Sync for Launch {}

/// # Safety
///
/// As for [`Module::run`](super::Module::run).
pub unsafe fn run(
    run_threads: RunThreads,
    grid: Grid,
    order: ThreadOrder,
    parameters: *const *const c_void,
) -> Result<()> {
    let launch = Launch { run_threads, parameters, grid, order };
    let blocks: u64 = grid.blocks.iter().map(|&n| n as u64).product();
    let workers =
        rayon_core::current_num_threads().min(MOST_STACKS / grid.threads.iter().product::<usize>());
    let workers = blocks.min(workers as u64);
    let batch = (blocks / (64 * workers.max(1))).clamp(1, 1024);

    let (next, failure) = (AtomicU64::new(0), OnceLock::new());
    let work = || {
        let mut stacks = Vec::new();
        let batches = std::iter::repeat_with(|| next.fetch_add(batch, Relaxed))
            .take_while(|&first| first < blocks);
        let mut mine = batches.flat_map(|first| first..blocks.min(first + batch));
        // SAFETY: the caller's promise; each block is taken once.
        let run = |block| unsafe { launch.run_block(block, &mut stacks) };
        if let Err(error) = mine.try_for_each(run) {
            failure.get_or_init(|| error);
        }
    };
    // Not rayon's threads: the caller holds a lock, and they may all be waiting for it. The calling
    // thread takes over the share of one that cannot be started.
    std::thread::scope(|scope| {
        (1..workers).for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, work));
        work();
    });
    failure.into_inner().map_or(Ok(()), Err)
}

impl Launch {
    unsafe fn run_block(&self, number: u64, stacks: &mut Vec<DefaultStack>) -> Result<()> {
        let (blocks, threads) = self.grid.narrow();
        let [x, y, _] = blocks.map(u64::from);
        let index = [number % x, number / x % y, number / x / y].map(|n| n as u32);
        let reversed = u32::from(self.order == ThreadOrder::Reversed);
        let mut block = Block { index, threads, blocks, started: 0, reversed, suspend };
        let (block, run_threads, parameters) = (&raw mut block, self.run_threads, self.parameters);

        let mut waiting = Vec::new();
        let mut outcome = Ok(());
        // SAFETY: no fiber is running, so nothing else uses the block.
        while unsafe { (*block).started } < threads.iter().product() {
            match stacks.pop().map_or_else(|| DefaultStack::new(STACK_BYTES), Ok) {
                Ok(stack) => {
                    // SAFETY: the caller's promise; every fiber ends before the block does.
                    let fiber = Fiber::with_stack(stack, move |fiber, ()| unsafe {
                        run_threads(block, parameters, fiber)
                    });
                    waiting.extend(resume(fiber, stacks));
                }
                Err(error) => {
                    outcome = Err(Error::call("allocating a stack for a thread", error));
                    waiting.drain(..).for_each(|fiber| abandon(fiber, stacks));
                    break;
                }
            }
        }
        // Each round takes every thread that is left through one barrier.
        while !waiting.is_empty() {
            waiting = waiting.into_iter().filter_map(|fiber| resume(fiber, stacks)).collect();
        }
        outcome
    }
}

/// Runs a fiber, and returns it if it waits at a barrier.
fn resume(mut fiber: Fiber, stacks: &mut Vec<DefaultStack>) -> Option<Fiber> {
    match fiber.resume(()) {
        CoroutineResult::Yield(false) => return Some(fiber),
        CoroutineResult::Yield(true) => abandon(fiber, stacks),
        CoroutineResult::Return(()) => stacks.push(fiber.into_stack()),
    }
    None
}

fn abandon(mut fiber: Fiber, stacks: &mut Vec<DefaultStack>) {
    // SAFETY: the Rust frames on the stack own nothing, and a GPU runs no destructors here either.
    unsafe { fiber.force_reset() };
    stacks.push(fiber.into_stack());
}
