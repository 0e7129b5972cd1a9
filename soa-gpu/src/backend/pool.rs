//! Keeps released memory for the next allocation.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, Weak};

use super::driver::{Driver, Space};
use super::lock;
use super::stream::{Stream, Ticket};
use crate::{Error, Result};

const HOST_CAP: usize = 2 << 30;
const PINNED_CAP: usize = 1 << 30;
/// No host has more, so no pool is emptied for such a request.
const MOST_HOST_BYTES: usize = 1 << 46;
/// This bounds the search for a block.
const MOST_IDLE_BLOCKS: usize = 4096;

/// Every pool of the process, since one may hold the memory that another lacks.
static POOLS: Mutex<Vec<Weak<Pool>>> = Mutex::new(Vec::new());

/// The released memory that a device keeps, so that later allocations need no call to the driver.
///
/// The cap bounds what is idle, not what is in use. Past it, or past 4,096 blocks, the oldest go
/// back to the driver. All idle memory goes back before an allocation that could fit fails.
///
/// | pool | default cap |
/// |---|---|
/// | [`Device::memory_pool`](crate::Device::memory_pool) | a quarter of a GPU's memory; 2 GiB on `cpu` and `emulator` |
/// | [`Device::pinned_pool`](crate::Device::pinned_pool) | 1 GiB |
pub struct MemoryPool(Arc<Pool>);

/// The figures of a [`MemoryPool`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolUsage {
    /// The bytes that are in use.
    pub used: usize,
    /// The bytes that are kept for later.
    pub idle: usize,
    /// The most bytes that are kept.
    pub cap: usize,
    /// How many allocations the driver has made for it so far.
    pub allocations: u64,
}

struct Pool {
    driver: Arc<dyn Driver>,
    space: Space,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// From the oldest on, each with the queued work that may still use it.
    idle: VecDeque<(Block, Option<Ticket>)>,
    usage: PoolUsage,
}

/// One allocation of the driver.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub base: u64,
    pub bytes: usize,
}

impl MemoryPool {
    pub(super) fn new(driver: &Arc<dyn Driver>, space: Space) -> Self {
        let cap = match space {
            Space::Device => driver.facts().memory_bytes.map_or(HOST_CAP, |all| all / 4),
            Space::Pinned => PINNED_CAP,
        };
        let state = State { usage: PoolUsage { cap, ..PoolUsage::default() }, ..State::default() };
        let pool = Arc::new(Pool { driver: driver.clone(), space, state: Mutex::new(state) });
        let mut pools = lock(&POOLS);
        pools.retain(|pool| pool.strong_count() > 0);
        pools.push(Arc::downgrade(&pool));
        Self(pool)
    }

    /// Its figures at this moment.
    pub fn usage(&self) -> PoolUsage {
        lock(&self.0.state).usage
    }

    /// Keeps at most `bytes` from now on. With 0, each release waits and goes to the driver.
    pub fn set_cap(&self, bytes: usize) {
        lock(&self.0.state).usage.cap = bytes;
        self.0.shrink_to(bytes);
    }

    /// Gives all idle memory back to the driver.
    pub fn clear(&self) {
        self.0.shrink_to(0);
    }

    /// A block of at least `bytes` that work on `stream` can use, and whether it is new.
    pub(super) fn take(&self, bytes: usize, stream: &Arc<Stream>) -> Result<(Block, bool)> {
        let pool = &*self.0;
        let sizes = if pool.driver.exact_sizes() {
            bytes..=bytes
        } else {
            let size = size_class(bytes);
            size..=size.saturating_add(size / 4)
        };
        let mut state = lock(&pool.state);
        let found = state.idle.iter().rposition(|(block, last)| {
            sizes.contains(&block.bytes)
                && last.as_ref().is_none_or(|it| Arc::ptr_eq(&it.stream, stream) || it.has_passed())
        });
        if let Some((block, _)) = found.and_then(|at| state.idle.remove(at)) {
            state.usage.idle -= block.bytes;
            state.usage.used += block.bytes;
            return Ok((block, false));
        }
        drop(state);
        let block = pool.allocate(bytes, *sizes.start())?;
        let usage = &mut lock(&pool.state).usage;
        usage.used += block.bytes;
        usage.allocations += 1;
        Ok((block, true))
    }

    /// # Safety
    ///
    /// The block came from `take`, and only the work of `last_use` still uses it.
    pub(super) unsafe fn give_back(&self, block: Block, last_use: Option<Ticket>) {
        let mut state = lock(&self.0.state);
        state.usage.used -= block.bytes;
        state.usage.idle += block.bytes;
        let cap = state.usage.cap;
        // A block that can never stay goes first, so that it does not push out the others.
        if block.bytes > cap {
            state.idle.push_front((block, last_use));
        } else {
            state.idle.push_back((block, last_use));
        }
        drop(state);
        self.0.shrink_to(cap);
    }
}

/// Rounds up by at most an eighth and at most 32 MiB, so that nearly equal sizes share blocks.
fn size_class(bytes: usize) -> usize {
    let step = ((1usize << bytes.ilog2()) / 8).clamp(256, 32 << 20);
    bytes.checked_next_multiple_of(step).unwrap_or(bytes)
}

impl Pool {
    /// All the memory of its GPU, or `None` if it holds the host's.
    fn gpu_bytes(&self) -> Option<usize> {
        self.driver.facts().memory_bytes.filter(|_| self.space == Space::Device)
    }

    fn allocate(&self, needed: usize, wanted: usize) -> Result<Block> {
        let driver = self.driver.enter()?;
        let attempt = |bytes| {
            // SAFETY: the device is entered.
            unsafe { driver.allocate(self.space, bytes) }
                .map(|base| base.map(|base| Block { base, bytes }))
        };
        // A driver may call a size that no machine has an invalid argument, and not a lack of memory.
        if needed <= self.gpu_bytes().unwrap_or(MOST_HOST_BYTES) {
            if let Some(block) = attempt(wanted)? {
                return Ok(block);
            }
            let mut pools: Vec<_> = lock(&POOLS).iter().filter_map(Weak::upgrade).collect();
            pools.retain(|pool| pool.gpu_bytes().is_some() == self.gpu_bytes().is_some());
            pools.iter().for_each(|pool| pool.shrink_to(0));
            if let Some(block) = attempt(needed)? {
                return Ok(block);
            }
        }
        // SAFETY: the device is entered.
        Err(match unsafe { driver.free_bytes() }?.filter(|_| self.space == Space::Device) {
            Some(free) => Error::OutOfMemory { bytes: needed, free },
            None => soa_core::Error::OutOfMemory { bytes: needed }.into(),
        })
    }

    /// Frees the oldest blocks. It holds no lock while it waits for their streams.
    fn shrink_to(&self, bytes: usize) {
        let oldest = || {
            let mut state = lock(&self.state);
            let over = state.usage.idle > bytes || state.idle.len() > MOST_IDLE_BLOCKS;
            state.idle.pop_front_if(|_| over).inspect(|(block, _)| state.usage.idle -= block.bytes)
        };
        while let Some((block, last_use)) = oldest() {
            last_use.iter().for_each(Ticket::settle);
            // If a call fails, the context is lost, and its memory goes with it.
            let Some(driver) = self.driver.enter_to_release() else { continue };
            // SAFETY: the block is live, and after the wait nothing uses it.
            let _ = unsafe { driver.free(self.space, block.base) };
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

impl fmt::Debug for MemoryPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MemoryPool").field(&self.usage()).finish()
    }
}
