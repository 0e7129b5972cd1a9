//! Reductions in one fixed order, whatever the processor and the number of threads.

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::entry;
use super::operand::{Lengths, Rows};
use crate::Error;
use crate::row::cursor::Pointer;

/// The running values within a block. They are independent, so they can share vectors.
const LANES: usize = 32;
/// The rows of a block.
const BLOCK: usize = 4096;

/// One of the running values, which are stored as columns of words so that the compiler can vectorise
/// any struct. It points at the value's first word.
struct Lane<V>(Pointer, PhantomData<V>);

impl<V> Lane<V> {
    const WORD: usize = if align_of::<V>() < 8 { align_of::<V>() } else { 8 };

    /// Lane `i` of the [`LANES`] values whose room starts at `room`.
    #[inline(always)]
    unsafe fn new(room: Pointer, i: usize) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { room.add(if size_of::<V>() == 0 { 0 } else { i * Self::WORD }) }, PhantomData)
    }

    #[inline(always)]
    unsafe fn copy(&self, value: Pointer, store: bool) {
        let mut at = 0;
        while at < size_of::<V>() {
            // SAFETY: the word lies within the value, and its column within the room.
            unsafe {
                let (stored, word) = (self.0.add(at * LANES), value.add(at));
                let (from, to) = if store { (word, stored) } else { (stored, word) };
                from.copy_to_nonoverlapping(to, Self::WORD);
            }
            at += Self::WORD;
        }
    }

    #[inline(always)]
    unsafe fn get(&self) -> V {
        let mut value = MaybeUninit::uninit();
        // SAFETY: the lane has been set, so these are the bytes of a `V`.
        unsafe {
            self.copy(NonNull::from_mut(&mut value).cast(), false);
            value.assume_init()
        }
    }

    #[inline(always)]
    unsafe fn set(&self, value: V) {
        // SAFETY: the caller's promise.
        unsafe { self.copy(NonNull::from_ref(&value).cast(), true) }
    }
}

/// Gives row `i` the running value `i % LANES`.
struct Lanes<V>(Pointer, PhantomData<V>);

// SAFETY: the one exclusive column is the room of the running values.
unsafe impl<V> Rows for Lanes<V> {
    type Item = Lane<V>;
    const EXCLUSIVE: usize = 1;
    const RUN: usize = LANES;

    fn measure(&self, _: &mut Lengths) -> Result<(), Error> {
        Ok(())
    }

    fn split_at(self, _: usize) -> (Self, Self) {
        unreachable!("a block is not split")
    }

    #[inline(always)]
    fn exclusive(&self, _: usize, _: usize) -> (Pointer, usize) {
        (self.0, LANES * size_of::<V>())
    }

    #[inline(always)]
    unsafe fn rebind(&mut self, starts: &[Pointer]) {
        if let [start, ..] = starts {
            self.0 = *start;
        }
    }

    #[inline(always)]
    unsafe fn item(&self, i: usize) -> Lane<V> {
        // SAFETY: the caller's promise.
        unsafe { self.run_item(i, 0) }
    }

    #[inline(always)]
    unsafe fn run_item(&self, first: usize, i: usize) -> Lane<V> {
        // SAFETY: a run lies within the lanes.
        unsafe { Lane::new(self.0, first % LANES + i) }
    }
}

/// Reduces one block. This is the closures' only call site in a loop, which lets them be inlined.
///
/// # Safety
///
/// As for [`entry::run`].
#[inline(never)]
pub(super) unsafe fn block<R: Rows, V: Copy>(
    rows: R,
    len: usize,
    identity: V,
    map: &impl Fn(R::Item) -> V,
    reduce: &impl Fn(V, V) -> V,
) -> V {
    #[repr(align(64))]
    struct Room<V>(MaybeUninit<[V; LANES]>);

    let mut room = Room::<V>(MaybeUninit::uninit());
    let room = NonNull::from_mut(&mut room.0).cast();
    // SAFETY: the caller's promise. Each lane is set first, and nothing else uses it during its step.
    unsafe {
        let lane = |i| Lane::<V>::new(room, i);
        (0..LANES).for_each(|i| lane(i).set(identity));
        let mut step = |(item, lane): (R::Item, Lane<V>)| lane.set(reduce(lane.get(), map(item)));
        entry::run_at(entry::level::<R>(), (rows, Lanes(room, PhantomData)), len, &mut step);
        for half in [16, 8, 4, 2, 1] {
            if half < len {
                (0..half).for_each(|i| lane(i).set(reduce(lane(i).get(), lane(i + half).get())));
            }
        }
        lane(0).get()
    }
}

/// How the subtrees of a reduction are run. `B` reduces a block, and `J` joins two results.
pub(crate) trait Pace<R, V, B, J> {
    /// Reduces `len` rows, which are no more than all those before them.
    fn subtree(&mut self, rows: R, len: usize, block: &B, join: &J) -> V;
}

fn block_rows<R: Rows>() -> usize {
    BLOCK.next_multiple_of(R::TILE)
}

/// Reduces each block, and joins neighbours in pairs, then those pairs, and so on.
#[inline]
pub(crate) fn tree<R: Rows, V, B: Fn(R, usize) -> V, J: Fn(V, V) -> V>(
    mut pace: impl Pace<R, V, B, J>,
    rows: R,
    len: usize,
    block: &B,
    join: &J,
) -> V {
    let mut done = block_rows::<R>();
    if len <= done {
        return block(rows, len);
    }
    let (first, mut rest) = rows.split_at(done);
    let mut value = block(first, done);
    while len - done > done {
        let (next, later) = rest.split_at(done);
        value = join(value, pace.subtree(next, done, block, join));
        (rest, done) = (later, 2 * done);
    }
    join(value, pace.subtree(rest, len - done, block, join))
}

pub(crate) struct Serial;

impl<R: Rows, V, B: Fn(R, usize) -> V, J: Fn(V, V) -> V> Pace<R, V, B, J> for Serial {
    fn subtree(&mut self, rows: R, len: usize, block: &B, join: &J) -> V {
        tree(Self, rows, len, block, join)
    }
}

/// Goes serially until that has taken long enough to be worth sharing.
#[cfg(feature = "std")]
#[derive(Default)]
pub(crate) struct Parallel(Option<std::time::Instant>);

#[cfg(feature = "std")]
impl<R, V, B, J> Pace<R, V, B, J> for Parallel
where
    R: Rows + Send,
    V: Send,
    B: Fn(R, usize) -> V + Sync,
    J: Fn(V, V) -> V + Sync,
{
    fn subtree(&mut self, rows: R, len: usize, block: &B, join: &J) -> V {
        use super::parallel::{PIECES_PER_THREAD, WORTH_SHARING};

        // The first subtree is a single block, which cannot be shared.
        let start = *self.0.get_or_insert_with(std::time::Instant::now);
        let worth = len > block_rows::<R>() && start.elapsed() >= WORTH_SHARING;
        let threads = if worth { rayon_core::current_num_threads() } else { 1 };
        share(rows, len, if threads > 1 { threads * PIECES_PER_THREAD } else { 1 }, block, join)
    }
}

#[cfg(feature = "std")]
fn share<R: Rows + Send, V: Send>(
    rows: R,
    len: usize,
    pieces: usize,
    block: &(impl Fn(R, usize) -> V + Sync),
    join: &(impl Fn(V, V) -> V + Sync),
) -> V {
    let blocks = len.div_ceil(block_rows::<R>());
    if pieces == 1 || blocks == 1 {
        return tree(Serial, rows, len, block, join);
    }
    let mid = blocks.next_power_of_two() / 2 * block_rows::<R>();
    let (head, tail) = rows.split_at(mid);
    let (head, tail) = rayon_core::join(
        || share(head, mid, pieces.div_ceil(2), block, join),
        || share(tail, len - mid, pieces.div_ceil(2), block, join),
    );
    join(head, tail)
}
