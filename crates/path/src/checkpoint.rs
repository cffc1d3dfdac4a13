//! A render's sums in a file, from which it can go on.
//!
//! After [`MAGIC`] come little-endian 32-bit words: the version, the layout, the fingerprint, each
//! tile's samples, the sums and the depths. The guide is not stored, since it can be learnt again.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use tomales_image::PendingFile;
use tomales_math::hash;

use crate::Error;
use crate::passes::Progress;
use crate::stage::Stage;
use crate::wave::{Aperture, Seed, Wave};

const MAGIC: &[u8; 20] = b"Tomales checkpoint\r\n";
const VERSION: u32 = 1;
/// The paths whose results stand for the scene.
const WITNESSES: u32 = 4096;

pub struct Checkpoint<'a> {
    path: &'a Path,
    /// All that decides which sums there are, and which samples went into them.
    layout: Vec<u32>,
    /// The light and the depth that each witness found.
    fingerprint: Vec<[f32; 2]>,
}

fn read_words(reader: &mut impl Read, words: &mut [u32]) -> io::Result<()> {
    reader.read_exact(bytemuck::cast_slice_mut(words))?;
    words.iter_mut().for_each(|word| *word = u32::from_le(*word));
    Ok(())
}

impl<'a> Checkpoint<'a> {
    pub fn new(path: &'a Path, stage: &Stage, progress: &Progress, samples_filter: bool) -> Self {
        let (film, window) = (&stage.frame.scene.film, progress.plate.window);
        let filter = crate::main_filter(film);
        let mut layout = vec![
            film.seed,
            progress.plate.width as u32,
            samples_filter.into(),
            stage.max_depth.into(),
            (1000.0 * filter.weight(0.3, 0.4)) as u32,
        ];
        layout.extend(filter.width.map(f32::to_bits).into_iter().chain(film.resolution));
        layout.extend([window.left, window.top, window.right, window.bottom].map(i32::cast_unsigned));

        let seeds = Seed::scattered(WITNESSES, film.resolution, 0, &mut hash::Stream::new(0));
        let mut wave = Wave::new(stage, None);
        let outcomes = wave.follow(&seeds, &Aperture::Square).iter();
        let fingerprint = outcomes
            .map(|outcome| [outcome.color.dot([1.0, 2.0, 4.0].into()), outcome.depth.recip()])
            .collect();
        Self { path, layout, fingerprint }
    }

    /// Another processor rounds differently, and so sends a few paths elsewhere.
    fn is_same_scene(&self, stored: &[[f32; 2]]) -> bool {
        (0..2).all(|kind| {
            let pairs = self.fingerprint.iter().zip(stored).map(|(own, stored)| (own[kind], stored[kind]));
            let telling = pairs.filter(|&(own, stored)| own != 0.0 || stored != 0.0);
            let differs = |(own, stored): &(f32, f32)| (own - stored).abs() > 1e-3 * own.abs();
            100 * telling.clone().filter(differs).count() <= telling.count()
        })
    }

    /// Replaces `progress` by what the file holds, if there is one.
    pub fn load(&self, progress: &mut Progress) -> Result<(), Error> {
        let refuse = |cause: &str| Error::Resume(self.path.into(), cause.into());
        let damaged = |cause: io::Error| match cause.kind() {
            io::ErrorKind::UnexpectedEof => refuse("it is cut short, or is not a checkpoint"),
            _ => refuse(&cause.to_string()),
        };
        let mut reader = match std::fs::File::open(self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
            opened => BufReader::new(opened.map_err(damaged)?),
        };
        let (mut magic, mut version, mut layout) = ([0; MAGIC.len()], [0], self.layout.clone());
        let mut fingerprint = self.fingerprint.clone();
        reader
            .read_exact(&mut magic)
            .and_then(|()| read_words(&mut reader, &mut version))
            .map_err(damaged)?;
        if (&magic, version) != (MAGIC, [VERSION]) {
            return Err(refuse(if &magic == MAGIC {
                "another release wrote it"
            } else {
                "it is not a checkpoint"
            }));
        }
        read_words(&mut reader, &mut layout).map_err(damaged)?;
        if layout != self.layout {
            return Err(refuse(
                "its size, crop, filter, seed, depth, channels or denoising differ from this render's",
            ));
        }
        read_words(&mut reader, bytemuck::cast_slice_mut(&mut fingerprint)).map_err(damaged)?;
        if !self.is_same_scene(&fingerprint) {
            return Err(refuse("it is of another scene or frame"));
        }
        let Progress { plate, samples } = progress;
        let parts = [
            &mut samples[..],
            bytemuck::cast_slice_mut(&mut plate.sums),
            bytemuck::cast_slice_mut(&mut plate.depths),
        ];
        parts.into_iter().try_for_each(|words| read_words(&mut reader, words)).map_err(damaged)
    }

    /// The old file stays whole until the new one is.
    pub fn save(&self, Progress { plate, samples }: &Progress) -> Result<(), Error> {
        let save = || -> io::Result<()> {
            let (file, pending) = PendingFile::create(self.path)?;
            let mut writer = BufWriter::new(file);
            writer.write_all(MAGIC)?;
            let parts: [&[u32]; 6] = [
                &[VERSION],
                &self.layout,
                bytemuck::cast_slice(&self.fingerprint),
                samples,
                bytemuck::cast_slice(&plate.sums),
                bytemuck::cast_slice(&plate.depths),
            ];
            parts.into_iter().flatten().try_for_each(|word| writer.write_all(&word.to_le_bytes()))?;
            writer.into_inner()?.sync_all()?;
            pending.commit()
        };
        save().map_err(|cause| Error::Save(self.path.into(), cause))
    }
}
