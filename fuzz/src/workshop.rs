//! What the targets keep from one input to the next: a folder with maps and meshes, a thread and a compiler.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tomales_render::ri::{Parameters, Request};
use tomales_render::{
    Cancel, Destination, Hider, Input, Log, Observer, Overrides, Renderer, Report, Session, Settings, Tracing,
};
use tomales_shading::Compiler;

use crate::seeds;

/// The renderer's own limit takes too long to reach for a fuzzer.
const SPLIT_LIMIT: i32 = 256;

pub struct Workshop {
    folder: TempDir,
    renderer: Renderer,
    pub(crate) compiler: Compiler,
}

impl Default for Workshop {
    fn default() -> Self {
        let settings = Settings { threads: NonZeroUsize::new(1), ..Settings::default() };
        let renderer = Renderer::new(settings, Log::default()).unwrap();
        let workshop = Self { folder: tempfile::tempdir().unwrap(), renderer, compiler: Compiler::default() };
        for file in ["examples/tutorial/tile.png", "fuzz/seeds/models/mesh.obj", "fuzz/seeds/models/mesh.ply"]
        {
            let file = seeds::path(file);
            fs::copy(&file, workshop.folder().join(file.file_name().unwrap())).unwrap();
        }
        let maps = Input::Bytes(workshop.locate(include_str!("../scenery/maps.rib")).into());
        let (_, log) = workshop.render(&maps, workshop.settings([8, 8], None));
        assert!(!log.has_errors(), "{log:#?}");
        workshop
    }
}

impl Workshop {
    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Puts the folder in the place of each `FOLDER` in a scene, so that its outputs stay there.
    pub(crate) fn locate(&self, scene: &str) -> String {
        scene.replace("FOLDER", &self.folder().to_string_lossy().replace('\\', "/"))
    }

    pub(crate) fn write(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.folder().join(name);
        // Some file systems flush a file that is rewritten in place.
        let _ = fs::remove_file(&path);
        fs::write(&path, bytes).unwrap();
        path
    }

    /// For a frame in memory, with one sample a pixel and short chains of rays.
    pub fn settings(&self, resolution: [u32; 2], hider: Option<Hider>) -> Settings {
        let folders = vec![self.folder().to_owned(), seeds::path("fuzz/scenery")];
        let overrides = Overrides {
            resolution: Some(resolution),
            pixel_samples: Some([1, 1]),
            tracing: Tracing { hider, max_depth: Some(2), ..Tracing::default() },
            shader_folders: folders.clone(),
            texture_folders: folders.clone(),
            archive_folders: folders,
            ..Overrides::default()
        };
        Settings {
            overrides,
            destination: Destination::Memory,
            memory: Some(64 << 20),
            writable_folders: vec![self.folder().into()],
            ..Settings::default()
        }
    }

    pub(crate) fn renderer(&self, settings: Settings) -> (Renderer, Log) {
        let log = log();
        (self.renderer.with(settings, log.clone()), log)
    }

    /// Renders what `give` gives to a session.
    pub(crate) fn session(&self, settings: Settings, give: impl FnOnce(&mut Session)) -> (Report, Log) {
        let (renderer, log) = self.renderer(settings);
        let mut session = renderer.begin(&() as &dyn Observer, &Cancel::default());
        let parameters = Parameters::default().with("splits", SPLIT_LIMIT);
        session.call(Request::Option { name: "limits".into(), parameters }).unwrap();
        give(&mut session);
        (session.finish(), log)
    }

    pub fn render(&self, input: &Input, settings: Settings) -> (Report, Log) {
        // The errors are in the log too.
        self.session(settings, |session| drop(session.read(input)))
    }
}

/// A log that puts every message into words, as the command does.
pub(crate) fn log() -> Log {
    Log::with_listener(|message| assert!(!message.to_string().is_empty()))
}

/// One of the hiders, by any number.
pub(crate) fn hider(choice: usize) -> Hider {
    [Hider::Reyes, Hider::Raytrace, Hider::Path][choice % 3]
}
