//! File names for the displays that the scene does not name itself: framebuffers, and the user's output.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tomales_film::{Channel, Display, Driver};
use tomales_hider::Explanation;
use tomales_image::is_foreign_png;

/// `output` with the last run of `#` in its file name replaced by the frame's number.
pub fn numbered(output: &Path, frame: i32) -> PathBuf {
    let Some((start, end)) = output.file_name().and_then(|name| name.to_str()?.rsplit_once('#')) else {
        return output.into();
    };
    let stem = start.trim_end_matches('#');
    output.with_file_name(format!("{stem}{frame:0digits$}{end}", digits = start.len() - stem.len() + 1))
}

/// A PNG file in the working directory, named after the display or else the scene. The scene never asked
/// for that file, so it must not be one that this run has `taken`, nor someone else's picture.
pub fn framebuffer_file(display: &Display, scene: Option<&Path>, taken: &HashSet<PathBuf>) -> PathBuf {
    let scene = scene.map(|path| match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("gz") => path.with_extension(""),
        _ => path.into(),
    });
    let stem = display.name.file_stem().or(scene.as_deref().and_then(Path::file_stem));
    let stem = stem.map_or("tomales".into(), |stem| stem.to_string_lossy());
    let (mut file, mut copy) = (PathBuf::from(format!("{stem}.png")), 1);
    while taken.contains(&file) || is_foreign_png(&file) {
        copy += 1;
        file = format!("{stem}-{copy}.png").into();
    }
    file
}

/// It stands in for all of a frame's displays, so that none of their files is replaced.
pub fn explanatory_display(explanation: Explanation, scene: Option<&Path>) -> Display {
    let stem = scene.and_then(Path::file_stem).map_or("tomales".into(), |stem| stem.to_string_lossy());
    let name = format!("{stem}-{}.png", Explanation::NAMES[explanation as usize]).into();
    Display { name, channels: Channel::of_mode("rgb").unwrap_or_default(), ..Display::default() }
}

pub fn is_framebuffer(display: &Display) -> bool {
    display.driver == Driver::Framebuffer
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_become_the_frame_number() {
        for (output, expected) in [("#/a.###.png", "#/a.012.png"), ("#.tif", "12.tif"), ("a.png", "a.png")] {
            assert_eq!(numbered(Path::new(output), 12), Path::new(expected));
        }
    }
}
