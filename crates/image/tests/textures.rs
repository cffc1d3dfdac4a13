//! Look-ups against answers that follow from the pictures.

use std::fs;

use glam::{Mat4, Vec3};
use tempfile::TempDir;
use tomales_image::*;
use tomales_math::{Rect, hash};

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn policy(&self) -> WritePolicy {
        let mut policy = WritePolicy::default();
        policy.allow(self.0.path());
        policy
    }

    fn write(&self, name: &str, spec: PictureSpec, value: impl Fn(usize, i32, i32) -> f32) {
        let (window, channels) = (spec.window, spec.channels.len());
        let one = [255.0, 65535.0, 1.0][spec.sample as usize];
        let writer = PictureWriter::create(&self.0.path().join(name), spec, &self.policy()).unwrap();
        let mut rows = PackedRows::default();
        for y in window.rows() {
            let places = (0..channels).flat_map(|channel| window.columns().map(move |x| (channel, x)));
            let values: Vec<f32> = places.map(|(channel, x)| value(channel, x, y) * one).collect();
            writer.pack(y, &values, &mut rows).unwrap();
        }
        writer.write(rows).unwrap();
        writer.finish().unwrap();
    }

    fn make(&self, kind: MapKind, pictures: &[&str], output: &str) -> Result<(), Error> {
        let pictures = pictures.iter().map(|name| name.to_string()).collect();
        let request =
            MapRequest { kind, pictures, output: self.0.path().join(output), filter: Filter::UNIT_BOX };
        make_map(&request, &[self.0.path().into()], &self.policy())
    }

    fn system(&self, memory: usize) -> TextureSystem {
        TextureSystem::new(vec![self.0.path().into()], memory)
    }

    fn open(&self, name: &str) -> std::sync::Arc<Texture> {
        self.system(1 << 24).open(name).unwrap()
    }
}

fn picture(size: [u32; 2], channels: &str) -> PictureSpec {
    PictureSpec {
        format: Format::Tiff,
        resolution: size,
        window: Rect::sized(size[0] as i32, size[1] as i32),
        pixel_aspect: 1.0,
        channels: channels.chars().map(String::from).collect(),
        sample: SampleType::F32,
        view: None,
    }
}

fn planes<const N: usize>(values: &[f32; N]) -> [&[f32]; N] {
    values.each_ref().map(std::slice::from_ref)
}

fn color(texture: &Texture, center: [f32; 2], edges: [[f32; 2]; 2], lookup: &Lookup) -> Vec3 {
    let mut color = [0.0; 3];
    let footprints = Footprints { center: planes(&center), edges: edges.each_ref().map(planes) };
    texture.texture(&footprints, lookup, &mut color.each_mut().map(std::slice::from_mut)).unwrap();
    color.into()
}

fn point(texture: &Texture, s: f32, t: f32) -> Vec3 {
    color(texture, [s, t], [[0.0; 2]; 2], &Lookup::default())
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance), "{found} for {expected}");
}

fn noise(channel: usize, x: i32, y: i32) -> f32 {
    (hash::combine(hash::combine(channel as u32, x as u32), y as u32) >> 24) as f32 / 255.0
}

#[test]
fn every_format_gives_back_its_texels() {
    use {Format::*, SampleType::*};
    let folder = Folder::new();
    for (format, sample) in
        [(Tiff, U8), (Tiff, U16), (Tiff, F32), (Png, U8), (Png, U16), (Exr, F32), (Bmp, U8)]
    {
        folder.write("a", PictureSpec { format, sample, ..picture([130, 70], "RGBA") }, noise);
        folder.make(MapKind::PICTURE, &["a"], "a.tex").unwrap();
        for texture in [folder.open("a"), folder.open("C:\\far\\away\\a.tex")] {
            for (x, y) in [(0, 0), (63, 63), (64, 5), (129, 69)] {
                let center = [(x as f32 + 0.5) / 130.0, (y as f32 + 0.5) / 70.0];
                let lookup = Lookup { channel: 2, fill: 7.0, ..Lookup::default() };
                let found = color(&texture, center, [[1.0 / 130.0, 0.0], [0.0, 1.0 / 70.0]], &lookup);
                assert_near(found, Vec3::new(noise(2, x, y), noise(3, x, y), 7.0), 1e-4);
            }
        }
    }
}

#[test]
fn wrap_modes_say_what_lies_outside() {
    let folder = Folder::new();
    folder.write("a", picture([8, 8], "Y"), |_, x, _| x as f32 + 1.0);
    for (wrap, value) in [(Wrap::Black, 0.0), (Wrap::Clamp, 1.0), (Wrap::Periodic, 7.0), (Wrap::Mirror, 2.0)]
    {
        folder.make(MapKind::Texture { wrap: [wrap, Wrap::Clamp] }, &["a"], "a.tex").unwrap();
        assert_near(point(&folder.open("a.tex"), -1.5 / 8.0, 3.0), Vec3::splat(value), 1e-5);
    }
}

#[test]
fn any_filter_keeps_a_ramp_straight() {
    let folder = Folder::new();
    folder.write("a", picture([256, 200], "RGB"), |channel, x, y| {
        [(x as f32 + 0.5) / 256.0, (y as f32 + 0.5) / 200.0, 1.0][channel]
    });
    let (texture, mut random) = (folder.open("a"), hash::Stream::new(1));
    for round in 0..200 {
        let center = [(); 2].map(|_| random.between(0.3, 0.7));
        let edges = [0.1, 0.01].map(|size| [(); 2].map(|_| random.between(-size, size)));
        let lookup = Lookup { blur: [[&[0.0], &[0.1]][round % 2]; 2], ..Lookup::default() };
        assert_near(color(&texture, center, edges, &lookup), Vec3::new(center[0], center[1], 1.0), 2e-3);
    }
}

#[test]
fn a_long_footprint_blurs_along_itself_only() {
    let folder = Folder::new();
    folder.write("a", picture([128, 128], "RGB"), |channel, x, y| {
        ([x, y, (x - y + 2) >> 2][channel] & 1) as f32
    });
    let (texture, center, texel) = (folder.open("a"), [64.5 / 128.0; 2], 1.0 / 128.0);
    let look = |edges| color(&texture, center, edges, &Lookup::default());
    assert_near(look([[12.0 * texel, 0.0], [0.0, texel]]).with_z(0.0), Vec3::new(0.5, 0.0, 0.0), 0.05);
    assert_near(look([[0.0, 12.0 * texel], [texel, 0.0]]).with_z(0.0), Vec3::new(0.0, 0.5, 0.0), 0.05);
    assert!(look([[9.0 * texel, 9.0 * texel], [0.0; 2]]).z < 0.01);
    assert_near(look([[9.0, 0.0], [0.0, 9.0]]), Vec3::splat(0.5), 1e-5);
}

#[test]
fn batches_and_the_cache_change_no_bit() {
    let folder = Folder::new();
    folder.write("a", PictureSpec { sample: SampleType::U8, ..picture([512, 512], "RGB") }, noise);
    folder.make(MapKind::PICTURE, &["a"], "a.tex").unwrap();
    let mut random = hash::Stream::new(2);
    let mut plane = |size: f32| (0..301).map(|_| random.between(-size, size)).collect::<Vec<_>>();
    let [s, t, a, b] = [2.0, 2.0, 0.01, 0.003].map(&mut plane);
    let (small, large) = (folder.system(1 << 16), folder.system(1 << 24));
    let mut batch = vec![0.0; s.len()];
    let footprints = Footprints { center: [&s, &t], edges: [[&a, &b], [&b, &[0.0]]] };
    small.open("a.tex").unwrap().texture(&footprints, &Lookup::default(), &mut [&mut batch]).unwrap();
    let texture = large.open("a.tex").unwrap();
    for i in 0..s.len() {
        assert_eq!(
            color(&texture, [s[i], t[i]], [[a[i], b[i]], [b[i], 0.0]], &Lookup::default()).x,
            batch[i]
        );
    }
    assert!(small.tiles_read() > large.tiles_read() && large.tiles_read() <= 64 + 16 + 4 + 7);
}

#[test]
fn an_environment_of_directions_returns_the_direction() {
    let folder = Folder::new();
    folder.write("lat", picture([256, 128], "RGB"), |channel, x, y| {
        let [longitude, from_pole] = [x, y].map(|texel| (texel as f32 + 0.5) / 128.0 * std::f32::consts::PI);
        [longitude.cos() * from_pole.sin(), longitude.sin() * from_pole.sin(), from_pole.cos()][channel]
    });
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    let names = ["px", "nx", "py", "ny", "pz", "nz"];
    let axes = [[x, y, -z], [-x, y, z], [y, -z, x], [-y, z, x], [z, y, x], [-z, y, -x]];
    for (name, [forward, up, right]) in names.into_iter().zip(axes) {
        folder.write(name, picture([50, 50], "RGB"), |channel, x, y| {
            let [x, y] = [x, y].map(|texel| ((texel as f32 + 0.5) / 25.0 - 1.0) * 50_f32.to_radians().tan());
            (forward + x * right - y * up).normalize()[channel]
        });
    }
    folder.make(MapKind::LatLong, &["lat"], "lat.env").unwrap();
    folder.make(MapKind::Cube { fov: 100.0 }, &names, "cube.env").unwrap();
    let mut random = hash::Stream::new(3);
    for texture in ["lat", "lat.env", "cube.env"].map(|name| folder.open(name)) {
        for round in 0..100 {
            let direction = if round < 6 {
                axes[round][0].to_array()
            } else {
                [(); 3].map(|_| random.between(-3.0, 3.0))
            };
            let footprints = Footprints { center: planes(&direction), edges: [[&[0.03]; 3], [&[0.0]; 3]] };
            let (lookup, mut color) =
                (Lookup { blur: [[&[0.0], &[0.03]][round % 2]; 2], ..Lookup::default() }, [0.0; 3]);
            texture
                .environment(&footprints, &lookup, &mut color.each_mut().map(std::slice::from_mut))
                .unwrap();
            assert_near(color.into(), Vec3::from(direction).normalize(), 0.02);
        }
    }
}

/// Looks down z from z = -1, over x and y from -1 to 1.
fn orthographic() -> Option<View> {
    let world_to_camera = Mat4::from_translation(Vec3::Z);
    Some(View { world_to_camera, world_to_screen: world_to_camera })
}

fn shadow(texture: &Texture, center: [f32; 3], edges: [[f32; 3]; 2], blur: f32, samples: u32) -> f32 {
    let footprints = Footprints { center: planes(&center), edges: edges.each_ref().map(planes) };
    let (lookup, mut out) = (
        Lookup { blur: [std::slice::from_ref(&blur); 2], samples, bias: &[1e-3], ..Lookup::default() },
        [0.0],
    );
    texture.shadow(&footprints, &Mat4::IDENTITY, &lookup, &mut [&mut out]).unwrap();
    out[0]
}

#[test]
fn a_shadow_is_the_share_of_the_box_behind_the_caster() {
    let folder = Folder::new();
    let whole = PictureSpec { view: orthographic(), ..picture([256, 256], "Z") };
    let crop = PictureSpec { window: Rect { left: 20, top: 9, right: 200, bottom: 250 }, ..whole.clone() };
    for spec in [whole, crop.clone(), PictureSpec { format: Format::Exr, ..crop }] {
        // The caster covers negative x and positive y, at z = 1.
        folder.write("a.z", spec, |_, x, y| if x < 128 && y < 128 { 2.0 } else { f32::MAX });
        folder.make(MapKind::Shadow, &["a.z"], "a.shd").unwrap();
        for texture in [folder.open("a.z"), folder.open("a.shd")] {
            let at = |center, blur, samples| shadow(&texture, center, [[0.0; 3]; 2], blur, samples);
            assert_eq!(at([-0.5, 0.5, 1.1], 0.0, 1), 1.0);
            for lit in [[-0.5, 0.5, 1.0], [-0.5, -0.5, 2.0], [0.5, 0.5, 2.0], [-3.0, 0.5, 2.0]] {
                assert_eq!(at(lit, 0.0, 1), 0.0);
            }
            // A box is as wide as its blur times the map.
            let width = texture.info().resolution[0] as f32 / 128.0;
            assert!((at([0.005 * width, 0.5, 2.0], 0.02, 16) - 0.25).abs() < 1e-3);
            assert!((at([0.1 * width, 0.5, 2.0], 0.4, 256) - 0.25).abs() < 0.02);
        }
    }
}

/// Over negative x, a veil at z = 1 and a wall at z = 2.
fn write_deep(folder: &Folder) {
    let (path, window) = (folder.0.path().join("a.dsm"), Rect::sized(70, 40));
    let writer =
        DeepWriter::create(&path, [70, 40], window, orthographic().unwrap(), &folder.policy()).unwrap();
    writer.write(Rect { left: 35, ..window }, vec![Vec::new(); 35 * 40]).unwrap();
    writer
        .write(Rect { right: 35, ..window }, vec![vec![[2.0, 0.1, 0.2, 0.6], [3.0, 1.0, 1.0, 1.0]]; 35 * 40])
        .unwrap();
    writer.finish().unwrap();
}

#[test]
fn a_deep_shadow_is_the_opacity_in_front() {
    let folder = Folder::new();
    write_deep(&folder);
    let texture = folder.open("a.dsm");
    let at = |x, z, blur, samples| shadow(&texture, [x, 0.1, z], [[0.0; 3]; 2], blur, samples);
    assert_eq!([at(-0.5, 1.0, 0.1, 1), at(0.5, 9.0, 0.1, 1), at(-0.5, 9.0, 0.1, 1)], [0.0, 0.0, 1.0]);
    assert!((at(-0.5, 1.5, 0.0, 1) - 0.3).abs() < 1e-6);
    assert!((at(0.05, 9.0, 0.1, 16) - 0.25).abs() < 1e-5 && (at(0.4, 9.0, 0.8, 64) - 0.25).abs() < 0.05);
    assert!(matches!(folder.make(MapKind::Shadow, &["a.dsm"], "b"), Err(Error::Deep(_))));
}

#[test]
fn a_deep_map_in_our_own_layout_opens() {
    let (folder, view) = (Folder::new(), orthographic().unwrap());
    let matrices = [view.world_to_camera, view.world_to_screen].map(|matrix| matrix.to_cols_array());
    let floats = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let table = [160_u64, 177].map(u64::to_le_bytes);
    let (head, step) = (floats(matrices.as_flattened()), floats(&[2.0, 0.25, 0.25, 0.25]));
    let file = [&b"TOMDEEP1\x01\0\0\0\x01\0\0\0"[..], &head, table.as_flattened(), &[1], &step].concat();
    fs::write(folder.0.path().join("a.dsm"), file).unwrap();
    let at = |z| shadow(&folder.open("a.dsm"), [0.0, 0.0, z], [[0.0; 3]; 2], 0.0, 1);
    assert_eq!([at(0.5), at(9.0)], [0.0, 0.25]);
}

#[test]
fn whole_pictures_share_a_limit() {
    let folder = Folder::new();
    folder.write("a.tif", picture([100, 100], "Z"), noise);
    let (system, path) = (folder.system(0).with_whole_limit(100_000), folder.0.path().join("a.tif"));
    let outcomes = [(); 3].map(|()| system.raster(&path, |stored| stored).map(drop));
    assert!(matches!(outcomes, [Ok(()), Ok(()), Err(Error::NoRoom { .. })]));
}

#[test]
fn a_texture_of_a_png_says_that_its_alpha_is_straight() {
    let folder = Folder::new();
    for (name, format, meaning) in [("a.tif", Format::Tiff, 1), ("a.png", Format::Png, 2)] {
        folder.write(
            name,
            PictureSpec { format, sample: SampleType::U8, ..picture([4, 4], "RGBA") },
            |_, _, _| 9.0,
        );
        folder.make(MapKind::PICTURE, &[name], "a.tex").unwrap();
        let mut map =
            tiff::decoder::Decoder::new(fs::File::open(folder.0.path().join("a.tex")).unwrap()).unwrap();
        assert_eq!(map.get_tag_u32(tiff::tags::Tag::ExtraSamples).unwrap(), meaning);
    }
}

#[test]
fn a_tilted_plane_does_not_shadow_itself() {
    let folder = Folder::new();
    let spec = PictureSpec { view: orthographic(), ..picture([128, 128], "Z") };
    folder.write("a.z", spec, |_, x, y| {
        5.0 + 2.0 * ((x as f32 + 0.5) / 64.0 - 1.0) + ((y as f32 + 0.5) / 64.0 - 1.0)
    });
    let (texture, edges) = (folder.open("a.z"), [[0.01, 0.0, 0.02], [0.0, 0.01, -0.01]]);
    for blur in [0.0, 0.03, 0.3] {
        assert_eq!(shadow(&texture, [0.1, 0.2, 4.0], edges, blur, 16), 0.0);
        assert_eq!(shadow(&texture, [0.1, 0.2, 6.0], edges, blur, 16), 1.0);
    }
}

#[test]
fn wild_coordinates_and_damaged_files_do_not_panic() {
    let folder = Folder::new();
    folder.write("a.z", PictureSpec { view: orthographic(), ..picture([70, 70], "Z") }, noise);
    folder.write("a.exr", PictureSpec { format: Format::Exr, ..picture([9, 9], "RGB") }, noise);
    folder.make(MapKind::Texture { wrap: [Wrap::Mirror, Wrap::Black] }, &["a.exr"], "a.tex").unwrap();
    write_deep(&folder);
    let mut random = hash::Stream::new(4);
    let wild = [0.0, 0.3, -1.0, 1e-30, 1e9, -3e38, f32::INFINITY, f32::NAN];
    let planes: Vec<Vec<f32>> =
        (0..5).map(|_| (0..100).map(|_| wild[random.below(wild.len())]).collect()).collect();
    let [x, y, z, a, b] = std::array::from_fn(|index| &planes[index][..]);
    let (lookup, out) = (Lookup { blur: [b, &[0.0]], ..Lookup::default() }, &mut [0.0; 100]);
    let solid = Footprints { center: [x, y, z], edges: [[a, b, x], [y, a, b]] };
    let mut failures = 0;
    for name in ["a.z", "a.exr", "a.tex", "a.dsm"] {
        let original = fs::read(folder.0.path().join(name)).unwrap();
        for round in 0..60 {
            let mut bytes = original.clone();
            if round > 0 {
                let place = random.below(400);
                bytes[[place, original.len() - 1 - place][round % 2]] = random.bits() as u8;
                bytes.truncate(if round % 5 == 0 { random.below(original.len()) } else { original.len() });
            }
            fs::write(folder.0.path().join("damaged"), bytes).unwrap();
            let result = folder.system(1 << 20).open("damaged").and_then(|texture| {
                let shadow = texture.shadow(&solid, &Mat4::IDENTITY, &lookup, &mut [out]);
                if name == "a.dsm" {
                    return shadow;
                }
                texture.environment(&solid, &lookup, &mut [out])?;
                texture.texture(&Footprints { center: [x, y], edges: [[a, b], [z, a]] }, &lookup, &mut [out])
            });
            assert!(round > 0 || (result.is_ok() && out.iter().all(|value| value.is_finite())), "{name}");
            failures += usize::from(result.is_err());
        }
    }
    assert!(failures > 30);
}

#[test]
fn a_missing_or_unfit_picture_is_named() {
    let folder = Folder::new();
    let message = folder.system(0).open("nowhere.tex").unwrap_err().to_string();
    assert!(message.contains(folder.0.path().join("nowhere.tex").to_str().unwrap()), "{message}");
    folder.write("a", picture([4, 4], "RGB"), noise);
    assert!(matches!(folder.make(MapKind::Shadow, &["a"], "a.shd"), Err(Error::NotAShadowMap(_))));
    assert!(!folder.0.path().join("a.shd").exists());
}
