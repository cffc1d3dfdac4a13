//! Mitsuba's XML and bare models, which are read and rendered.

use tomales_render::{Input, Log};

use crate::workshop::hider;
use crate::{Workshop, seeds};

pub fn xml(workshop: &Workshop, bytes: &[u8]) -> Log {
    let [main, included] = seeds::two_files(bytes);
    workshop.write("included.xml", included);
    workshop.render(&Input::File(workshop.write("input.xml", main)), workshop.settings([3, 3], None)).1
}

/// The first bytes tell the format.
pub fn model(workshop: &Workshop, bytes: &[u8]) -> Log {
    let file = match bytes {
        [b'p', b'l', b'y', ..] => workshop.write("input.ply", bytes),
        [b'g', b'l', b'T', b'F', ..] => workshop.write("input.glb", bytes),
        [b'{', ..] => workshop.write("input.gltf", bytes),
        [b'L', b'A', b'S', b'F', ..] => workshop.write("input.las", bytes),
        _ => {
            let [main, materials] = seeds::two_files(bytes);
            workshop.write("input.mtl", materials);
            workshop.write("input.obj", main)
        }
    };
    workshop.render(&Input::File(file), workshop.settings([3, 3], Some(hider(bytes.len())))).1
}
