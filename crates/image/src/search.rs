//! Finds the files that a scene names, whichever machine it was written on.

use std::path::{Path, PathBuf};

use crate::Error;
use crate::embedded::is_file_or_part;

/// Turns backslashes into slashes, also those that were read as escapes, as in `maps\tree.tif`.
pub fn portable(name: &str) -> String {
    let mut path = String::with_capacity(name.len());
    for letter in name.chars() {
        match letter {
            '\\' => path.push('/'),
            '\t' => path.push_str("/t"),
            '\n' => path.push_str("/n"),
            '\r' => path.push_str("/r"),
            '\u{8}' => path.push_str("/b"),
            '\u{c}' => path.push_str("/f"),
            _ => path.push(letter),
        }
    }
    path
}

/// `name` without its folders, which may be parted as on any system.
pub fn file_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// The first regular file called `name` in `folders`, or else all the paths that were tried.
/// A name may hold folders from another machine, so its last part is tried too.
pub fn search<'a>(
    name: &str,
    folders: impl Iterator<Item = &'a Path> + Clone,
) -> Result<PathBuf, Vec<PathBuf>> {
    let (portable, mut tried) = (portable(name), Vec::new());
    for spelling in [name, &portable, file_name(&portable)] {
        for path in folders.clone().map(|folder| folder.join(spelling)) {
            if tried.contains(&path) {
                continue;
            }
            if is_file_or_part(&path) {
                return Ok(path);
            }
            tried.push(path);
        }
    }
    Err(tried)
}

/// Searches `folders` for a texture, and then the working directory.
pub fn find(name: &str, folders: &[PathBuf]) -> Result<PathBuf, Error> {
    search(name, folders.iter().map(PathBuf::as_path).chain([Path::new("")]))
        .map_err(|tried| Error::NotFound { name: name.into(), tried })
}
