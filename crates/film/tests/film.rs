//! The film against the definition of filtering, and its files against independent decoders.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use tiff::decoder::{Decoder, DecodingResult};
use tomales_diagnostics::Log;
use tomales_film::*;
use tomales_image::WritePolicy;
use tomales_math::{Rect, hash};

/// The value of a plane in the sample cell at x and y.
type Signal = fn(usize, i32, i32) -> f32;

fn noise(plane: usize, x: i32, y: i32) -> f32 {
    hash::unit(hash::combine(hash::combine(plane as u32, x as u32), y as u32))
}

fn display(name: &str, mode: &str, quantize: Quantize) -> Display {
    let channels = Channel::of_mode(mode).unwrap();
    Display { name: name.into(), driver: Driver::File, channels, quantize, ..Display::default() }
}

fn spec(samples: [u32; 2], displays: Vec<Display>) -> FilmSpec {
    FilmSpec { resolution: [37, 21], crop: Rect::sized(37, 21), samples, displays, ..FilmSpec::default() }
}

fn filtered(kernel: Kernel, width: [f32; 2], samples: [u32; 2]) -> FilmSpec {
    spec(
        samples,
        vec![Display { filter: Filter { kernel, width }, ..display("a.tif", "rgba", Quantize::FLOAT) }],
    )
}

fn open(spec: &FilmSpec, folder: &Path, log: &Log) -> Result<Film, Error> {
    let mut spec = spec.clone();
    spec.displays.iter_mut().for_each(|display| display.name = folder.join(&display.name));
    let mut policy = WritePolicy::default();
    policy.allow(folder);
    Film::new(&spec, &policy, log)
}

/// Adds the buckets in a scrambled order.
fn expose(film: &Film, bucket: i32, signal: Signal) {
    let (window, [across, down]) = (film.sample_window(), film.spec().samples);
    let mut buckets = Vec::new();
    for top in window.rows().step_by(bucket as usize) {
        for left in window.columns().step_by(bucket as usize) {
            buckets
                .push(Rect { left, top, right: left + bucket, bottom: top + bucket }.intersection(&window));
        }
    }
    buckets.sort_by_key(|pixels| hash::combine(pixels.left as u32, pixels.top as u32));
    for pixels in buckets {
        let cells = pixels.scaled(across as i32, down as i32);
        let plane =
            |plane| cells.rows().flat_map(|y| cells.columns().map(move |x| signal(plane, x, y))).collect();
        let planes: Vec<Vec<f32>> = (0..5 + film.spec().extra_floats).map(plane).collect();
        let planes: Vec<&[f32]> = planes.iter().map(Vec::as_slice).collect();
        film.add(&Tile { pixels, stride: cells.width(), planes: &planes }).unwrap();
    }
}

fn develop(spec: &FilmSpec, bucket: i32, signal: Signal) -> TempDir {
    let folder = TempDir::new().unwrap();
    let film = open(spec, folder.path(), &Log::default()).unwrap();
    expose(&film, bucket, signal);
    film.finish().unwrap();
    folder
}

fn read_tiff(folder: &TempDir, name: &str) -> Vec<f32> {
    match Decoder::new(fs::File::open(folder.path().join(name)).unwrap()).unwrap().read_image().unwrap() {
        DecodingResult::F32(values) => values,
        DecodingResult::U16(values) => values.into_iter().map(f32::from).collect(),
        DecodingResult::U8(values) => values.into_iter().map(f32::from).collect(),
        other => panic!("{other:?}"),
    }
}

fn pixels(spec: &FilmSpec, bucket: i32, signal: Signal) -> Vec<f32> {
    read_tiff(&develop(spec, bucket, signal), "a.tif")
}

fn filters() -> [FilmSpec; 5] {
    [
        filtered(Kernel::Gaussian, [2.0, 2.0], [4, 4]),
        filtered(Kernel::CatmullRom, [4.0, 4.0], [2, 3]),
        filtered(Kernel::Sinc, [3.0, 7.5], [3, 1]),
        filtered(Kernel::Box, [1.0, 1.0], [1, 1]),
        filtered(Kernel::Mitchell, [4.5, 2.0], [5, 2]),
    ]
}

#[test]
fn a_pixel_is_the_weighted_mean_of_the_samples_around_it() {
    for spec in filters() {
        let (filter, [across, down]) = (spec.displays[0].filter, spec.samples.map(|count| count as i32));
        for (index, value) in pixels(&spec, 8, noise).into_iter().enumerate().step_by(7) {
            let (x, y) = (index as i32 / 4 % 37, index as i32 / 4 / 37);
            let cells =
                Rect { left: x, top: y, right: x + 1, bottom: y + 1 }.padded(5, 5).scaled(across, down);
            let (mut sum, mut total) = (0.0, 0.0);
            for (column, row) in cells.rows().flat_map(|row| cells.columns().map(move |column| (column, row)))
            {
                let offset = |cell: i32, pixel: i32, count: i32| {
                    ((cell - pixel * count) as f32 + 0.5) / count as f32 - 0.5
                };
                let weight = filter.weight(offset(column, x, across), offset(row, y, down));
                sum += weight * noise(index % 4, column, row);
                total += weight;
            }
            assert!((value - sum / total).abs() < 1e-5, "{filter:?} at {x},{y}: {value} for {}", sum / total);
        }
    }
}

#[test]
fn buckets_and_crops_change_no_bit() {
    for mut spec in filters() {
        for quantize in [Quantize::FLOAT, Quantize::default()] {
            spec.displays[0].quantize = quantize;
            let whole = pixels(&spec, 64, noise);
            for bucket in [1, 5, 16] {
                assert_eq!(pixels(&spec, bucket, noise), whole);
            }
            let crop = Rect { left: 9, top: 4, right: 30, bottom: 11 };
            let rows = whole.chunks(4 * 37).skip(4).take(7);
            let expected: Vec<f32> = rows.flat_map(|row| row[4 * 9..4 * 30].to_vec()).collect();
            assert_eq!(pixels(&FilmSpec { crop, ..spec.clone() }, 6, noise), expected);
        }
    }
}

#[test]
fn full_coverage_is_exactly_one() {
    for (_, kernel) in Kernel::NAMED {
        for (width, samples) in [([2.0, 2.0], [4, 4]), ([5.0, 3.3], [3, 1]), ([0.01, 0.01], [2, 2])] {
            assert!(
                pixels(&filtered(kernel, width, samples), 7, |_, _, _| 1.0).iter().all(|&value| value == 1.0)
            );
        }
    }
}

#[test]
fn a_bad_sample_stays_finite() {
    let signal: Signal =
        |plane, x, y| if (x, y) == (9, 9) { [f32::NAN, f32::INFINITY][plane % 2] } else { 0.5 };
    assert!(pixels(&filters()[1], 16, signal).iter().all(|value| value.is_finite()));
}

#[test]
fn depth_filters_look_at_a_pixels_own_samples() {
    let signal: Signal = |_, x, y| [1.0, 2.0, 6.0, f32::INFINITY][(x & 1 | (y & 1) << 1) as usize];
    for (depth_filter, depth) in
        [(DepthFilter::Min, 1.0), (DepthFilter::Average, 3.0), (DepthFilter::Max, f32::MAX)]
    {
        let displays = vec![display("a.tif", "z", Quantize::FLOAT), display("b.tif", "rgb", Quantize::FLOAT)];
        assert_eq!(pixels(&FilmSpec { depth_filter, ..spec([2, 2], displays) }, 8, signal), [depth; 37 * 21]);
    }
}

#[test]
fn dither_keeps_the_mean_and_the_ends() {
    let signal: Signal = |plane, _, _| [0.0, 100.25 / 255.0, 2.0, 1.0, 0.0][plane];
    let values = pixels(&spec([1, 1], vec![display("a.tif", "rgba", Quantize::default())]), 16, signal);
    assert!(values.chunks(4).all(|pixel| (pixel[0], pixel[2], pixel[3]) == (0.0, 255.0, 255.0)));
    let mean = values.iter().skip(1).step_by(4).sum::<f32>() / (37.0 * 21.0);
    assert!((mean - 100.25).abs() < 0.05, "{mean}");
}

#[test]
fn each_format_stores_alpha_in_its_own_way() {
    let eight = Quantize { dither: 0.0, ..Quantize::default() };
    let sixteen = Quantize { one: 65535.0, max: 65535.0, ..eight };
    let mut displays = ["a.tif", "a.png", "a.bmp", "a.jpg"].map(|name| display(name, "rgba", eight)).to_vec();
    displays.extend(["b.tif", "b.png"].map(|name| display(name, "rgba", sixteen)));
    let folder = develop(&spec([1, 1], displays), 16, |plane, _, _| [0.4, 0.08, 0.0, 0.4, 1.0][plane]);
    let decode = |name: &str| image::open(folder.path().join(name)).unwrap();
    assert_eq!(read_tiff(&folder, "a.tif")[..4], [102.0, 20.0, 0.0, 102.0]);
    assert_eq!(read_tiff(&folder, "b.tif")[..4], [26214.0, 5243.0, 0.0, 26214.0]);
    assert_eq!(decode("a.png").to_rgba8()[(36, 20)].0, [255, 51, 0, 102]);
    assert_eq!(decode("a.bmp").to_rgba8()[(36, 20)].0, [255, 51, 0, 102]);
    assert_eq!(decode("b.png").to_rgba16()[(36, 20)].0, [65535, 13107, 0, 26214]);
    assert!(decode("a.jpg").to_rgb8()[(36, 20)].0[0].abs_diff(102) <= 2);
}

#[test]
fn an_exr_file_has_linear_layers_in_a_data_window() {
    let mut layered = display("a.exr", "rgbaz", Quantize::default());
    layered.channels.extend(Channel::of_variable("N", 2, 3, false));
    layered.exposure = Exposure { gain: 2.0, gamma: 2.2 };
    let crop = Rect { left: 3, top: 5, right: 30, bottom: 20 };
    let folder =
        develop(&FilmSpec { crop, extra_floats: 5, ..spec([2, 2], vec![layered]) }, 4, |plane, _, _| {
            plane as f32
        });
    let layer =
        exr::prelude::read_first_flat_layer_from_file(folder.path().join("a.exr")).unwrap().layer_data;
    assert_eq!((layer.attributes.layer_position, layer.size), ((3, 5).into(), (27, 15).into()));
    let channels = layer.channel_data.list.iter();
    let found: Vec<_> = channels
        .map(|c| format!("{}={:.3}", c.name, c.sample_data.value_by_flat_index(404).to_f32()))
        .collect();
    assert_eq!(found.join(" "), "A=3.000 B=4.000 G=2.000 N.X=7.000 N.Y=8.000 N.Z=9.000 R=0.000 Z=4.000");
}

#[test]
fn the_imager_comes_before_exposure() {
    let exposure = Exposure { gain: 4.0, gamma: 2.0 };
    let spec = spec([1, 1], vec![Display { exposure, ..display("a.tif", "r", Quantize::FLOAT) }]);
    let folder = TempDir::new().unwrap();
    let mut film = open(&spec, folder.path(), &Log::default()).unwrap();
    film.set_imager(Box::new(|row| row.planes[0].fill(row.y as f32)));
    expose(&film, 8, noise);
    film.finish().unwrap();
    assert_eq!(read_tiff(&folder, "a.tif")[9 * 37], 6.0);
}

#[test]
fn only_images_in_allowed_folders_are_replaced() {
    let outer = TempDir::new().unwrap();
    let folder = outer.path().join("work");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("notes.tif"), "mine").unwrap();
    let mut names = vec!["notes.tif", "../escape.tif", "missing/a.tif", "."];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(outer.path(), folder.join("link")).unwrap();
        std::os::unix::fs::symlink(outer.path().join("nothing.tif"), folder.join("dangling.tif")).unwrap();
        names.extend(["link/escape.tif", "dangling.tif"]);
    }
    for name in names {
        let log = Log::default();
        let film = open(&spec([1, 1], vec![display(name, "rgb", Quantize::default())]), &folder, &log);
        assert!(matches!(film, Err(Error::NoDisplay)) && log.has_errors(), "{name}");
    }
    assert_eq!(fs::read(folder.join("notes.tif")).unwrap(), b"mine");
    assert_eq!(fs::read_dir(outer.path()).unwrap().count(), 1);
}

#[test]
fn an_unfinished_film_leaves_the_old_file_whole() {
    let spec = &filters()[0];
    let folder = develop(spec, 16, noise);
    let before = read_tiff(&folder, "a.tif");
    assert!(open(spec, folder.path(), &Log::default()).unwrap().finish().is_err());
    assert_eq!(read_tiff(&folder, "a.tif"), before);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
