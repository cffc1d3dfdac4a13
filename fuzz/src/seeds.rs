//! Finds the files of the repository that inputs grow from.

use std::fs;
use std::path::{Path, PathBuf};

/// A path from the root of the repository.
pub fn path(from_root: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(from_root)
}

/// The contents of the files in a folder whose names have this `ending`, in order of name.
pub fn files(folder: &str, ending: &str) -> Vec<Vec<u8>> {
    let mut paths: Vec<_> = path(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.is_file() && path.to_string_lossy().ends_with(ending));
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

/// An input may hold a second file, for the first to include, after a line of `%%`.
pub fn two_files(bytes: &[u8]) -> [&[u8]; 2] {
    let divider = bytes.windows(4).position(|window| window == b"\n%%\n");
    divider.map_or([bytes, &[]], |at| [&bytes[..=at], &bytes[at + 4..]])
}
