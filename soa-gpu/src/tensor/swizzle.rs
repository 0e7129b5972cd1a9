//! How a tile's rows are spread over the banks of shared memory.

/// A pattern that reorders the 16-byte chunks within each span of its width, so that going down a
/// tile's rows does not meet the same bank each time. A kernel's indices are the same with any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Swizzle {
    /// The rows lie as they are.
    None,
    /// Spans of 32 bytes.
    Bytes32,
    /// Spans of 64 bytes.
    Bytes64,
    /// Spans of 128 bytes.
    Bytes128,
}

impl Swizzle {
    /// Triton's choice for `outer` rows of `inner` elements: the widest pattern that divides a row, and
    /// none for fewer than 8 rows.
    ///
    /// ```
    /// use soa_gpu::tensor::Swizzle;
    ///
    /// assert_eq!(Swizzle::for_tile(2, 64, 32).bytes(), 64);
    /// assert_eq!(Swizzle::for_tile(2, 4, 32).bytes(), 0);
    /// ```
    pub fn for_tile(element_bytes: usize, outer: usize, inner: usize) -> Self {
        let row_bytes = element_bytes as u128 * inner as u128;
        let divides = |it: &Self| row_bytes > 0 && row_bytes.is_multiple_of(it.bytes() as u128);
        let widest = [Self::Bytes128, Self::Bytes64, Self::Bytes32].into_iter().find(divides);
        widest.filter(|_| outer >= 8).unwrap_or(Self::None)
    }

    /// Triton's choice for a tile of any rank: what its consumer asks for, or else
    /// [`for_tile`](Self::for_tile) with every dimension but the last counted as rows.
    ///
    /// The shape is that of the use, so a gather of 32 rows has 32 of them.
    pub fn choose(asked: Option<Self>, element_bytes: usize, tile: &[usize]) -> Self {
        let (&inner, outer) = tile.split_last().unwrap_or((&0, &[]));
        asked.unwrap_or_else(|| Self::for_tile(element_bytes, product(outer), inner))
    }

    /// The width of a span, which is 0 for no swizzle.
    pub const fn bytes(self) -> usize {
        match self {
            Self::None => 0,
            Self::Bytes32 => 32,
            Self::Bytes64 => 64,
            Self::Bytes128 => 128,
        }
    }
}

/// It saturates, and every limit lies far below that.
pub(super) fn product(sizes: &[usize]) -> usize {
    sizes.iter().fold(1, |product, &size| product.saturating_mul(size))
}

#[cfg(test)]
mod tests {
    use super::Swizzle;

    #[test]
    fn a_plain_load_gets_the_widest_pattern_that_divides_its_rows() {
        let cases = [
            (1, 4, 256, 0),
            (1, 8, 16, 0),
            (1, 8, 32, 32),
            (1, 64, 64, 64),
            (1, 8, 256, 128),
            (4, 8, 24, 32),
            (8, 8, 0, 0),
        ];
        for (element_bytes, outer, inner, bytes) in cases {
            assert_eq!(Swizzle::for_tile(element_bytes, outer, inner).bytes(), bytes);
        }
        assert_eq!(Swizzle::choose(None, 4, &[256]), Swizzle::None);
    }

    #[test]
    fn the_cases_of_tritons_own_test_agree() {
        let cases: [(_, _, &[usize], _); 5] = [
            // A gather and a scatter.
            (None, 1, &[32, 32], 32),
            (None, 1, &[32, 32], 32),
            // A consumer whose layout the engine does not have asks for nothing.
            (None, 4, &[1, 256, 32], 128),
            (Some(Swizzle::Bytes64), 2, &[64, 64], 64),
            (Some(Swizzle::Bytes128), 1, &[32, 32], 128),
        ];
        for (asked, element_bytes, tile, bytes) in cases {
            assert_eq!(Swizzle::choose(asked, element_bytes, tile).bytes(), bytes);
        }
    }
}
