//! Which vector instructions the loops use.

use core::fmt;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// A set of vector instructions. Every level gives the same results.
///
/// The loops use the best that the processor has, except that one of a million rows or more drops from
/// AVX-512 to AVX2 if its first rows run faster so. Without the feature `std` they cannot ask the
/// processor, and use what the build's target allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SimdLevel {
    /// What the build's target guarantees, such as SSE2 on x86-64 or NEON on 64-bit ARM.
    Portable = 1,
    /// AVX2, FMA, BMI1, BMI2, LZCNT and POPCNT.
    Avx2,
    /// Those, and AVX-512 F, BW, CD, DQ and VL.
    Avx512,
}

/// The level in use, or 0 before the first loop. It is never above what the processor has.
static CURRENT: AtomicU8 = AtomicU8::new(0);

impl SimdLevel {
    /// The level that the loops use now.
    #[inline]
    pub fn current() -> Self {
        match CURRENT.load(Relaxed) {
            3 => Self::Avx512,
            2 => Self::Avx2,
            1 => Self::Portable,
            _ => Self::limit_to(Self::Avx512),
        }
    }

    /// Keeps all later loops of the process at or below `most`, and returns the level they will use.
    /// It is for tests and benchmarks.
    #[cold]
    pub fn limit_to(most: Self) -> Self {
        let level = most.min(Self::detect());
        CURRENT.store(level as u8, Relaxed);
        level
    }

    fn detect() -> Self {
        #[cfg(all(feature = "std", target_arch = "x86_64"))]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(std::is_x86_feature_detected!($feature))&&* };
            }
            if has!("avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt") {
                let wide = has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl");
                return if wide { Self::Avx512 } else { Self::Avx2 };
            }
        }
        Self::Portable
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Portable => "portable",
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
        })
    }
}
