//! Every scene under `examples` renders in silence to a picture, named after the scene, with something in it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use tempfile::TempDir;

fn scenes_below(folder: &Path) -> Vec<PathBuf> {
    let mut scenes = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            scenes.extend(scenes_below(&path));
        } else if path.extension().is_some_and(|extension| extension == "rib") {
            scenes.push(path);
        }
    }
    scenes
}

#[test]
fn every_example_renders_a_picture_in_silence() {
    let scenes = scenes_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples"));
    assert!(!scenes.is_empty());
    for scene in scenes {
        let name = scene.display();
        let folder = TempDir::new().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_tomales"));
        let done = command.current_dir(folder.path()).arg(&scene).args(["--size", "96x54"]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&done.stderr), "", "{name}");
        assert_eq!(done.status.code(), Some(0), "{name}");

        let file = folder.path().join(scene.file_name().unwrap()).with_extension("png");
        let picture = image::open(file).unwrap().to_luma8();
        assert_eq!(picture.dimensions(), (96, 54), "{name}");
        // Dither alone gives a flat picture two or three levels.
        let levels = picture.iter().collect::<HashSet<_>>().len();
        assert!(levels > 32, "{name} has only {levels} levels of brightness");
    }
}
