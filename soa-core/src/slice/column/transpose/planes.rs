//! One window of a block of rows, and how its leaves pass through planes.

use core::mem::MaybeUninit;
use core::ptr::NonNull;
use core::slice;

use crate::row::cursor::Pointer;
use crate::shape::Column;

/// The most rows in a block. Its structs, planes and columns fit in the first cache together.
pub(super) const BLOCK: usize = 128;

/// For each four bytes of a window, where they lie side by side for all rows of a block.
pub(super) type Planes = [Option<Pointer>; 16];

/// Transposes between `count` windows of `bytes`, which lie `stride` apart, and their planes. `count`
/// is 16 to [`BLOCK`]. Bytes with no plane are not kept, or are written as zeros. The windows may
/// hold padding, but each plane is left initialised.
pub(super) type Transpose =
    unsafe fn(windows: Pointer, stride: usize, bytes: usize, count: usize, planes: &Planes);

/// Transposes for windows of one width.
#[derive(Clone, Copy)]
pub(super) struct Engine {
    /// A power of two. Unless `masked`, rows are at least as wide.
    pub width: usize,
    /// Whether a window can be cut short.
    pub masked: bool,
    pub split: Transpose,
    pub join: Transpose,
}

#[repr(C, align(64))]
struct Spare(MaybeUninit<[[u32; BLOCK]; 16]>);

impl Spare {
    #[inline(always)]
    fn planes(&mut self) -> impl Fn(usize) -> Pointer {
        let first = NonNull::from_mut(self).cast::<[u32; BLOCK]>();
        // SAFETY: there are 16 planes.
        move |j| unsafe { first.add(j % 16).cast() }
    }
}

/// The bytes `start..end` of each row. It carries the leaves that lie within `own..end`.
pub(super) struct Window<'a> {
    engine: &'a Engine,
    stride: usize,
    start: usize,
    own: usize,
    end: usize,
}

impl<'a> Window<'a> {
    /// The window that owns the byte at `offset`. The last is cut short, or moved back into the row.
    #[inline(always)]
    fn over(engine: &'a Engine, stride: usize, offset: usize) -> Self {
        let own = offset & !(engine.width - 1);
        let end = (own + engine.width).min(if engine.masked { stride } else { stride & !3 });
        let start = if engine.masked { own } else { end - engine.width };
        Self { engine, stride, start, own, end }
    }

    #[inline(always)]
    pub fn all(engine: &'a Engine, stride: usize) -> impl DoubleEndedIterator<Item = Self> {
        (0..stride.div_ceil(engine.width))
            .map(move |k| Self::over(engine, stride, k * engine.width))
    }

    #[inline(always)]
    pub fn any_carries(engine: &'a Engine, stride: usize, column: &Column) -> bool {
        Self::over(engine, stride, column.offset).carries(column)
    }

    #[inline(always)]
    pub fn carries(&self, &Column { size, offset, .. }: &Column) -> bool {
        let fits_planes = match size {
            1 | 2 => offset % 4 + size <= 4,
            4 | 8 => offset % 4 == 0,
            _ => false,
        };
        fits_planes && self.own <= offset && offset + size <= self.end
    }

    /// The plane where a leaf starts, and its first bit there.
    #[inline(always)]
    fn place(&self, column: &Column) -> (usize, usize) {
        ((column.offset - self.start) / 4 % 16, column.offset % 4 * 8)
    }

    /// Copies leaves that the window carries from `count` structs to their columns.
    #[inline(always)]
    pub unsafe fn split<'c>(
        &self,
        rows: Pointer,
        count: usize,
        leaves: impl Iterator<Item = (&'c Column, Pointer)> + Clone,
    ) {
        let mut spare = Spare(MaybeUninit::uninit());
        let (spare, mut planes, mut indirect) = (spare.planes(), [None; 16], false);
        for (column, values) in leaves.clone() {
            let j = self.place(column).0;
            planes[j] = Some(if column.size == 4 { values } else { spare(j) });
            if column.size == 8 {
                planes[(j + 1) % 16] = Some(spare(j + 1));
            }
            indirect |= column.size != 4;
        }
        // SAFETY: the caller's promise. The transpose initialises the planes that are then read.
        unsafe {
            self.transpose(self.engine.split, rows, count, &planes);
            for (column, values) in leaves.take_while(|_| indirect) {
                let (j, bit) = self.place(column);
                let plane = |j| slice::from_raw_parts(spare(j).cast::<u32>().as_ptr(), count);
                match column.size {
                    1 => store(values, plane(j).iter().map(|x| (x >> bit) as u8)),
                    2 => store(values, plane(j).iter().map(|x| (x >> bit) as u16)),
                    8 => store(values, plane(j).iter().zip(plane(j + 1)).map(|(&a, &b)| [a, b])),
                    _ => {}
                }
            }
        }
    }

    /// Copies leaves that the window carries from their columns to `count` structs. The window's
    /// other bytes become zero.
    #[inline(always)]
    pub unsafe fn join<'c>(
        &self,
        rows: Pointer,
        count: usize,
        leaves: impl Iterator<Item = (&'c Column, Pointer)>,
    ) {
        let mut spare = Spare(MaybeUninit::uninit());
        let (spare, mut planes) = (spare.planes(), [None; 16]);
        // SAFETY: the caller's promise. A spare plane is read only once it is in `planes`.
        unsafe {
            for (column, values) in leaves {
                let (j, bit) = self.place(column);
                match column.size {
                    1 => merge(planes[j], spare(j), load::<u8>(values, count), bit),
                    2 => merge(planes[j], spare(j), load::<u16>(values, count), bit),
                    8 => {
                        store(spare(j), load::<u64>(values, count).map(|x| x as u32));
                        store(spare(j + 1), load::<u64>(values, count).map(|x| (x >> 32) as u32));
                        planes[(j + 1) % 16] = Some(spare(j + 1));
                    }
                    _ => {}
                }
                planes[j] = Some(if column.size == 4 { values } else { spare(j) });
            }
            self.transpose(self.engine.join, rows, count, &planes);
        }
    }

    #[inline(always)]
    unsafe fn transpose(&self, with: Transpose, rows: Pointer, count: usize, planes: &Planes) {
        if planes.iter().any(Option::is_some) {
            // SAFETY: the window lies within each row.
            unsafe { with(rows.add(self.start), self.stride, self.end - self.start, count, planes) }
        }
    }
}

#[inline(always)]
unsafe fn load<V>(from: Pointer, count: usize) -> impl Iterator<Item = V> {
    // SAFETY: the caller's promise.
    (0..count).map(move |i| unsafe { from.cast::<V>().add(i).read_unaligned() })
}

#[inline(always)]
unsafe fn store<V>(to: Pointer, values: impl Iterator<Item = V>) {
    // SAFETY: the caller's promise.
    values
        .enumerate()
        .for_each(|(i, value)| unsafe { to.cast::<V>().add(i).write_unaligned(value) });
}

/// Puts small values into a plane at `bit`, beside those of other leaves if it has been `begun`.
#[inline(always)]
unsafe fn merge(
    begun: Option<Pointer>,
    plane: Pointer,
    values: impl Iterator<Item: Into<u32>>,
    bit: usize,
) {
    let values = values.map(|value| value.into() << bit);
    // SAFETY: the caller's promise.
    unsafe {
        match begun {
            None => store(plane, values),
            Some(_) => {
                values.enumerate().for_each(|(i, x)| *plane.cast::<u32>().add(i).as_ptr() |= x)
            }
        }
    }
}
