//! A new order for rows, found and applied in scratch memory.

use core::cmp::Ordering;
use core::mem::MaybeUninit;
use core::ptr::{self, NonNull};

use super::{keys, radix};
use crate::bulk::{Index, Scratch};
use crate::shape::columns;
use crate::slice::column::permute;
use crate::slice::store::Store;
use crate::slice::{SoaSlice, View};
use crate::{Error, Soa};

pub(super) type Words = [MaybeUninit<u64>];

/// Scratch memory for the order of `len` rows, and then for `spare` bytes to move them through.
pub(crate) struct Room<'s> {
    scratch: &'s mut Scratch,
    len: usize,
    spare: usize,
}

/// For each place, the index of the row that goes there.
///
/// The words start with each index below `len` once: as `u32` if `len` is narrow, and else as `usize`.
/// The sorts of the standard library and of rayon keep that so, whatever the comparison does.
pub(crate) struct Order<'s> {
    words: &'s mut Words,
    len: usize,
    /// If not, each row stays where it is, and the words mean nothing.
    moves: bool,
}

/// A key, and the index of its row. Pairs with equal keys are in the order of their rows.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Keyed<K>(K, u64);

impl<K> Keyed<K> {
    #[inline(always)]
    pub fn key(&self) -> &K {
        &self.0
    }
}

fn is_narrow(len: usize) -> bool {
    u32::try_from(len).is_ok()
}

#[inline(always)]
pub(super) fn halves(words: &mut Words) -> &mut [MaybeUninit<u32>] {
    // SAFETY: both types hold any bytes, and the narrower needs less alignment.
    unsafe { core::slice::from_raw_parts_mut(words.as_mut_ptr().cast(), 2 * words.len()) }
}

/// Writes `items` to the start of `room`, as many as fit, and returns them.
#[inline(always)]
pub(super) fn fill<V>(room: &mut [MaybeUninit<V>], items: impl Iterator<Item = V>) -> &mut [V] {
    /// Drops the items so far if the iterator panics.
    struct Written<'a, V>(&'a mut [MaybeUninit<V>], usize);

    impl<V> Drop for Written<'_, V> {
        #[inline(always)]
        fn drop(&mut self) {
            // SAFETY: that many were written.
            unsafe { self.0.get_unchecked_mut(..self.1).assume_init_drop() }
        }
    }

    let mut written = Written(room, 0);
    for (place, item) in written.0.iter_mut().zip(items) {
        place.write(item);
        written.1 += 1;
    }
    let count = core::mem::take(&mut written.1);
    drop(written);
    // SAFETY: that many were written.
    unsafe { room[..count].assume_init_mut() }
}

impl<'s> Room<'s> {
    /// Room to find an order that is not applied.
    pub fn new(scratch: &'s mut Scratch, len: usize) -> Self {
        Self { scratch, len, spare: 0 }
    }

    /// At least `per_row` bytes for each row, and `extra` more.
    fn take(self, per_row: usize, extra: usize) -> Result<Order<'s>, Error> {
        let index = if is_narrow(self.len) { 4 } else { 8 };
        let to_apply = self.len.saturating_mul(index).saturating_add(self.spare);
        let bytes = self.len.saturating_mul(per_row).saturating_add(extra).max(to_apply);
        Ok(Order { words: self.scratch.words(bytes)?, len: self.len, moves: true })
    }

    /// The order in which `sort` leaves the indices, which it can only exchange.
    pub fn by_indices(self, sort: impl FnOnce(&mut [Keyed<()>])) -> Result<Order<'s>, Error> {
        self.by_pairs(|_| (), sort)
    }

    /// The stable order that `compare` gives to the rows at two indices.
    #[inline]
    pub fn by_comparison(
        self,
        mut compare: impl FnMut(usize, usize) -> Ordering,
    ) -> Result<Order<'s>, Error> {
        self.by_indices(|all| all.sort_by(|a, b| compare(a.index(), b.index())))
    }

    /// The order that `indices` gives.
    ///
    /// # Safety
    ///
    /// It names each row once, and there are few enough for `u32`.
    pub unsafe fn given(self, indices: &[impl Index]) -> Result<Order<'s>, Error> {
        let order = self.take(0, 0)?;
        fill(halves(order.words), indices.iter().map(|index| index.widen() as u32));
        Ok(order)
    }

    /// The stable order of the rows' keys.
    #[inline]
    pub fn by_keys<K: Ord>(self, key: impl FnMut(usize) -> K) -> Result<Order<'s>, Error> {
        self.by_keys_or(key, <[_]>::sort_unstable)
    }

    /// The stable order of integer keys. For other keys, the order in which `sort` leaves them.
    #[inline]
    pub fn by_keys_or<K>(
        self,
        mut key: impl FnMut(usize) -> K,
        sort: impl FnOnce(&mut [Keyed<K>]),
    ) -> Result<Order<'s>, Error> {
        let len = self.len;
        let Some((_, bytes)) = keys::unsigned::<K>().filter(|_| is_narrow(len)) else {
            return self.by_pairs(key, sort);
        };
        let mut order = self.take(if bytes <= 4 { 16 } else { 24 }, 0)?;
        // Looked up within the loop, the function is a constant there.
        let mut key = move |i| keys::unsigned::<K>().map_or(0, |(unsigned, _)| unsigned(key(i)));
        order.moves = if bytes <= 4 {
            radix::order(&mut order.words[..2 * len], move |i| key(i) as u32)
        } else {
            radix::order_wide(&mut order.words[..3 * len], key)
        };
        Ok(order)
    }

    /// The order in which `sort` leaves the keys. It can only exchange them, as it cannot make a pair.
    pub fn by_pairs<K>(
        self,
        mut key: impl FnMut(usize) -> K,
        sort: impl FnOnce(&mut [Keyed<K>]),
    ) -> Result<Order<'s>, Error> {
        /// Drops the keys, and leaves their indices.
        struct Pairs<'a, K>(&'a mut [Keyed<K>]);

        impl<K> Drop for Pairs<'_, K> {
            fn drop(&mut self) {
                // SAFETY: the pairs are live, and nothing else drops them.
                unsafe { ptr::drop_in_place(self.0) }
            }
        }

        let order = self.take(size_of::<Keyed<K>>(), align_of::<Keyed<K>>())?;
        let (words, len) = (order.words.as_mut_ptr().cast::<u64>(), order.len);
        // SAFETY: there is room to align and hold `len` pairs. A pair is no smaller than an index, so
        // index `i` overwrites no later pair.
        unsafe {
            let skip = words.addr().wrapping_neg() % align_of::<Keyed<K>>();
            let first = words.byte_add(skip).cast::<Keyed<K>>();
            let room = core::slice::from_raw_parts_mut(first.cast(), len);
            let pairs = Pairs(fill(room, (0..len).map(|i| Keyed(key(i), i as u64))));
            sort(pairs.0);
            drop(pairs);
            let index = |i| (&raw const (*first.add(i)).1).read();
            if is_narrow(len) {
                (0..len).for_each(|i| words.cast::<u32>().add(i).write(index(i) as u32));
            } else {
                (0..len).for_each(|i| words.cast::<usize>().add(i).write(index(i) as usize));
            }
        }
        Ok(order)
    }
}

impl Keyed<()> {
    #[inline(always)]
    pub fn index(&self) -> usize {
        self.1 as usize
    }
}

impl Order<'_> {
    pub fn indices(&self) -> impl ExactSizeIterator<Item = usize> {
        let (start, moves, narrow) = (self.words.as_ptr(), self.moves, is_narrow(self.len));
        // SAFETY: the words start with `len` indices of that type.
        (0..self.len).map(move |i| unsafe {
            match (moves, narrow) {
                (false, _) => i,
                (true, true) => *start.cast::<u32>().add(i) as usize,
                (true, false) => *start.cast::<usize>().add(i),
            }
        })
    }

    /// Moves the rows through the room that follows the indices, which are `I`.
    unsafe fn apply<T: Soa, I: Index>(self, rows: impl Store) {
        let indices = NonNull::from_mut(self.words).cast::<I>();
        // SAFETY: the room was taken for these rows, and two steps suit only narrow indices.
        unsafe {
            let spare = indices.add(self.len).cast();
            if let Some(rows) = rows.flat().filter(|_| permute::in_two_steps_suits::<T>(self.len)) {
                let order = NonNull::slice_from_raw_parts(indices.cast(), self.len).as_mut();
                return permute::in_two_steps(columns::<T>(), rows, order, spare);
            }
            let order = NonNull::slice_from_raw_parts(indices, self.len).as_ref();
            permute::directly::<T, _, _>(rows, order, spare);
        }
    }
}

/// Puts rows in the order that `find` gives. On an error, or a panic, they stay as they were.
///
/// # Safety
///
/// `rows` holds `len` live rows of `T`, which nothing else uses once `find` has returned.
#[inline]
pub(crate) unsafe fn reorder<T: Soa>(
    rows: impl Store,
    len: usize,
    scratch: &mut Scratch,
    find: impl FnOnce(Room<'_>) -> Result<Order<'_>, Error>,
) -> Result<(), Error> {
    if len >= 2 && size_of::<T>() > 0 {
        let order = find(Room { scratch, len, spare: permute::spare_bytes::<T>(len) })?;
        // SAFETY: by its lifetime the order is from that room, so it fits these rows.
        unsafe {
            match (order.moves, is_narrow(len)) {
                (false, _) => {}
                (true, true) => order.apply::<T, u32>(rows),
                (true, false) => order.apply::<T, usize>(rows),
            }
        }
    }
    Ok(())
}

impl<T: Soa> SoaSlice<T> {
    /// Puts the rows in the order that `find` gives. On an error, or a panic, they stay as they were.
    #[inline]
    pub(crate) fn reorder(
        &mut self,
        scratch: &mut Scratch,
        find: impl for<'s> FnOnce(View<'_, T>, Room<'s>) -> Result<Order<'s>, Error>,
    ) -> Result<(), Error> {
        // SAFETY: `self` holds the rows exclusively, and the view ends with `find`.
        unsafe {
            reorder::<T>(self.table.pointers(), self.len(), scratch, |room| find(self.view(), room))
        }
    }
}
