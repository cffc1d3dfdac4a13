//! Replaces a file without it ever being half written.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

/// A file being written. Dropping it removes the file and leaves the target as it was.
#[derive(Debug)]
pub struct PendingFile {
    temporary: TempPath,
    target: PathBuf,
}

impl PendingFile {
    /// Starts a file under a temporary name beside the one that `path` leads to.
    pub fn create(path: &Path) -> io::Result<(File, Self)> {
        let target = resolve(path)?;
        // Made with `File::create_new`, so that its permissions are those of any new file.
        let (file, temporary) = Builder::new()
            .prefix(".tomales-")
            .make_in(target.parent().unwrap_or(&target), |name| File::create_new(name))?
            .into_parts();
        if let Ok(old) = fs::metadata(&target) {
            // A private file stays private. Some file systems have no permissions to set.
            file.set_permissions(old.permissions()).ok();
        }
        Ok((file, Self { temporary, target }))
    }

    pub fn commit(self) -> io::Result<()> {
        Ok(self.temporary.persist(&self.target)?)
    }
}

/// As [`fs::write`], but if it fails an earlier file stays as it was. A device or a pipe is written directly.
pub fn replace_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|old| !old.is_file()) {
        return fs::write(path, contents);
    }
    let (mut file, pending) = PendingFile::create(path)?;
    file.write_all(contents)?;
    pending.commit()
}

/// The absolute path without links. Its last part need not exist.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Err(error), Some(folder), Some(name)) if error.kind() == ErrorKind::NotFound => {
            Ok(folder.canonicalize()?.join(name))
        }
        (result, ..) => result,
    }
}
