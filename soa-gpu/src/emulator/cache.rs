//! Keeps compiled kernels between processes, in the folder that `SOA_CXX_CACHE` names.
//!
//! An entry is a checksum, the whole key, and the library, so no torn file or shared name is trusted.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use crate::{Error, Result};

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

/// The library for `key`, which holds all that it depends on. Whoever asks for the same one meanwhile waits.
pub fn fetch(
    folder: &Path,
    key: &[u8],
    build: impl FnOnce() -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let path = folder.join(format!("soa-{:016x}", hash(key)));
    let failed = |error: io::Error| {
        Error::call("using SOA_CXX_CACHE", format_args!("{}: {error}", path.display()))
    };
    let open = || File::options().read(true).write(true).create(true).truncate(false).open(&path);
    let mut file = fs::create_dir_all(folder).and_then(|()| open()).map_err(failed)?;
    let mut entry = Vec::new();
    file.lock().and_then(|()| file.read_to_end(&mut entry)).map_err(failed)?;

    let head = [&key.len().to_le_bytes(), key].concat();
    if let Some((sum, rest)) = entry.split_first_chunk()
        && let Some(library) = rest.strip_prefix(&head[..])
        && *sum == hash(library).to_le_bytes()
    {
        return Ok(library.into());
    }
    let library = build()?;
    let entry = [&hash(&library).to_le_bytes()[..], &head, &library].concat();
    let stored = file.set_len(0).and_then(|()| file.rewind()).and_then(|()| file.write_all(&entry));
    stored.map(|()| library).map_err(failed)
}

#[cfg(test)]
mod tests {
    use super::fetch;

    #[test]
    fn an_entry_is_reused_until_it_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let get = |key: &[u8], new: u8| fetch(folder.path(), key, || Ok(vec![new; 9])).unwrap()[8];
        assert_eq!([get(b"a", 1), get(b"a", 2)], [1, 1]);

        let path = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
        let whole = std::fs::read(&path).unwrap();
        std::fs::write(&path, &whole[..whole.len() - 1]).unwrap();
        assert_eq!([get(b"a", 3), get(b"b", 4), get(b"a", 5)], [3, 4, 3]);

        let error = fetch(&path, b"a", || Ok(Vec::new())).unwrap_err().to_string();
        assert!(error.starts_with("using SOA_CXX_CACHE failed: "), "{error}");
    }
}
