//! Rust names as C++ identifiers.

use std::collections::HashSet;
use std::fmt::Write;

/// C++ keywords, and macros that a compiler or its built-in headers define.
const RESERVED: &str = "
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class compl concept const consteval constexpr constinit const_cast continue co_await
    co_return co_yield decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires return
    short signed sizeof static static_assert static_cast struct switch template this thread_local
    throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t
    while xor xor_eq
    NULL NAN SNAN SNANF SNANL INFINITY MAXFLOAT HUGE DOMAIN SING OVERFLOW UNDERFLOW TLOSS PLOSS EOF
    BIG_ENDIAN LITTLE_ENDIAN PDP_ENDIAN BYTE_ORDER NFDBITS WIN32 WIN64 WINNT NDEBUG
    errno linux unix i386 stdin stdout stderr math_errhandling";

/// The prefixes of whole families of macros.
const RESERVED_PREFIXES: &str = "
    soa_ SOA_ CUDA CU_ CUDART_ HIP hipThreadIdx_ hipBlock hipGridDim_ M_ FP_ FD_ MATH_ HUGE_ FLT_ DBL_
    CHAR_ INT_ UINT_ LONG_ ULONG_ LLONG_ EXIT_ RAND_";

/// Hands out identifiers that are valid, and distinct within one scope.
#[derive(Clone, Debug, Default)]
pub struct Scope(HashSet<String>);

impl Scope {
    /// An identifier for `name`. One that is reserved or taken gains a trailing underscore.
    pub fn claim(&mut self, name: &str) -> String {
        let mut identifier = spell(name);
        while !self.0.insert(identifier.clone()) {
            identifier.push('_');
        }
        identifier
    }

    /// Identifiers for all of `names`. Those that are valid as they stand keep their spelling.
    pub fn claim_all<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
        let mut scope = Self::default();
        let kept: Vec<_> =
            names.clone().map(|name| (spell(name) == name).then(|| scope.claim(name))).collect();
        names.zip(kept).map(|(name, kept)| kept.unwrap_or_else(|| scope.claim(name))).collect()
    }
}

fn spell(name: &str) -> String {
    let mut identifier = String::new();
    match name.as_bytes() {
        [] | [b'0'..=b'9', ..] => identifier.push('_'),
        // C++ keeps these for the implementation.
        [b'_', b'_' | b'A'..=b'Z', ..] => identifier.push('r'),
        _ => {}
    }
    for letter in name.chars() {
        if letter.is_ascii_alphanumeric() || letter == '_' {
            identifier.push(letter);
        } else {
            write!(identifier, "u{:04x}", u32::from(letter)).expect("a string grows");
        }
    }
    if RESERVED.split_whitespace().any(|word| word == identifier)
        || RESERVED_PREFIXES.split_whitespace().any(|prefix| identifier.starts_with(prefix))
    {
        identifier.push('_');
    }
    identifier
}
