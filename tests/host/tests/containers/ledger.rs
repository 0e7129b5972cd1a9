//! Rows that count their drops, and a fuse that makes any one callback panic.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use soa_core::Soa;

thread_local! {
    /// The serial numbers of the tokens that exist.
    static LIVE: RefCell<BTreeSet<u64>> = const { RefCell::new(BTreeSet::new()) };
    static NEXT_SERIAL: Cell<u64> = const { Cell::new(0) };
    static DOUBLE_DROPS: Cell<usize> = const { Cell::new(0) };
    /// The number of callbacks that pass before one panics.
    static FUSE: Cell<Option<usize>> = const { Cell::new(None) };
    static QUIET: Cell<bool> = const { Cell::new(false) };
}

/// The message of the panic that the fuse raises.
pub const BLOWN: &str = "the fuse blew";

/// Every callback calls this. It panics when the fuse runs out.
pub fn tick() {
    if let Some(left) = FUSE.get().filter(|_| !std::thread::panicking()) {
        FUSE.set(left.checked_sub(1));
        if left == 0 {
            panic::resume_unwind(Box::new(BLOWN.to_owned()));
        }
    }
}

/// Runs `body` so that its callback number `fuse` panics, and returns the message of any panic.
pub fn attempt<R>(fuse: Option<usize>, body: impl FnOnce() -> R) -> Result<R, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !QUIET.get() {
                usual(info);
            }
        }));
    });
    FUSE.set(fuse);
    QUIET.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(body));
    FUSE.set(None);
    QUIET.set(false);
    result.map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(other) => other.downcast_ref::<&str>().expect("a message").to_string(),
    })
}

/// The message with which `body` panics.
#[track_caller]
pub fn panic_of<R>(body: impl FnOnce() -> R) -> String {
    attempt(None, body).map(drop).expect_err("it should panic")
}

/// The number of [`Row`]s that exist on this thread. It fails if any was dropped twice, or in part.
#[track_caller]
pub fn live_rows() -> usize {
    assert_eq!(DOUBLE_DROPS.get(), 0, "a value was dropped twice");
    let tokens = LIVE.with_borrow(BTreeSet::len);
    assert_eq!(tokens % 2, 0, "half of a row was lost");
    tokens / 2
}

/// A value on the heap whose clone, drop and comparisons are callbacks.
pub struct Token {
    value: Box<u32>,
    serial: u64,
}

impl Token {
    fn new(value: u32) -> Self {
        let serial = NEXT_SERIAL.replace(NEXT_SERIAL.get() + 1);
        LIVE.with_borrow_mut(|live| live.insert(serial));
        Self { value: Box::new(value), serial }
    }

    fn value(&self) -> u32 {
        assert!(LIVE.with_borrow(|live| live.contains(&self.serial)), "a dropped value was used");
        *self.value
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        if !LIVE.with_borrow_mut(|live| live.remove(&self.serial)) {
            DOUBLE_DROPS.set(DOUBLE_DROPS.get() + 1);
        }
        tick();
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        tick();
        Self::new(self.value())
    }
}

impl std::fmt::Debug for Token {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.value().fmt(f)
    }
}

impl Ord for Token {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        tick();
        self.value().cmp(&other.value())
    }
}

impl PartialOrd for Token {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Token {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Token {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(align(256))]
pub struct Aligned(pub u32);

#[derive(Soa, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[soa(derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord))]
pub struct Inner {
    pub second: Token,
    pub aligned: Aligned,
}

/// Every field but `marks` follows from one number, so that a torn row shows.
#[derive(Soa, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[soa(derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord))]
pub struct Row {
    pub key: u8,
    pub marks: u16,
    pub first: Token,
    pub nothing: (),
    #[soa(flatten)]
    pub inner: Inner,
}

pub fn row(value: u32) -> Row {
    let inner = Inner { second: Token::new(value), aligned: Aligned(value) };
    Row { key: (value % 5) as u8, first: Token::new(value), nothing: (), inner, marks: 0 }
}

impl RowRef<'_> {
    /// The number that made the row. It fails if the row is torn or misaligned.
    pub fn value(self) -> u32 {
        let value = self.first.value();
        let others = (*self.key, self.inner.second.value(), self.inner.aligned.0);
        assert_eq!(others, ((value % 5) as u8, value, value), "a row is torn");
        assert!(std::ptr::from_ref(self.inner.aligned).is_aligned());
        value
    }
}
