//! Reductions in one fixed order, whatever the processor and the number of threads.

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::entry;
use super::rows::{Lengths, Rows};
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

    const {
        assert!(
            size_of::<V>() <= 1024,
            "a reduction keeps 32 values on the stack, so each has at most 1,024 bytes"
        )
    };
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

fn block_rows<R: Rows>() -> usize {
    BLOCK.next_multiple_of(R::TILE)
}

/// Some whole blocks, of which only the last can be short.
struct Blocks<R, V> {
    /// The value of the first block, if that is done. Then `rows` starts after it.
    first: Option<V>,
    rows: R,
    len: usize,
}

impl<R: Rows, V> Blocks<R, V> {
    /// Splits after the largest power of two blocks that leaves some. There are at least two.
    fn halves(self) -> (Self, Self) {
        let mid = self.len.div_ceil(block_rows::<R>()).next_power_of_two() / 2 * block_rows::<R>();
        let done = if self.first.is_some() { block_rows::<R>() } else { 0 };
        let (head, tail) = self.rows.split_at(mid - done);
        (
            Self { first: self.first, rows: head, len: mid },
            Self { first: None, rows: tail, len: self.len - mid },
        )
    }

    fn reduce(self, block: &impl Fn(R, usize) -> V, join: &impl Fn(V, V) -> V) -> V {
        if self.len <= block_rows::<R>() {
            return self.first.unwrap_or_else(|| block(self.rows, self.len));
        }
        let (head, tail) = self.halves();
        join(head.reduce(block, join), tail.reduce(block, join))
    }

    #[cfg(feature = "std")]
    fn share(
        self,
        pieces: usize,
        block: &(impl Fn(R, usize) -> V + Sync),
        join: &(impl Fn(V, V) -> V + Sync),
    ) -> V
    where
        Self: Send,
        V: Send,
    {
        if pieces == 1 || self.len <= block_rows::<R>() {
            return self.reduce(block, join);
        }
        let ((head, tail), pieces) = (self.halves(), pieces.div_ceil(2));
        let (head, tail) = rayon_core::join(
            || head.share(pieces, block, join),
            || tail.share(pieces, block, join),
        );
        join(head, tail)
    }
}

/// Reduces each block, and joins neighbours in pairs, then those pairs, and so on.
#[inline]
pub(crate) fn tree<R: Rows, V>(
    rows: R,
    len: usize,
    block: &impl Fn(R, usize) -> V,
    join: &impl Fn(V, V) -> V,
) -> V {
    if len <= block_rows::<R>() {
        block(rows, len)
    } else {
        Blocks { first: None, rows, len }.reduce(block, join)
    }
}

/// The same value as [`tree`]. The first block is timed, and the rest are shared out if that pays.
#[cfg(feature = "std")]
#[inline]
pub(crate) fn par_tree<R: Rows + Send, V: Send>(
    rows: R,
    len: usize,
    block: &(impl Fn(R, usize) -> V + Sync),
    join: &(impl Fn(V, V) -> V + Sync),
) -> V {
    let sampled = block_rows::<R>();
    if len <= 2 * sampled {
        return tree(rows, len, block, join);
    }
    let ((sample, rows), start) = (rows.split_at(sampled), super::stopwatch::Stopwatch::start());
    let first = Some(block(sample, sampled));
    Blocks { first, rows, len }.share(super::parallel::pieces(start, sampled, len), block, join)
}
