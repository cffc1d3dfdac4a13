//! The light buffer finds the shadows that brute force does.

use fearless_simd::dispatch;
use tomales_accel::{Counts, Kind, LightBuffer, Ray, Verdict};
use tomales_math::hash::Stream;

use crate::scenes::{Mesh, PLACES, level, point, ray};

#[test]
fn a_light_buffer_agrees_with_brute_force() {
    let random = &mut Stream::new(10);
    for place in PLACES {
        let mesh = Mesh::soup(random, 300).placed(place);
        let (triangles, light) = (mesh.build(Kind::Bvh), point(random) * place.0 + place.1);
        let buffer = LightBuffer::new(&triangles, light.into());
        let mut served = 0;
        for round in 0..1000 {
            let origin = light.lerp(mesh.target(random), [1.0, 1.5, 0.5][round % 3]);
            let to_light = Ray { far: 1.0, ..ray(origin, light - origin) };
            let mut ray = if round % 10 == 0 { mesh.ray(random, place.0) } else { to_light };
            let (expected, mut found, mut counts) = (mesh.brute_force(&ray), Vec::new(), Counts::default());
            let judge = |crossing| {
                found.push(crossing);
                Verdict::Ignore
            };
            let _ = dispatch!(level(random), simd => buffer.occluded(simd, &mut ray, &mut counts, judge));
            found.sort_by_key(|crossing| crossing.triangle);
            assert_eq!(found, expected, "{ray:?}");
            served += usize::from(counts.nodes == 1);
        }
        assert!(served >= 900, "{served}");
    }
}
