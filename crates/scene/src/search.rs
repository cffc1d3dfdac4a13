//! Search paths, and finding the files that a scene names, whichever machine it was written on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tomales_diagnostics::Diagnostic;
pub use tomales_image::portable;

/// The folders of an `Option "searchpath"` value. `&` stands for `previous`. A relative entry is
/// tried in the working directory and then in each of `homes`.
pub fn folders(value: &str, previous: &[PathBuf], homes: &[Arc<Path>]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    let mut add = |folder: PathBuf| {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    };
    for entry in entries(&with_variables(&portable(value))) {
        match entry {
            // The default path holds the standard shaders, which are built in.
            "" | "@" => {}
            "&" => previous.iter().cloned().for_each(&mut add),
            _ => {
                let in_user_home = entry.strip_prefix('~').zip(std::env::home_dir());
                let folder =
                    in_user_home.map_or(entry.into(), |(rest, user)| user.join(rest.trim_start_matches('/')));
                add(folder.clone());
                homes.iter().for_each(|home| add(home.join(&folder)));
            }
        }
    }
    folders
}

/// Splits at semicolons, and at colons that do not follow a drive letter.
fn entries(value: &str) -> Vec<&str> {
    let mut entries = Vec::new();
    let mut start = 0;
    for (index, separator) in value.match_indices([':', ';']) {
        let entry = &value[start..index];
        let is_drive = matches!(entry.as_bytes(), [letter] if letter.is_ascii_alphabetic())
            && separator == ":"
            && value[index + 1..].starts_with('/');
        if !is_drive {
            entries.push(entry.trim());
            start = index + 1;
        }
    }
    entries.push(value[start..].trim());
    entries
}

/// Replaces `$NAME`, `${NAME}` and `$(NAME)`. One that the environment lacks stays as it is.
fn with_variables(text: &str) -> String {
    let mut pieces = text.split('$');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = match piece.strip_prefix(['{', '(']) {
            Some(inner) => inner.split_once(['}', ')']).unwrap_or((inner, "")),
            None => piece.split_at(
                piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(piece.len()),
            ),
        };
        match std::env::var(name) {
            Ok(value) => expanded.extend([&value, rest]),
            Err(_) => expanded.extend(["$", piece]),
        }
    }
    expanded
}

/// The first regular file called `name` in `folders`. If its path leads nowhere, its last part is tried.
pub fn find(what: &str, name: &str, folders: &[PathBuf]) -> Result<PathBuf, Diagnostic> {
    let name = with_variables(&portable(name));
    tomales_image::search(&name, folders.iter().map(PathBuf::as_path)).map_err(|tried| {
        let tried: Vec<_> = tried.iter().map(|path| path.to_string_lossy()).collect();
        Diagnostic::error(format!("cannot find the {what} `{name}`"))
            .with_note(format!("tried {}", tried.join(", ")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_from_another_machine_is_split_and_expanded() {
        let found =
            folders("C:\\maps\textures;&:@:${CARGO_MANIFEST_DIR}/a:$NO_SUCH/b", &["/old".into()], &[]);
        let expected = ["C:/maps/textures", "/old", concat!(env!("CARGO_MANIFEST_DIR"), "/a"), "$NO_SUCH/b"];
        assert_eq!(found, expected.map(PathBuf::from));
    }
}
