//! Changes to C++ that no macro can make. Each keeps every line where it is.

use std::borrow::Cow;

/// Turns the kernels that `kernel` does not name into templates, for which no code is generated. A
/// file of many kernels would otherwise be compiled whole for each of them.
///
/// It is `None` if there is no such kernel. Macros are not expanded, so the result may not compile.
pub fn without_other_kernels(text: &str, kernel: &str) -> Option<String> {
    // `tokens` does not know raw strings.
    if text.matches("__global__").count() < 2 || text.contains("R\"") {
        return None;
    }
    let name = kernel.split('<').next()?.rsplit(':').next()?.trim().as_bytes();
    let tokens: Vec<_> = tokens(text.as_bytes()).collect();
    let (mut in_directive, mut parentheses) = (false, 0);
    let is_code = |&i: &usize| {
        match tokens[i] {
            b"#" => in_directive = true,
            b"\n" if !tokens[i.saturating_sub(2)..i].contains(&&b"\\"[..]) => in_directive = false,
            // A macro may turn its arguments into a string.
            b"(" if !in_directive => parentheses += 1,
            b")" if !in_directive => parentheses -= 1,
            b";" | b"{" | b"}" if parentheses > 0 => return false,
            _ => {}
        }
        !in_directive && !is_blank(tokens[i])
    };
    let code: Vec<_> = (0..tokens.len()).filter(is_code).collect();

    let mut new: Vec<_> = tokens.iter().map(|&token| Cow::from(token)).collect();
    let mut changed = false;
    for head in code.split_inclusive(|&i| matches!(tokens[i], b";" | b"{" | b"}")) {
        let is_linkage = |i: &&usize| matches!(tokens[**i], b"extern" | b"\"C\"" | b"static");
        let (linkage, rest) = head.split_at(head.iter().take_while(is_linkage).count());
        let words: Vec<_> = rest.iter().map(|&i| tokens[i]).collect();
        if matches!(words[..], [b"__global__", .., b"{"]) && !words.contains(&name) {
            linkage.iter().for_each(|&i| new[i] = Cow::default());
            new[rest[0]] = br#"extern "C++" template <int = 0> __global__"#.into();
            changed = true;
        }
    }
    changed.then(|| String::from_utf8(new.concat()).ok())?
}

/// Turns each `extern __shared__ T name[];` into a reference to the emulator's buffer.
///
/// A host linker would look for a definition of each name.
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
    use super::{bind_dynamic_arrays, without_other_kernels};

    #[test]
    fn only_definitions_of_other_kernels_become_templates() {
        let kept = "template <class T> __global__ void b(T) {} __global__ void c();
            auto text = QUOTE(int i; __global__ void q() {});
            #define K(x) ; \\\r\n __global__ void x() {}
            namespace n { __global__ void a() {} } // __global__ void d() {}\n";
        let text = format!("{kept}#if 1\nextern \"C\" __global__ void e() {{}}");
        let expected = "#if 1\n  extern \"C++\" template <int = 0> __global__ void e() {}";
        assert_eq!(without_other_kernels(&text, "n::a"), Some(format!("{kept}{expected}")));
        assert_eq!(without_other_kernels(kept, "n::a <n::T>"), None);
    }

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
