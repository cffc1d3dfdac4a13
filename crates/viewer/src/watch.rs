//! Notices when a file that the picture depends on is saved.
//!
//! It looks at each file again and again. Notifications would be cheaper, but do not cross into
//! WSL, containers or network drives, where the viewer is most needed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use tomales_diagnostics::lock;

/// `None` if there is no such file.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

#[derive(Default)]
pub struct Watch(Mutex<HashMap<PathBuf, File>>);

struct File {
    /// When it was read, and at the last look.
    read: Stamp,
    seen: Stamp,
}

impl Watch {
    /// Does nothing for a file that is watched already.
    pub fn add(&self, path: &Path) {
        let files = &mut *lock(&self.0);
        if !files.contains_key(path) {
            files.insert(path.into(), File { read: stamp(path), seen: stamp(path) });
        }
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }

    /// Whether a file has changed, and none is still changing. Each change is told once.
    pub fn has_news(&self) -> bool {
        let (files, mut is_settled) = (&mut *lock(&self.0), true);
        for (path, file) in files.iter_mut() {
            let before = std::mem::replace(&mut file.seen, stamp(path));
            is_settled &= before == file.seen;
        }
        let has_news = is_settled && files.values().any(|file| file.read != file.seen);
        files.values_mut().filter(|_| has_news).for_each(|file| file.read = file.seen);
        has_news
    }
}
