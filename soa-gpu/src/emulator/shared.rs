//! Dynamic shared memory: the buffer of each CPU thread, and the declarations that name it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::mem::MaybeUninit;

use crate::{Error, Result};

/// The most dynamic shared memory that a block can have. It is an H100's.
pub const MOST_SHARED_BYTES: usize = 227 << 10;
/// How much is watched for writes past the end.
const GUARD_BYTES: usize = 4096;
/// Shared memory starts as rubbish on a GPU, so it must not start as zero here.
const RUBBISH: u8 = 0xcd;
/// The buffer starts this far past a multiple of 1,024, since a GPU promises no better alignment.
const ALIGN: usize = 16;

#[repr(C, align(1024))]
struct Buffer([u8; ALIGN + MOST_SHARED_BYTES + GUARD_BYTES]);

thread_local! {
    static BUFFER: OnceCell<Box<std::cell::UnsafeCell<MaybeUninit<Buffer>>>> =
        const { OnceCell::new() };
}

/// Lends `bytes` of this thread's buffer to `work`, and then checks that it wrote no further.
pub fn with_buffer(bytes: usize, work: impl FnOnce(*mut u8) -> Result<()>) -> Result<()> {
    if bytes > MOST_SHARED_BYTES {
        let reason = format!("a block has at most {MOST_SHARED_BYTES} bytes, not {bytes}");
        return Err(Error::call("allocating shared memory", reason));
    }
    // SAFETY: the contents are `MaybeUninit`.
    let allocate = || unsafe { Box::new_uninit().assume_init() };
    let start = BUFFER.with(|buffer| buffer.get_or_init(allocate).get().cast::<u8>());
    // SAFETY: the buffer holds these bytes, lives as long as the thread, and is used by nothing else.
    let guard = unsafe {
        let start = start.add(ALIGN);
        start.write_bytes(RUBBISH, bytes + GUARD_BYTES);
        work(start)?;
        std::slice::from_raw_parts(start.add(bytes), GUARD_BYTES)
    };
    if guard == [RUBBISH; GUARD_BYTES] {
        return Ok(());
    }
    let reason = format!(
        "it wrote past its {bytes} bytes of dynamic shared memory; `Kernel::launch_shared` sets the size"
    );
    Err(Error::call("running the kernel", reason))
}

/// Turns each `extern __shared__ T name[];` into a reference to the buffer, on the same line.
///
/// No macro can: a host linker would look for a definition of each name.
pub fn bind_dynamic_arrays(text: &[u8]) -> Cow<'_, [u8]> {
    let mut tokens: Vec<_> = tokens(text).collect();
    let code: Vec<_> = (0..tokens.len()).filter(|&i| !is_blank(tokens[i])).collect();
    let mut edits = Vec::<(usize, Vec<u8>)>::new();
    for statement in code.split(|&i| matches!(tokens[i], b";" | b"{" | b"}" | b"#")) {
        let find = |word: &[u8]| statement.iter().position(|&i| tokens[i] == word);
        let (Some(keyword), Some(_)) = (find(b"extern"), find(b"__shared__")) else { continue };
        edits.push((statement[keyword], b"static".into()));
        for (at, window) in statement.windows(3).enumerate().skip(keyword) {
            if [tokens[window[1]], tokens[window[2]]] != [b"[", b"]"] {
                continue;
            }
            edits.push((window[0], [b"(&", tokens[window[0]], b")"].concat()));
            // Further dimensions and attributes come before the initialiser.
            let ends = |pair: &&[usize]| {
                tokens[pair[1]] == b"," || tokens[pair[0]..pair[1]].contains(&&b"\n"[..])
            };
            let rest = &statement[at + 2..];
            let last = rest.windows(2).find(ends).map_or(rest[rest.len() - 1], |pair| pair[0]);
            edits.push((last, [tokens[last], b" = ::soa_emulator::DynamicShared{}"].concat()));
        }
    }
    if edits.is_empty() {
        return text.into();
    }
    edits.iter().for_each(|(i, new)| tokens[*i] = new);
    tokens.concat().into()
}

fn is_blank(token: &[u8]) -> bool {
    token[0].is_ascii_whitespace() || token.starts_with(b"//") || token.starts_with(b"/*")
}

/// Splits C++ into words, comments, literals and single other bytes.
fn tokens(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    std::iter::from_fn(move || {
        let until = |end: &[u8]| memchr::memmem::find(&rest[2..], end).map(|at| at + 2);
        let len = match rest {
            [] => return None,
            [b'/', b'/', ..] => until(b"\n"),
            [b'/', b'*', ..] => until(b"*/").map(|at| at + 2),
            [quote @ (b'"' | b'\''), inside @ ..] => {
                let mut escaped = false;
                let closes = |byte: &u8| {
                    let closes = !escaped && (byte == quote || *byte == b'\n');
                    escaped = !escaped && *byte == b'\\';
                    closes
                };
                inside.iter().position(closes).map(|at| at + 2)
            }
            [b'0'..=b'9', ..] => rest.iter().position(|byte| !is_word(byte) && *byte != b'\''),
            [first, ..] if is_word(first) => rest.iter().position(|byte| !is_word(byte)),
            _ => Some(1),
        };
        rest.split_off(..len.unwrap_or(rest.len()))
    })
}

#[cfg(test)]
mod tests {
    use super::bind_dynamic_arrays;

    fn bound(text: &str) -> String {
        let bound = bind_dynamic_arrays(text.as_bytes());
        str::from_utf8(&bound).unwrap().replace("::soa_emulator::DynamicShared{}", "@")
    }

    #[test]
    fn each_form_of_declaration_is_bound() {
        for (before, after) in [
            ("extern __shared__ int a[];", "static __shared__ int (&a)[] = @;"),
            (
                "__shared__ extern P<1, 2> a [ ][4], b[];",
                "__shared__ static P<1, 2> (&a) [ ][4] = @, (&b)[] = @;",
            ),
            (
                "#define S(T) extern __shared__ T s[]\nint x = 1'0;",
                "#define S(T) static __shared__ T (&s)[] = @\nint x = 1'0;",
            ),
        ] {
            assert_eq!(bound(before), after);
        }
    }

    #[test]
    fn comments_strings_and_other_declarations_are_left_alone() {
        let text = r#"extern int a[]; __shared__ int b[4]; // extern __shared__ int c[];
            char q = '"'; auto s = "\" extern __shared__ int d[];"; /* extern __shared__ int e[]; */"#;
        assert_eq!(bound(text), text);
    }
}
