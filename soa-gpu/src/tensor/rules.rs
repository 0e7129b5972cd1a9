//! The rules of `cuTensorMapEncodeTiled`, and the arguments that pass them.

use super::swizzle::product;
use super::{Swizzle, TensorError};

const MOST_RANK: usize = 5;
const MOST_BOX: usize = 256;
/// What the address of a tensor with a swizzle is a multiple of.
pub const SWIZZLED_ALIGN: u64 = 128;
/// The alignment of a tile in shared memory.
pub const TILE_ALIGN: usize = 1024;

/// A tensor and its tile, outermost dimension first.
#[derive(Clone, Debug)]
pub struct Description {
    pub address: u64,
    /// A `CUtensorMapDataType`.
    pub data_type: u32,
    pub element_bytes: usize,
    pub shape: Vec<usize>,
    /// In bytes. The last is that of an element.
    pub strides: Vec<usize>,
    pub tile: Vec<usize>,
    pub steps: Vec<usize>,
    pub swizzle: Swizzle,
}

/// The arguments of `cuTensorMapEncodeTiled`, innermost dimension first, with CUDA's enum values.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    #[cfg_attr(not(feature = "cuda"), allow(dead_code))]
    pub data_type: u32,
    pub rank: u32,
    pub address: u64,
    pub sizes: [u64; 5],
    /// In bytes, from the second dimension on.
    pub strides: [u64; 4],
    pub tile: [u32; 5],
    pub steps: [u32; 5],
    pub swizzle: u32,
}

impl Description {
    /// `shared_bytes` is the most that a block can have.
    pub fn check(&self, shared_bytes: usize) -> Result<(), TensorError> {
        use TensorError::*;
        let require = |holds: bool, broken| if holds { Ok(()) } else { Err(broken) };
        let rank = self.shape.len();
        require((1..=MOST_RANK).contains(&rank), Rank { rank })?;
        for (what, given) in [("tile", self.tile.len()), ("list of steps", self.steps.len())] {
            require(given == rank, WrongRank { what, rank, given })?;
        }
        let (address, swizzle) = (self.address, self.swizzle.bytes());
        let align = if swizzle == 0 { 16 } else { SWIZZLED_ALIGN };
        require(address.is_multiple_of(align), Address { address, align })?;

        for (dimension, &size) in self.shape.iter().enumerate() {
            require((1..=1 << 32).contains(&size), Size { dimension, size })?;
        }
        for (dimension, &stride) in self.strides[..rank - 1].iter().enumerate() {
            require(stride.is_multiple_of(16) && stride < 1 << 40, Stride { dimension, stride })?;
            let needed = self.shape[dimension + 1].saturating_mul(self.strides[dimension + 1]);
            require(stride >= needed, Overlap { dimension, stride, needed })?;
        }
        for (dimension, &step) in self.steps.iter().enumerate() {
            let most = if dimension == rank - 1 { 1 } else { 8 };
            require((1..=most).contains(&step), Step { dimension, step })?;
        }
        for (dimension, size) in self.spans().enumerate() {
            require((1..=MOST_BOX).contains(&size), TileSize { dimension, size })?;
        }

        let (rows, bytes) = (product(&self.tile[..rank - 1]), self.row_bytes());
        require(bytes.is_multiple_of(16), TileRow { bytes })?;
        let in_panels = bytes.is_multiple_of(swizzle) && rows >= 8;
        require(
            swizzle == 0 || bytes <= swizzle || in_panels,
            SwizzleSpan { swizzle, bytes, rows },
        )?;
        let bytes = self.memory_bytes();
        require(bytes <= shared_bytes, TileBytes { bytes, most: shared_bytes })
    }

    /// Corrects a map that the driver has encoded from this description, which has passed its check.
    ///
    /// NVIDIA's release notes for driver 595.71.05 tell of stray accesses on Blackwell by maps of less
    /// than 128 KiB, unless bit 85 is cleared. Drivers that have the fix clear it themselves.
    pub fn correct(&self, mut map: [u64; 16], compute_capability: Option<u32>) -> [u64; 16] {
        let last: usize = self.shape.iter().zip(&self.strides).map(|(n, by)| (n - 1) * by).sum();
        if matches!(compute_capability, Some(100..130)) && last + self.element_bytes < 128 << 10 {
            map[85 / 64] &= !(1 << (85 % 64));
        }
        map
    }

    /// The size of `TileMemory` in layout.cuh, for a tile whose sizes have passed their check.
    pub fn memory_bytes(&self) -> usize {
        let (rows, bytes) = (product(&self.tile[..self.tile.len() - 1]), self.row_bytes());
        let in_panels = rows >= 8 && bytes.is_multiple_of(32);
        let all = bytes.saturating_mul(if in_panels { rows.next_multiple_of(8) } else { rows });
        all.checked_next_multiple_of(TILE_ALIGN).unwrap_or(usize::MAX)
    }

    fn row_bytes(&self) -> usize {
        self.tile[self.tile.len() - 1].saturating_mul(self.element_bytes)
    }

    /// What one copy by the engine spans along each dimension. A swizzled row goes a panel at a time.
    fn spans(&self) -> impl DoubleEndedIterator<Item = usize> {
        let last = self.tile.len() - 1;
        let span = move |dimension: usize| match self.tile[dimension] {
            size if dimension == last && self.swizzle != Swizzle::None => {
                size.min(self.swizzle.bytes() / self.element_bytes)
            }
            size => size.saturating_mul(self.steps[dimension]),
        };
        (0..=last).map(span)
    }

    /// For a description that has passed its check. There is none for rows narrower than their swizzle,
    /// since NVIDIA does not say where the engine puts those.
    pub fn for_tiles(&self) -> Option<Encoding> {
        fn reversed<T: Copy + TryFrom<usize>, const N: usize>(
            values: impl DoubleEndedIterator<Item = usize>,
            filler: T,
        ) -> [T; N] {
            let mut values = values.rev().filter_map(|value| value.try_into().ok());
            std::array::from_fn(|_| values.next().unwrap_or(filler))
        }
        let rank = self.shape.len();
        (self.row_bytes() >= self.swizzle.bytes()).then(|| Encoding {
            data_type: self.data_type,
            rank: rank as u32,
            address: self.address,
            sizes: reversed(self.shape.iter().copied(), 1),
            strides: reversed(self.strides[..rank - 1].iter().copied(), 0),
            tile: reversed(self.spans(), 1),
            steps: reversed(self.steps.iter().copied(), 1),
            swizzle: self.swizzle as u32,
        })
    }

    /// Gathers and scatters go through a box of one row.
    pub fn for_rows(&self) -> Option<Encoding> {
        let it = self.for_tiles().filter(|it| it.rank == 2)?;
        Some(Encoding { tile: [it.tile[0], 1, 1, 1, 1], steps: [1; 5], ..it })
    }
}

#[cfg(test)]
mod tests {
    use super::{Description, Swizzle};

    /// 100 rows of 64 floats, in tiles of 8 by 32.
    fn usual() -> Description {
        Description {
            address: 0x1000,
            data_type: 7,
            element_bytes: 4,
            shape: vec![100, 64],
            strides: vec![256, 4],
            tile: vec![8, 32],
            steps: vec![1, 1],
            swizzle: Swizzle::None,
        }
    }

    fn check(change: impl FnOnce(&mut Description)) -> String {
        let mut it = usual();
        change(&mut it);
        it.check(64 << 10).err().map_or("fine".into(), |error| error.to_string())
    }

    #[test]
    fn only_small_maps_on_blackwell_lose_bit_85() {
        let mut cleared = [!0; 16];
        cleared[1] = 0xffff_ffff_ffdf_ffff;
        for (rows, chip, small) in
            [(511, 100, true), (1, 121, true), (512, 100, false), (1, 90, false), (1, 130, false)]
        {
            let it = Description { shape: vec![rows, 64], ..usual() };
            assert_eq!(it.correct([!0; 16], Some(chip)), if small { cleared } else { [!0; 16] });
        }
    }

    #[test]
    fn each_rule_passes_at_its_limit_and_names_a_value_past_it() {
        type Change = fn(&mut Description);
        let cases: [(Change, &str); 30] = [
            (|it| it.shape = vec![], "1 to 5 dimensions, not 0"),
            (|it| it.shape = vec![1; 6], "1 to 5 dimensions, not 6"),
            (|it| it.tile = vec![32], "has 2 dimensions, but its tile has 1"),
            (|it| it.steps = vec![1; 3], "its list of steps has 3"),
            (|it| it.address = 0x1010, "fine"),
            (|it| it.address = 0x1008, "0x1008 is no multiple of 16"),
            (|it| (it.address, it.swizzle) = (0x1040, Swizzle::Bytes32), "no multiple of 128"),
            (|it| it.shape[0] = 1 << 32, "fine"),
            (|it| it.shape[0] = (1 << 32) + 1, "dimension 0 is 4294967297"),
            (|it| it.shape[1] = 0, "1 to 2^32; that of dimension 1 is 0"),
            (|it| it.strides[0] = (1 << 40) - 16, "fine"),
            (|it| it.strides[0] = 1 << 40, "dimension 0 is 1099511627776"),
            (|it| it.strides[0] = 264, "16 bytes below 2^40; that of dimension 0 is 264"),
            (|it| it.strides[0] = 240, "is 240 bytes, and 256 are needed"),
            (|it| it.tile = vec![64, 256], "fine"),
            (|it| it.tile = vec![65, 256], "65536 bytes of shared memory; it takes 73728"),
            (|it| (it.tile, it.swizzle) = (vec![9, 1280], Swizzle::Bytes128), "it takes 81920"),
            (|it| it.tile[0] = 257, "along dimension 0 it spans 257"),
            (|it| it.tile[1] = 260, "along dimension 1 it spans 260"),
            (|it| it.tile[1] = 0, "along dimension 1 it spans 0"),
            (|it| it.tile[1] = 6, "multiple of 16 bytes, not 24"),
            (|it| (it.tile[0], it.steps[0]) = (32, 8), "fine"),
            (|it| (it.tile[0], it.steps[0]) = (33, 8), "it spans 264"),
            (|it| it.steps[0] = 9, "that of dimension 0 is 9"),
            (|it| it.steps[0] = 0, "that of dimension 0 is 0"),
            (|it| it.steps[1] = 2, "that of dimension 1 is 2"),
            (|it| (it.tile[1], it.swizzle) = (512, Swizzle::Bytes128), "fine"),
            (|it| (it.tile[1], it.swizzle) = (8, Swizzle::Bytes128), "fine"),
            (|it| (it.tile[1], it.swizzle) = (24, Swizzle::Bytes64), "64 bytes, or be a multiple"),
            (|it| (it.tile[0], it.swizzle) = (7, Swizzle::Bytes64), "128 bytes, with 7 rows"),
        ];
        for (change, expected) in cases {
            let outcome = check(change);
            assert!(outcome.contains(expected), "expected {expected:?}, got {outcome:?}");
        }
    }
}
