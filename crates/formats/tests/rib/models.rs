//! OBJ, PLY, glTF and LAS files, as archives.

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec3;
use tomales_geometry::{Form, Points};
use tomales_math::hash::Stream;
use tomales_scene::Object;

use crate::{Loaded, assert_near, origin};

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with<T: AsRef<[u8]>>(files: impl IntoIterator<Item = (&'static str, T)>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.into_iter().for_each(|(name, bytes)| std::fs::write(folder.path(name), bytes).unwrap());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn load(&self, name: &str) -> Loaded {
        Loaded::file(&self.path(name))
    }

    fn archive(&self, name: &str) -> Loaded {
        Loaded::text(&format!("WorldBegin ReadArchive {:?} WorldEnd", self.path(name)))
    }
}

fn archive(name: &'static str, bytes: impl AsRef<[u8]>) -> Loaded {
    Folder::with([(name, bytes)]).archive(name)
}

pub fn floats(object: &Object, name: &str) -> Vec<f32> {
    let mut variables = object.content.shapes()[0].variables.iter();
    variables
        .find(|variable| &*variable.name == name)
        .map(|variable| variable.floats.clone())
        .unwrap_or_default()
}

/// The corners of each face. A triangle repeats its last.
fn faces(object: &Object) -> Vec<[[f32; 3]; 4]> {
    let Form::Mesh(mesh) = &object.content.shapes()[0].form else { panic!("not a mesh") };
    (0..mesh.face_count())
        .map(|face| mesh.vertices(face).map(|vertex| mesh.positions[vertex as usize]))
        .collect()
}

fn points(object: &Object) -> &Points {
    let Form::Points(points) = &object.content.shapes()[0].form else { panic!("not points") };
    points
}

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
const OBJ: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0 # last\nvt 0 0\nvt 1 1\ns 1\nf 1/1 2/1 \\\n -2/2 -1/2";

fn ply(format: &str) -> Vec<u8> {
    let mut bytes = format!(
        "ply\nformat {format} 1.0\ncomment x\nelement vertex 4\nproperty double x\nproperty double y\nproperty double z\n\
         property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\n\
         property list uchar short vertex_indices\nend_header\n"
    )
    .into_bytes();
    for [x, y, z] in SQUARE.map(|point| point.map(f64::from)) {
        bytes.extend(match format {
            "ascii" => format!("{x} {y} {z} 255 188 0\n").into_bytes(),
            "binary_big_endian" => [[x, y, z].map(f64::to_be_bytes).as_flattened(), &[255, 188, 0]].concat(),
            _ => [[x, y, z].map(f64::to_le_bytes).as_flattened(), &[255, 188, 0]].concat(),
        });
    }
    bytes.extend(match format {
        "ascii" => b"4 0 1 2 3",
        "binary_big_endian" => &[4, 0, 0, 0, 1, 0, 2, 0, 3],
        _ => &[4, 0, 0, 1, 0, 2, 0, 3, 0],
    });
    bytes
}

/// One triangle, placed twice.
fn glb() -> Vec<u8> {
    let json = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "buffers": [{"byteLength": 36}],
        "nodes": [{"mesh": 0, "children": [1], "translation": [0, 0, 2], "rotation": [0, 0, 1, 1]},
                  {"mesh": 0, "translation": [3, 0, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}]}"#;
    let numbers: Vec<u8> = SQUARE[..3].as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
    crate::glb::container(json, &numbers)
}

/// Two points that are a millimetre apart, millions of metres from the origin.
fn las(is_compressed: bool) -> Vec<u8> {
    let mut records = [[0; 26]; 2];
    (records[1][0], records[0][21], records[1][21]) = (1, 255, 255);
    let mut file = vec![0; 227];
    let put = |file: &mut Vec<u8>, offset: usize, bytes: &[u8]| {
        file[offset..][..bytes.len()].copy_from_slice(bytes)
    };
    put(&mut file, 0, b"LASF");
    put(&mut file, 94, &[227, 0, 227]);
    put(&mut file, 104, &[2, 26, 0, 2]);
    put(
        &mut file,
        131,
        [1e-3, 1e-3, 1e-3, 512_345.5, 42_123_457.0, 10.0].map(f64::to_le_bytes).as_flattened(),
    );
    if !is_compressed {
        return [&file, records.as_flattened()].concat();
    }
    let settings = laz::LazVlrBuilder::default().with_point_format(2, 0).unwrap().build();
    file.resize(227 + 54, 0);
    put(&mut file, 229, b"laszip encoded");
    settings.write_to(&mut file).unwrap();
    let start = file.len() as u32;
    put(&mut file, 96, &start.to_le_bytes());
    file[104] |= 0x80;
    let mut cursor = Cursor::new(file);
    cursor.set_position(start.into());
    laz::compress_buffer(&mut cursor, records.as_flattened(), settings).unwrap();
    cursor.into_inner()
}

#[test]
fn an_obj_is_the_same_however_it_was_saved() {
    for text in [
        OBJ.into(),
        OBJ.replace('\n', "\r\n"),
        OBJ.replace('\n', "\r"),
        format!("\u{feff}{}", OBJ.replace(' ', "\t")),
    ] {
        let objects = archive("Café 1.OBJ", text).clean().objects;
        assert_eq!(faces(&objects[0]), [SQUARE]);
        assert_eq!(floats(&objects[0], "st"), [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]);
        assert_eq!(floats(&objects[0], "N"), [0.0, 0.0, 1.0].repeat(4));
    }
}

#[test]
fn smoothing_groups_keep_their_edges() {
    let roof = |second: &str| {
        let text = format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\ns 1\nf 1 2 3\ns {second}\nf 2 1 4");
        floats(&archive("a.obj", text).clean().objects[0], "N")
    };
    assert!(Vec3::from_slice(&roof("1")).abs_diff_eq(Vec3::new(0.0, 1.0, 1.0).normalize(), 1e-6));
    assert_eq!(roof("2"), [[0.0, 0.0, 1.0].repeat(3), [0.0, 1.0, 0.0].repeat(3)].concat());
}

#[test]
fn each_encoding_of_ply_gives_linear_colours() {
    for format in ["ascii", "binary_little_endian", "binary_big_endian"] {
        let objects = archive("a.ply", ply(format)).clean().objects;
        assert_eq!(faces(&objects[0]), [SQUARE]);
        assert_near(Vec3::from_slice(&floats(&objects[0], "Cs")).as_dvec3(), [1.0, 0.502_886, 0.0]);
    }
}

#[test]
fn a_gltf_mesh_is_stored_once_for_all_its_nodes() {
    let objects = archive("a.glb", glb()).clean().objects;
    assert!(Arc::ptr_eq(&objects[0].content.shapes()[0], &objects[1].content.shapes()[0]));
    assert_eq!(faces(&objects[0])[0][..3], SQUARE[..3]);
    assert_near(origin(&objects[1]), [0.0, 3.0, 2.0]);
}

#[test]
fn survey_coordinates_keep_their_millimetres() {
    for (name, is_compressed) in [("a.las", false), ("a.laz", true)] {
        let objects = archive(name, las(is_compressed)).clean().objects;
        let (cloud, to_camera) = (points(&objects[0]), objects[0].placement.to_camera);
        for (index, x) in [512_345.5, 512_345.501].into_iter().enumerate() {
            assert_near(
                to_camera.transform_point3(cloud.position(index).as_dvec3()),
                [x, 42_123_457.0, 10.0],
            );
            assert_eq!(cloud.color(index), Some(Vec3::X));
        }
    }
}

#[test]
fn faults_are_named() {
    let text = String::from_utf8(ply("ascii")).unwrap();
    let many = |mut file: Vec<u8>| {
        file[110] = 0x7f;
        file
    };
    let short = "holds less than its header declares";
    archive("a.obj", "v 0 0 0\n\nf 1 2 3").assert_error(&["a.obj:3:", "`2` is not one of the 1 vertices"]);
    archive("a.obj", "v 0 0,5 0").assert_error(&["a.obj:1:", "three finite numbers"]);
    archive("a.obj", format!("mtllib no.mtl\n{OBJ}")).assert_error(&["cannot find the material library"]);
    archive("a.obj", "hello").assert_error(&["no faces and no points"]);
    archive("a.ply", text.replace("vertex 4", "vertex 2000000000")).assert_error(&[short]);
    archive("a.ply", text.replace("2 3", "2 4")).assert_error(&["uses vertex 4, but there are 4"]);
    archive("a.ply", text.replace("1 1 0", "1 x 0")).assert_error(&["a.ply:16:", "`y` needs a number"]);
    archive("a.las", many(las(false))).assert_error(&[short]);
    archive("a.laz", many(las(true))).assert_error(&[short]);
    archive("a.glb", &glb()[..100]).assert_error(&[short]);
}

#[test]
fn the_layers_of_a_laz_are_checked_against_its_length() {
    let settings = laz::LazVlrBuilder::default().with_point_format(7, 2).unwrap().build();
    let mut file = las(true)[..227 + 54].to_vec();
    settings.write_to(&mut file).unwrap();
    let start = file.len();
    (file[96], file[97], file[104], file[105]) = (start as u8, (start >> 8) as u8, 0x87, 38);
    let mut cursor = Cursor::new(file);
    cursor.set_position(start as u64);
    laz::compress_buffer(&mut cursor, [[1; 38], [2; 38]].as_flattened(), settings).unwrap();
    let mut file = cursor.into_inner();
    archive("a.laz", &file).clean();
    // The highest byte of the last layer's size.
    file[start + 8 + 38 + 4 * 13 - 1] = 255;
    archive("a.laz", file).assert_error(&["holds less"]);
}

#[test]
fn a_damaged_model_is_refused_or_drawn() {
    let mut random = Stream::new(3);
    let files = [
        ("a.obj", OBJ.into()),
        ("a.ply", ply("binary_big_endian")),
        ("a.glb", glb()),
        ("a.las", las(false)),
        ("a.laz", las(true)),
    ];
    for (name, whole) in files {
        for _ in 0..100 {
            let mut bytes = whole.clone();
            bytes[random.between(0.0, whole.len() as f32 - 0.5) as usize] = random.between(0.0, 256.0) as u8;
            let loaded = Folder::with([(name, bytes)]).load(name);
            assert!(loaded.log.has_errors() || !loaded.scenes[0].objects.is_empty());
        }
    }
}
