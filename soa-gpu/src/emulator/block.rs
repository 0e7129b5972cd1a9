//! Runs the threads of a block on fibers.
//!
//! One fiber runs thread after thread until one waits. That thread keeps the fiber, and the others go
//! on in a new one. So a kernel that never waits needs one fiber for each CPU thread. Each warp runs
//! as far as it can before the next starts, which shows a missing barrier most clearly.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::Mutex;

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::wait::{self, Reason, Wait};
use crate::backend::lock;
use crate::{Error, Grid, Result};

/// Twice the local memory that CUDA allows a thread. Only the pages that are used take memory.
const STACK_BYTES: usize = 1 << 20;
/// Mapping a stack takes longer than most threads run, so this many are kept between launches.
const MOST_SPARE_STACKS: usize = 2048;

static SPARE_STACKS: Mutex<Vec<DefaultStack>> = Mutex::new(Vec::new());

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
    /// A fiber starts threads until `limit` of them have started.
    started: u32,
    limit: u32,
    reversed: u32,
    /// The bulk copies that have been started and not waited for.
    copies: u32,
    shared: *mut u8,
    suspend: extern "C" fn(&Yielder<(), Wait>, &Wait),
    /// How many threads came to the last barrier, and how many brought a vote.
    arrived: u32,
    agreed: u32,
    /// The lanes that came to the last warp call, and the value of each.
    lanes: u64,
    values: [u64; 64],
}

pub type RunThreads = unsafe extern "C" fn(*mut Block, *const *const c_void, &Yielder<(), Wait>);

pub type ForgetFrames = unsafe extern "C" fn(lowest: usize, bytes: usize);

type Fiber = Coroutine<(), Wait, (), DefaultStack>;

extern "C" fn suspend(fiber: &Yielder<(), Wait>, wait: &Wait) {
    fiber.suspend(*wait);
}

pub struct Launch {
    pub run_threads: RunThreads,
    pub forget_frames: ForgetFrames,
    pub parameters: *const *const c_void,
    pub grid: Grid,
    pub order: ThreadOrder,
    pub warp_size: u32,
    pub shared_bytes: usize,
}

// SAFETY: the parameters are only read.
unsafe impl Sync for Launch {}

/// Runs blocks one at a time.
pub struct Worker<'a> {
    launch: &'a Launch,
    /// From a `Box`. The fibers use it too, but only while one of them runs.
    block: *mut Block,
    /// Each thread of the block, if it waits.
    waiting: Vec<Option<(Fiber, Wait)>>,
    waiting_count: usize,
    stacks: Vec<DefaultStack>,
}

impl<'a> Worker<'a> {
    /// # Safety
    ///
    /// The launch is sound to run, with `shared` as its dynamic shared memory.
    pub unsafe fn new(launch: &'a Launch, shared: *mut u8) -> Self {
        let (blocks, threads) = launch.grid.narrow();
        let block = Box::into_raw(Box::new(Block {
            index: [0; 3],
            threads,
            blocks,
            started: 0,
            limit: 0,
            reversed: u32::from(launch.order == ThreadOrder::Reversed),
            copies: 0,
            shared,
            suspend,
            arrived: 0,
            agreed: 0,
            lanes: 0,
            values: [0; 64],
        }));
        let waiting = (0..threads.iter().product()).map(|_: u32| None).collect();
        Self { launch, block, waiting, waiting_count: 0, stacks: Vec::new() }
    }

    fn block(&mut self) -> &mut Block {
        // SAFETY: no fiber can run while the worker is borrowed.
        unsafe { &mut *self.block }
    }

    pub fn run(&mut self, number: u64) -> Result<()> {
        let (count, block) = (self.waiting.len(), self.block());
        let [x, y, _] = block.blocks.map(u64::from);
        block.index = [number % x, number / x % y, number / x / y].map(|n| n as u32);
        block.started = 0;

        while (self.block().started as usize) < count {
            self.start(count)?;
            // The last thread to start may be waiting for the rest of its warp.
            let last = self.block().started as usize - 1;
            let (warp, limit) = match self.launch.order {
                ThreadOrder::Forward => (self.warp_of(last), self.warp_of(last).end),
                ThreadOrder::Reversed => {
                    let warp = self.warp_of(count - 1 - last);
                    (warp.clone(), count - warp.start)
                }
            };
            while (self.block().started as usize) < limit {
                self.start(limit)?;
            }
            self.settle(warp)?;
        }
        while self.waiting_count > 0 {
            self.next_round()?;
        }
        match self.block().copies {
            0 => Ok(()),
            copies => Err(self.failure(format!("{copies} bulk copies were never waited for"))),
        }
    }

    /// Lets the threads that poll try again, or else takes the block through a barrier.
    fn next_round(&mut self) -> Result<()> {
        let (count, size) = (self.waiting.len(), self.launch.warp_size as usize);
        let waits = || self.waits(0..count).flatten();
        let reason = if waits().any(|wait| wait.reason == Reason::Paused) {
            Reason::Paused
        } else {
            let mut warps = (0..count).step_by(size).map(|first| self.waits(self.warp_of(first)));
            if let Some(deadlock) = warps.find_map(wait::deadlock) {
                return Err(self.failure(deadlock));
            }
            let votes = (self.waiting_count as u32, waits().map(|wait| wait.value as u32).sum());
            (self.block().arrived, self.block().agreed) = votes;
            Reason::Barrier
        };
        for warp in self.in_order(0..count.div_ceil(size)) {
            let warp = self.warp_of(warp * size);
            for thread in self.in_order(warp.clone()) {
                let chosen = self.waiting[thread].take_if(|(_, wait)| wait.reason == reason);
                chosen.map_or(Ok(()), |(fiber, _)| self.resume(fiber))?;
            }
            self.settle(warp)?;
        }
        Ok(())
    }

    /// Completes a warp's calls until it needs the rest of the block.
    fn settle(&mut self, warp: Range<usize>) -> Result<()> {
        while self.waiting_count > 0
            && let Some(lanes) = wait::ready_lanes(self.waits(warp.clone()))
        {
            let mut values = [0; 64];
            for (value, wait) in values.iter_mut().zip(self.waits(warp.clone())) {
                *value = wait.map_or(0, |wait| wait.value);
            }
            (self.block().lanes, self.block().values) = (lanes, values);
            for thread in self.in_order(warp.clone()) {
                let chosen =
                    self.waiting[thread].take_if(|_| lanes >> (thread - warp.start) & 1 == 1);
                chosen.map_or(Ok(()), |(fiber, _)| self.resume(fiber))?;
            }
        }
        Ok(())
    }

    /// Starts threads on a new fiber, until one waits or `limit` have started.
    fn start(&mut self, limit: usize) -> Result<()> {
        let stack = self.stacks.pop().or_else(|| lock(&SPARE_STACKS).pop());
        let stack = stack.map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
        let stack = stack.map_err(|error| Error::call("allocating a stack for a thread", error))?;
        self.block().limit = limit as u32;
        let (block, &Launch { run_threads, parameters, .. }) = (self.block, self.launch);
        // SAFETY: the promise made to `new`; every fiber ends before the block does.
        let run = move |fiber: &_, ()| unsafe { run_threads(block, parameters, fiber) };
        self.waiting_count += 1;
        self.resume(Fiber::with_stack(stack, run))?;
        // A fiber that is resumed later must not go on to start another warp's threads.
        self.block().limit = 0;
        Ok(())
    }

    /// Runs a fiber that is counted as waiting, until it waits again or ends.
    fn resume(&mut self, mut fiber: Fiber) -> Result<()> {
        let mut outcome = Ok(());
        if let CoroutineResult::Yield(wait) = fiber.resume(()) {
            match wait.reason {
                Reason::Stopped => {}
                Reason::Failed => outcome = Err(self.failure(wait.to_string())),
                _ => {
                    self.waiting[wait.thread as usize] = Some((fiber, wait));
                    return Ok(());
                }
            }
        }
        self.waiting_count -= 1;
        self.stacks.push(self.launch.take_stack(fiber));
        outcome
    }

    fn warp_of(&self, thread: usize) -> Range<usize> {
        let size = self.launch.warp_size as usize;
        let first = thread - thread % size;
        first..self.waiting.len().min(first + size)
    }

    fn waits(&self, threads: Range<usize>) -> impl Iterator<Item = Option<&Wait>> + Clone {
        self.waiting[threads].iter().map(|slot| slot.as_ref().map(|(_, wait)| wait))
    }

    fn in_order(&self, Range { start, end }: Range<usize>) -> impl Iterator<Item = usize> + use<> {
        let forward = self.launch.order == ThreadOrder::Forward;
        (start..end).map(move |n| if forward { n } else { start + end - 1 - n })
    }

    fn failure(&self, what: String) -> Error {
        // SAFETY: no fiber is running.
        let index = unsafe { (*self.block).index };
        Error::call("running the kernel", format!("in block {index:?}, {what}"))
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.waiting.drain(..).flatten().for_each(|(fiber, _)| drop(self.launch.take_stack(fiber)));
        let mut spare = lock(&SPARE_STACKS);
        let surplus = (self.stacks.len() + spare.len()).saturating_sub(MOST_SPARE_STACKS);
        spare.extend(self.stacks.drain(surplus..));
        // SAFETY: it came from a `Box`, and no fiber is left.
        drop(unsafe { Box::from_raw(self.block) });
    }
}

impl Launch {
    /// The stack of a fiber that has ended, or that will never go on.
    fn take_stack(&self, mut fiber: Fiber) -> DefaultStack {
        if fiber.done() {
            return fiber.into_stack();
        }
        // SAFETY: the Rust frames on the stack own nothing, and a GPU runs no destructors here either.
        unsafe { fiber.force_reset() };
        let stack = fiber.into_stack();
        // SAFETY: the library is loaded, and this is the stack's memory.
        unsafe {
            (self.forget_frames)(stack.limit().get(), stack.base().get() - stack.limit().get())
        };
        stack
    }
}
