//! What can go wrong with an image file.

use std::fmt::Display;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read `{}`: {cause}", path.display())]
    Read { path: PathBuf, cause: String },
    #[error("cannot write `{}`: {cause}", path.display())]
    Write { path: PathBuf, cause: String },
    #[error("`{}` is outside the folders that a scene may write to; allow its folder with --allow-write", .0.display())]
    Forbidden(PathBuf),
    #[error("`{}` exists and is not an image or map, so it is left alone", .0.display())]
    NotAnImage(PathBuf),
    #[error("`{}` is not a depth map with a camera; make one with a `shadow` or `zfile` display", .0.display())]
    NotAShadowMap(PathBuf),
    #[error("`{}` is a deep shadow map, which only `shadow()` can read", .0.display())]
    Deep(PathBuf),
    #[error("`{}` does not fit in the limit of {} MB for images that are held whole; make it tiled with `tomales texture`", path.display(), limit >> 20)]
    NoRoom { path: PathBuf, limit: usize },
    #[error("no part holds the pixel in column {0}, row {1}")]
    Gap(i32, i32),
    #[error("cannot find the texture `{name}`; tried {}", list(tried))]
    NotFound { name: String, tried: Vec<PathBuf> },
}

impl Error {
    pub(crate) fn read(path: &Path, cause: impl Display) -> Self {
        Self::Read { path: path.into(), cause: cause.to_string() }
    }

    pub(crate) fn write(path: &Path, cause: impl Display) -> Self {
        Self::Write { path: path.into(), cause: cause.to_string() }
    }
}

/// Why an encoder or decoder failed, before the file's name is attached.
pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

fn list(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| format!("`{}`", path.display())).collect::<Vec<_>>().join(", ")
}
