//! Shaders: through the preprocessor, parser and checker, and then into a frame.

use tomales_render::{Input, Log};
use tomales_shading::{Kind, Options};

use crate::workshop::{hider, log};
use crate::{Workshop, seeds};

pub fn compile(workshop: &Workshop, bytes: &[u8]) -> Log {
    kind_of(workshop, bytes).1
}

/// The kind of the first shader, if the file compiles.
fn kind_of(workshop: &Workshop, bytes: &[u8]) -> (Option<Kind>, Log) {
    let ([main, header], log) = (seeds::two_files(bytes), log());
    workshop.write("input.h", header);
    let compiled = workshop.compiler.compile_file(&workshop.write("input.sl", main), &Options::default());
    compiled.diagnostics.into_iter().for_each(|diagnostic| log.report(diagnostic));
    assert_eq!(compiled.shaders.is_empty(), log.has_errors());
    (compiled.shaders.first().map(|shader| shader.kind()), log)
}

pub fn compile_and_render(workshop: &Workshop, bytes: &[u8]) -> Log {
    let (kind, log) = kind_of(workshop, bytes);
    let [options, attributes] = match kind.filter(|_| !asks_for_many_rays(bytes)) {
        None => return log,
        Some(Kind::Surface) => ["", r#"Surface "input""#],
        Some(Kind::Displacement) => ["", r#"Displacement "input""#],
        Some(Kind::Light) => ["", r#"LightSource "input" 2"#],
        Some(Kind::Volume) => ["", r#"Surface "glass" Atmosphere "input" Interior "input""#],
        Some(Kind::Imager) => [r#"Imager "input""#, ""],
    };
    let scene = format!(
        r#"Projection "perspective" {options} Translate 0 0 2
        WorldBegin
            CoordinateSystem "named" LightSource "pointlight" 1 "from" [1 1 -3] Surface "plastic"
            Disk 1 0.7 360
            {attributes}
            Sphere 1 -1 1 360 "varying float given" [0 1 2 3]
            Polygon "P" [-2 -2 0  0 -2 0  -2 0 0] "uniform string word" "tile.tex"
        WorldEnd"#
    );
    workshop.render(&Input::Bytes(scene.into()), workshop.settings([3, 3], Some(hider(bytes.len())))).1
}

/// Thousands of rays at each point, and at each hit, are slow by request.
fn asks_for_many_rays(bytes: &[u8]) -> bool {
    let is_large = |word: &str| word.parse().is_ok_and(|number: f32| number > 32.0);
    String::from_utf8_lossy(bytes).split(';').any(|statement| {
        ["samples", "occlusion", "indirectdiffuse", "gather"].iter().any(|name| statement.contains(name))
            && statement.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.').any(is_large)
    })
}

pub fn preprocessor_seeds() -> Vec<Vec<u8>> {
    ["fuzz/seeds/preprocessor", "fuzz/seeds/shader"].map(|folder| seeds::files(folder, "sl")).concat()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let folders = ["fuzz/seeds/shader", "fuzz/scenery", "examples/tutorial", "crates/shading/standard"];
    folders.map(|folder| seeds::files(folder, "sl")).concat()
}
