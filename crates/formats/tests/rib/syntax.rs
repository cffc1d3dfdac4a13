//! Spellings that must all mean the same, and the way back from requests to RIB.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use tomales_diagnostics::Log;
use tomales_formats::{Encoding, RibReader, RibWriter};
use tomales_scene::ri::{Nowhere, Reader, Request, RequestKind, Sink, Source};

fn read(source: Source<'_>) -> Vec<Request> {
    let (mut requests, log) = (Vec::new(), Log::default());
    assert!(RibReader.read(source, &mut requests, &log).is_continue());
    assert_eq!(log.entries(), []);
    requests
}

fn requests(bytes: impl AsRef<[u8]>) -> Vec<Request> {
    read(Source::new("test.rib", bytes.as_ref()))
}

fn written(requests: &[Request], encoding: Encoding) -> Vec<u8> {
    let mut writer = RibWriter::new(Vec::new(), encoding);
    for request in requests {
        assert!(writer.request(request.clone(), &Nowhere).is_continue());
    }
    writer.finish().unwrap()
}

/// Tells apart all floats, and nothing else.
fn canonical(requests: &[Request]) -> String {
    String::from_utf8(written(requests, Encoding::Text)).unwrap()
}

const VARIED: &str = r#"Format 640 480 1 Projection "perspective" "fov" 30 DepthOfField
Option "user" "string note" ["a \"b\"\\\n\001é"] "int big" [16777217 -2147483648 2147483647 -129 128]
Basis "b-spline" 1 [1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1] 4 WorldBegin
LightSource "spotlight" "key" "lightcolor" 1 0.5 -0 LightSource "ambientlight" "intensity" 1e-30
Color [1 9999999 1e7] Hyperboloid 0 1 2 3 4 5 360 Skew 45 0 1 0 1 0 0 Bound [0 1 0 1 0 3.4e38] Bxdf "PxrDisney" "a" "float b" [1]
SubdivisionMesh "loop" [3] [0 1 2] "P" [0 0 0 1 0 0 0 1 0.1]
HierarchicalSubdivisionMesh "loop" [3] [0 1 2] ["hole"] [1 0 0] [0] [] [] "P" [0 0 0 1 0 0 0 1 0]
Procedural "DelayedReadArchive" ["a long name for a small file.rib"] [0 1 0 1 0 1] WorldEnd"#;

#[test]
fn what_is_written_reads_back_with_the_same_bits() {
    let original = requests(VARIED);
    assert!(canonical(&original).contains("[1 0.5 -0]"));
    assert!(canonical(&original).contains("[16777217 -2147483648 2147483647 -129 128]"));
    for encoding in [Encoding::Text, Encoding::Binary] {
        assert_eq!(canonical(&requests(written(&original, encoding))), canonical(&original));
    }
}

#[test]
fn whole_numbers_are_written_as_binary_integers() {
    let binary = |text| written(&requests(text), Encoding::Binary);
    assert!(binary("Format 640 100 1.5").ends_with(b"\x81\x02\x80\x80\x64\xa4\x3f\xc0\0\0"));
    assert!(binary(r#"Option "limits" "bucketsize" [16 32]"#).ends_with(b"[\x80\x10\x80\x20]"));
    assert!(binary("Translate 0 0 -7").ends_with(b"\x80\0\x83\xff\xff\xff\xf9"));
}

#[test]
fn branches_are_indented_alike() {
    let text = "IfBegin \"1\"\n  Sides 1\nElseIf \"2\"\n  Sides 2\nElse\n  Sides 1\nIfEnd\n";
    assert!(canonical(&requests(text)).ends_with(text));
}

#[test]
fn dialects_mean_the_same_as_the_grammar() {
    let pairs: [(&[u8], &str); 9] = [
        (b"Color 1 0 0.5", "Color [1 0 0.5]"),
        (b"Sphere[1 -1 1 360]Translate [+1 .5 2.]", "Sphere 1 -1 1 360 Translate 1 0.5 2"),
        (b"Transform 1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1", "Transform [1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1]"),
        (b"\xef\xbb\xbfSides 1\r#caf\xe9\rSides 2\r\n", "Sides 1 Sides 2"),
        (b"version 3.03 Declare\"a\"\"float\"", "Declare \"a\" \"float\""),
        (b"ReadArchive \"C:\\My\\new\\\"", r#"ReadArchive "C:\\My\\new\\""#),
        (b"System \"a\\\r\nb\\101\"", "System \"abA\""),
        (b"Points \"P\" [1#one\n2 3e0]", "Points \"P\" [1 2 3]"),
        (b"GeneralPolygon [3.0 4]", "GeneralPolygon [3 4]"),
    ];
    for (dialect, plain) in pairs {
        assert_eq!(canonical(&requests(dialect)), canonical(&requests(plain)));
    }
}

#[test]
fn every_binary_token_is_read() {
    let binary = b"\xcc\x07\x95Scale\xa6\x07\x80\xff\x85\x01\x80\xa5\x40\x04\0\0\0\0\0\0\
        \xcd\x03\x92lh\xce\x01\x00\"rh\"Orientation\xcf\x03Orientation\xd0\x01\x00\
        System\xa0\x02lsColor\xc8\x01\x3f\x80\0\0";
    let text = r#"Scale -1 1.5 2.5 Orientation "lh" Orientation "rh" System "ls" Color [1]"#;
    assert_eq!(requests(binary), requests(text));
}

#[test]
fn gzip_is_known_by_its_contents() {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(VARIED.as_bytes()).unwrap();
    assert_eq!(requests(encoder.finish().unwrap()), requests(VARIED));
}

/// Gives a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.1 = self.1 % 7 + 1;
        let count = self.1.min(buffer.len());
        self.0.read(&mut buffer[..count])
    }
}

#[test]
fn long_arrays_do_not_depend_on_threads_or_on_how_the_bytes_arrive() {
    // The array is whole numbers at first, and holds a comment and an exponent further on.
    let number = |index: usize| if index < 100_000 { index as f32 } else { index as f32 / -64.0 };
    let gap = |index: usize| if index == 150_001 { "e0 # 7 ] 8\n" } else { " " };
    let numbers: String = (0..200_000).map(|index| format!("{}{}", number(index), gap(index))).collect();
    let text = format!("MotionBegin [{numbers}] {VARIED}");
    let parallel = requests(&text);
    let Request::MotionBegin { times } = &parallel[0] else { panic!("the first request is lost") };
    assert!(times.0.iter().copied().eq((0..200_000).map(number)));
    assert!(parallel == read(Source { parallel: false, ..Source::new("test.rib", text.as_bytes()) }));
    assert!(parallel == read(Source::new("test.rib", Trickle(text.as_bytes(), 0))));
}

#[test]
fn the_manual_lists_every_request() {
    let manual = include_str!("../../../../docs/rib.md");
    for kind in RequestKind::ALL {
        assert!(manual.contains(&format!("`{}`", kind.name())), "{kind:?}");
    }
}
