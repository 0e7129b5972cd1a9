//! A rough clock that is cheap enough to time a few rows.

/// The time stamp counter of x86-64. Unlike the system's clock, it does not wait for earlier work to end.
#[cfg(all(target_arch = "x86_64", not(miri)))]
pub(super) struct Stopwatch(u64);

#[cfg(all(target_arch = "x86_64", not(miri)))]
impl Stopwatch {
    #[inline]
    pub fn start() -> Self {
        // SAFETY: x86-64 always has the instruction.
        Self(unsafe { core::arch::x86_64::_rdtsc() })
    }

    /// Right to within a factor of two, for a counter of 1.5 to 6 GHz.
    #[inline]
    pub fn nanos(self) -> u64 {
        Self::start().0.saturating_sub(self.0) / 3
    }
}

#[cfg(not(all(target_arch = "x86_64", not(miri))))]
pub(super) struct Stopwatch(std::time::Instant);

#[cfg(not(all(target_arch = "x86_64", not(miri))))]
impl Stopwatch {
    pub fn start() -> Self {
        Self(std::time::Instant::now())
    }

    pub fn nanos(self) -> u64 {
        self.0.elapsed().as_nanos().try_into().unwrap_or(u64::MAX)
    }
}
