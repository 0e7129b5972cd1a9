//! Reads the parameter list of an entry in PTX.

/// The size of each parameter of `entry`, or why it cannot be told.
pub fn parameter_sizes(ptx: &str, entry: &str) -> Result<Vec<usize>, String> {
    let text = without_comments(ptx);
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || "_$%".contains(letter);
    let entries = text.split(".entry").skip(1).map(|rest| {
        let rest = rest.trim_start();
        rest.split_at(rest.find(|letter| !is_name(letter)).unwrap_or(rest.len()))
    });
    let Some((_, rest)) = entries.clone().find(|(name, _)| *name == entry) else {
        let names: Vec<_> = entries.map(|(name, _)| name).collect();
        return Err(format!("the PTX has no such entry; its entries are [{}]", names.join(", ")));
    };
    let list =
        rest.trim_start().strip_prefix('(').and_then(|rest| rest.split(')').next()).unwrap_or("");
    let parameters = list.split(',').map(str::trim).filter(|parameter| !parameter.is_empty());
    parameters
        .map(|it| size(it).ok_or_else(|| format!("cannot tell the size of the parameter `{it}`")))
        .collect()
}

/// The size of a declaration such as `.param .u64 .ptr .align 4 x` or `.param .align 8 .b8 x[80]`.
fn size(parameter: &str) -> Option<usize> {
    let mut words = parameter.split('.').skip(1).filter_map(|word| word.split_whitespace().next());
    let bits: usize =
        words.find_map(|word| word.strip_prefix(['b', 'u', 's', 'f'])?.parse().ok())?;
    let count = match parameter.split_once('[') {
        Some((_, rest)) => rest.split(']').next()?.trim().parse().ok()?,
        None => 1,
    };
    (bits / 8).checked_mul(count)
}

fn without_comments(mut rest: &str) -> String {
    let mut text = String::new();
    while let Some(at) = rest.find(['/', '"']) {
        text.push_str(&rest[..at]);
        text.push(' ');
        // Strings go too: the path in a `.file` can hold anything.
        let (skip, end) = match &rest.as_bytes()[at..] {
            [b'/', b'/', ..] => (2, "\n"),
            [b'/', b'*', ..] => (2, "*/"),
            [b'"', ..] => (1, "\""),
            _ => (1, ""),
        };
        rest = rest[at + skip..].split_once(end).map_or("", |(_, after)| after);
    }
    text + rest
}

#[cfg(test)]
mod tests {
    use super::parameter_sizes;

    const PTX: &str = "
        // .entry fill(.param .u8 in_a_comment)
        .file 1 \"/src/*/a.cu\"
        .visible .entry fill_all(.param .f32 a) { ret; }
        .visible .entry fill (\r
            .param .align 8 .b8 view[80], /* .param .u8 also, */
            .param .u64 .ptr.global.align 4 b16,
            .param .s16 count
        ) { ret; }
        .entry bare { ret; }
        .entry odd(.param .texref t) { ret; }";

    #[test]
    fn sizes_come_from_the_named_entry() {
        assert_eq!(parameter_sizes(PTX, "fill").unwrap(), [80, 8, 2]);
        assert_eq!(parameter_sizes(PTX, "bare").unwrap(), []);
    }

    #[test]
    fn a_missing_entry_or_an_unknown_type_is_named() {
        let missing = parameter_sizes(PTX, "fil").unwrap_err();
        assert!(missing.ends_with("[fill_all, fill, bare, odd]"), "{missing}");
        assert!(parameter_sizes(PTX, "odd").unwrap_err().contains(".texref"));
    }
}
