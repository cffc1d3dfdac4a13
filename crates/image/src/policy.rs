//! Where a scene may write.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::format::Signature;
use crate::pending::{PendingFile, resolve};

/// The folders that may be written to. The default allows nothing.
#[derive(Clone, Debug, Default)]
pub struct WritePolicy {
    /// With links resolved.
    roots: Vec<PathBuf>,
}

impl WritePolicy {
    /// Allows a folder and all below it, or a single file. A path that leads nowhere allows nothing.
    pub fn allow(&mut self, path: &Path) {
        self.roots.extend(resolve(path));
    }

    /// The path without links, if it may be written.
    pub fn check(&self, path: &Path) -> Result<PathBuf, Error> {
        let failed = |cause| Error::write(path, cause);
        let target = resolve(path).map_err(failed)?;
        if !self.roots.iter().any(|root| target.starts_with(root)) {
            return Err(Error::Forbidden(target));
        }
        // Scripts make an empty file to reserve a name, and then give that name as the output.
        let is_reserved = self.roots.contains(&target)
            && fs::metadata(&target).is_ok_and(|file| file.is_file() && file.len() == 0);
        if !is_reserved && !is_replaceable(&target).map_err(failed)? {
            return Err(Error::NotAnImage(path.into()));
        }
        Ok(target)
    }

    /// Starts a file under a temporary name beside `path`.
    pub(crate) fn create(&self, path: &Path) -> Result<(File, PendingFile), Error> {
        PendingFile::create(&self.check(path)?).map_err(|cause| Error::write(path, cause))
    }
}

fn is_replaceable(path: &Path) -> std::io::Result<bool> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(true),
        Err(error) => Err(error),
        Ok(metadata) => Ok(metadata.is_file() && Signature::of(path)?.is_some()),
    }
}
