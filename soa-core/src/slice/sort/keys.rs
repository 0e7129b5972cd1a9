//! Tells which types of key are integers, and so can be sorted by their digits.

use core::any::TypeId;
use core::cmp::Reverse;
use core::mem::transmute_copy;

type Unsigned<K> = fn(K) -> u64;

/// If `K` is a known integer type, or a reference to one: a function to unsigned keys in the same
/// order, and their bytes.
#[inline(always)]
pub(super) fn unsigned<K>() -> Option<(Unsigned<K>, usize)> {
    macro_rules! known {
        ($($ty:ty),*) => {$(
            known!(@one $ty as $ty, |key| (key as i128 - <$ty>::MIN as i128) as u64);
            known!(@one &$ty as $ty, |&key| (key as i128 - <$ty>::MIN as i128) as u64);
            known!(@one Reverse<$ty> as $ty, |Reverse(key)| (<$ty>::MAX as i128 - key as i128) as u64);
        )*};
        (@one $key_type:ty as $ty:ty, |$key:pat_param| $unsigned:expr) => {
            if const { size_of::<K>() == size_of::<$key_type>() } && typeid::of::<K>() == TypeId::of::<$key_type>() {
                let unsigned = |key| {
                    // SAFETY: `K` is this type, but for a lifetime that lasts through this call.
                    let $key = unsafe { transmute_copy::<K, $key_type>(&key) };
                    $unsigned
                };
                return Some((unsigned, size_of::<$ty>()));
            }
        };
    }
    known!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, char);
    known!(@one bool as bool, |key| key.into());
    None
}
