//! Rays from shaders, against a tracer whose scene is one wall.

use std::cell::RefCell;
use std::f32::consts::PI;
use std::sync::Arc;

use glam::Vec3;
use tomales_shading::*;

use crate::support::{SQUARE, Stage, instance, look};

#[derive(Debug)]
struct Cast {
    kind: RayKind,
    point: usize,
    direction: Vec3,
    far: f32,
    weight: f32,
    settings: (Option<f32>, String, String),
}

/// The square, with a wall at x = 2 whose colour is `WALL` and which passes `TINT` of the light.
#[derive(Default)]
struct Room {
    info: RayInfo<'static>,
    casts: RefCell<Vec<Cast>>,
}

const WALL: Vec3 = Vec3::new(0.2, 0.4, 0.8);
const TINT: Vec3 = Vec3::new(0.5, 0.25, 0.0);

impl Room {
    /// Records the rays, and gives the index and distance of each that hits.
    fn hits(&self, rays: &Rays<'_>) -> Vec<(usize, f32)> {
        assert!(rays.points.is_sorted() && !rays.is_empty());
        let hit = |ray: usize| {
            let (origin, direction, far) = (rays.origins[ray], rays.directions[ray], rays.far[ray]);
            assert!((direction.length() - 1.0).abs() < 1e-5);
            let (point, weight) = (rays.points[ray] as usize, rays.weights[ray]);
            let settings = (rays.bias, rays.subset.into(), rays.label.into());
            self.casts.borrow_mut().push(Cast { kind: rays.kind, point, direction, far, weight, settings });
            let distance = (2.0 - origin.x) / direction.x;
            (distance > 0.0 && distance < far.min(1e30)).then_some((ray, distance))
        };
        (0..rays.len()).filter_map(hit).collect()
    }

    /// Each point's `u`, `v` and `Ci`.
    fn shade(&self, look: Look) -> Vec<(f32, f32, Vec3)> {
        let stage = Stage::new(Vec::new());
        let (material, workspace) = (Material::new(&stage.linker, look), &mut Workspace::default());
        let color = material.shade(self, &Messages::default(), workspace).color;
        assert_eq!(stage.messages(), "");
        assert!(material.needs().traces || self.casts.borrow().is_empty());
        let point =
            |point| (SQUARE.uv(point)[0], SQUARE.uv(point)[1], color.map(|plane| plane.at(point)).into());
        (0..SQUARE.len()).map(point).collect()
    }
}

impl Batch for Room {
    fn len(&self) -> usize {
        SQUARE.len()
    }

    fn fill(&self, input: Input, out: &mut [f32]) -> Filled {
        SQUARE.fill(input, out)
    }

    fn string(&self, variable: usize, element: usize, point: usize) -> &str {
        SQUARE.string(variable, element, point)
    }

    fn differentiate(&self, axis: Axis, values: &[f32], out: &mut [f32]) {
        SQUARE.differentiate(axis, values, out);
    }

    fn tracer(&self) -> Option<&dyn Tracer> {
        Some(self)
    }
}

impl Tracer for Room {
    fn transmission(&self, rays: &Rays<'_>, out: &mut [Vec3]) {
        self.hits(rays).into_iter().for_each(|(ray, _)| out[ray] = TINT);
    }

    fn occluded(&self, rays: &Rays<'_>, out: &mut [f32]) {
        self.hits(rays).into_iter().for_each(|(ray, _)| out[ray] = 1.0);
    }

    fn probe(&self, rays: &Rays<'_>, out: &mut [Probe]) {
        self.hits(rays)
            .into_iter()
            .for_each(|(ray, distance)| out[ray] = Probe { distance, normal: -2.0 * Vec3::X });
    }

    fn radiance(&self, rays: &Rays<'_>, out: &mut [Radiance]) {
        for (ray, distance) in self.hits(rays) {
            out[ray] = Radiance { color: WALL, opacity: Vec3::ONE, distance };
        }
    }

    fn gather(&self, rays: &Rays<'_>, wanted: &[Output], distances: &mut [f32], values: &mut [f32]) {
        let stage = Stage::new(Vec::new());
        let wall = look("surface wall(output float heat = 0) { heat = 7; Cs = 0; Ci = (0.2, 0.4, 0.8); }");
        let (wall, workspace) = (Material::new(&stage.linker, wall), &mut Workspace::default());
        let row: Vec<_> =
            wall.answer(wanted, &SQUARE, &Messages::default(), workspace).map(|it| it.at(0)).collect();
        for (ray, distance) in self.hits(rays) {
            distances[ray] = distance;
            values[ray * row.len()..][..row.len()].copy_from_slice(&row);
        }
    }

    fn info(&self) -> RayInfo<'_> {
        self.info
    }
}

fn surface(body: &str) -> Look {
    look(&format!("surface test() {{ vector X = (1, 0, 0); {body} }}"))
}

/// Checks `Ci` at every point, and gives the rays that were cast.
#[track_caller]
fn check(look: Look, tolerance: f32, wanted: impl Fn(f32, f32) -> Vec3) -> Vec<Cast> {
    let room = Room::default();
    for (u, v, got) in room.shade(look) {
        assert!(got.abs_diff_eq(wanted(u, v), tolerance), "at ({u}, {v}): {got}, not {}", wanted(u, v));
    }
    room.casts.take()
}

fn grey(value: f32) -> Vec3 {
    Vec3::splat(value)
}

fn light(source: &str, values: &[(&str, &[f32])], casting: Casting) -> Arc<Instance> {
    let mut light = Instance::clone(&instance(source, values));
    light.casting = casting;
    Arc::new(light)
}

fn shadowed(source: &str, values: &[(&str, &[f32])]) -> Arc<Instance> {
    light(source, values, Casting { shadows: true, emitter: None })
}

#[test]
fn single_rays_find_colours_distances_and_normals() {
    check(surface("Ci = trace(P, 1e30 * X) + trace(P, -X) + trace(P, 0 * X);"), 0.0, |_, _| WALL);
    check(surface("Ci = float trace(P, 3 * X);"), 1e-6, |u, _| grey(2.0 - u));
    check(surface("float d; color c = trace(P, X, d); Ci = c * d;"), 1e-6, |u, _| WALL * (2.0 - u));
    check(surface("Ci = trace(P, X, \"maxdist\", 1.55);"), 0.0, |u, _| WALL * f32::from(u > 0.45));
    check(surface("Ci = environment(\"raytrace\", X);"), 0.0, |_, _| WALL);
    check(surface("point p; normal n; rayhittest(P, 2 * X, p, n); Ci = color(p + n);"), 1e-6, |_, v| {
        Vec3::new(1.0, v, 2.0)
    });
    let casts =
        check(surface("Ci = transmission(P + 5 * X, P) + visibility(P, P + X / 2);"), 0.0, |_, _| TINT + 1.0);
    assert!(casts.iter().all(|cast| cast.kind == RayKind::Transmission));
}

#[test]
fn what_is_no_ray_is_not_cast() {
    let body = r#"float huge = 1 / (u - u), no = huge - huge;
        Ci = trace(P, X * no) + trace(P + huge, X) + trace(P, (1, huge, 0)) + trace(P, X, "maxdist", no)
           + occlusion(P, N * 0, 8) + 1 - transmission(P, P);
        gather("", P, (no, 0, 1), 1, no) Ci += 1;"#;
    assert!(check(surface(body), 0.0, |_, _| Vec3::ZERO).is_empty());
    let body = r#"Ci = trace(P, X, "samplecone", u < 0.25 ? 0.1 : 0, "samples", v < 0.1 ? 3000 : -1);"#;
    assert_eq!(check(surface(body), 1e-4, |_, _| WALL).len(), 3 * 3000 + 52);
}

#[test]
fn settings_reach_the_tracer_point_by_point() {
    let body = r#"Ci = trace(P, X, "bias", 0.5, "subset", "near", "label", u < 0.45 ? "left" : "right");"#;
    for cast in check(surface(body), 0.0, |_, _| WALL) {
        assert_eq!(cast.settings, (Some(0.5), "near".into(), SQUARE.string(0, 0, cast.point).into()));
    }
}

#[test]
fn only_points_that_need_a_ray_cast_one() {
    let count = |body: &str| {
        let room = Room::default();
        room.shade(surface(body));
        room.casts.take().len()
    };
    assert_eq!(count("if (u < 0.25) Ci = trace(P, X);"), 15);
    assert_eq!(count("color c = trace(P, X); if (u < 0.25) Ci = sin(c[0]);"), 15);
    assert_eq!(count("Ci = exp(color trace(P, X)) * step(0.75, u);"), 15);
    assert_eq!(count("color c = trace(P, X); Ci = u < 0.25 ? Du(c) : 0;"), 55);
    assert_eq!(count("float i; for (i = 0.05; i < u; i += 0.1) Ci += trace(P, X);"), 5 * 55);
    assert_eq!(count("if (comp(trace(P, X, \"maxdist\", 1.25), 0) > 0) Ci = trace(P, -X);"), 55 + 15);
    assert_eq!(count("Ci = trace(P, X, \"samples\", 8);"), 55);
}

#[test]
fn a_ray_weighs_what_scales_it() {
    type Weight = fn(f32) -> f32;
    let cases: [(&str, Weight); 7] = [
        ("Ci = 0.25 * trace(P, X);", |_| 0.25),
        ("color c = trace(P, X); Ci = 1 - Cs * c / (2 + sin(u));", |u| 1.0 / (2.0 + u.sin())),
        ("Ci = mix(color trace(P, X), Cs, u / 2);", |u| 1.0 - u / 2.0),
        ("color c = trace(P, X); Ci = 0.25 * c - 0.5 * c;", |_| 0.75),
        ("Ci = 0.25 * sqrt(color trace(P, X));", |_| 1.0),
        ("Ci = 0.25 * sqrt(color trace(P, X, \"weight\", u));", |u| u),
        ("float i; for (i = 0; i < u + 1; i += 1) Ci += trace(P, X) * 0.5;", |_| 0.5),
    ];
    for (body, weight) in cases {
        let room = Room::default();
        room.shade(surface(body));
        assert!(room.casts.borrow().len() >= SQUARE.len());
        for cast in room.casts.take() {
            assert!((cast.weight - weight(SQUARE.uv(cast.point)[0])).abs() < 1e-5, "{body}: {cast:?}");
        }
    }
}

/// The wall fills the directions with a positive x. Tilted by `a` towards it, a point has `(1 + sin a) / 2`
/// of its cosine-weighted hemisphere covered, and `1/2 + a/pi` of its plain one.
#[test]
fn hemispheres_are_sampled_evenly() {
    let tilted = |call: &str| surface(&format!("normal n = (sin(u), 0, -cos(u)); {call}"));
    let covered = |u: f32| (1.0 + u.sin()) / 2.0;
    let casts = check(tilted("Ci = occlusion(P, n, 256);"), 0.02, |u, _| grey(covered(u)));
    assert_eq!(casts.len(), 256 * SQUARE.len());
    assert!(casts.iter().all(|cast| cast.kind == RayKind::Diffuse));
    check(tilted(r#"Ci = occlusion(P, n, "samples", 256, "distribution", "uniform");"#), 0.02, |u, _| {
        grey(0.5 + u / PI)
    });
    check(tilted("Ci = indirectdiffuse(P, n, 256);"), 0.02, |u, _| WALL * covered(u));
    check(tilted(r#"float o; indirectdiffuse(P, n, 256, "occlusion", o); Ci = o;"#), 0.02, |u, _| {
        grey(covered(u))
    });
    check(tilted(r#"Ci = occlusion(P, n, 256, "falloff", 1e-12);"#), 0.02, |u, _| grey(covered(u)));
    check(surface(r#"vector d; occlusion(P, N, 256, "environmentdir", d); Ci = color d;"#), 0.04, |_, _| {
        Vec3::new(-2.0 / PI, 0.0, -1.0).normalize()
    });
    let cone = check(surface(r#"Ci = trace(P, X, "samplecone", 0.1, "samples", 9);"#), 1e-6, |_, _| WALL);
    let widest = cone.iter().map(|cast| cast.direction.x.acos()).fold(0.0, f32::max);
    assert!((0.099..0.1001).contains(&widest) && cone.len() == 9 * SQUARE.len());
}

#[test]
fn gather_runs_a_statement_for_each_hit_and_each_miss() {
    for samples in [4, 200] {
        let body = format!(
            r#"color seen, paint; float heat, absent = 3, reach, sum = 0; vector way;
            gather("illuminance", P, N, PI / 2, {samples}, "surface:Ci", seen, "ray:length", reach, "surface:heat", heat,
                   "surface:absent", absent, "primitive:Cs", paint, "ray:direction", way)
                Ci += seen * heat * absent * paint * (reach * way[0] / (2 - u));
            else
                sum += way[0] <= 0;
            Ci /= {samples} - sum;"#
        );
        let casts = check(surface(&body), 1e-3, |_, _| WALL * 21.0 * Vec3::new(1.0, 0.5, 0.25));
        assert_eq!(casts.len(), samples * SQUARE.len());
    }
    let body = r#"gather("samplepattern", P, X, 1, 10) Ci += 100; else Ci += 1;"#;
    assert!(check(surface(body), 0.0, |_, _| grey(10.0)).is_empty());
}

#[test]
fn lights_are_shadowed_once_and_only_where_they_add_something() {
    let lit = |light, body| Look { lights: vec![light], ..surface(body) };
    let both = "Ci = diffuse(N) + 1e-9 * specular(N, -normalize(I), 1);";
    let sun = |from: &[f32]| shadowed("distantlight", &[("from", from), ("to", &[0.0; 3])]);
    let casts = check(lit(sun(&[3.0, 0.0, -4.0]), both), 1e-6, |_, _| TINT * 0.8);
    assert!(casts.len() == SQUARE.len() && casts.iter().all(|cast| cast.far == f32::INFINITY));
    assert!(check(lit(sun(&[3.0, 0.0, 4.0]), both), 0.0, |_, _| Vec3::ZERO).is_empty());
    assert!(check(lit(shadowed("ambientlight", &[]), "Ci = ambient();"), 0.0, |_, _| Vec3::ONE).is_empty());

    let sum = "illuminance(P) Ci += Cl;";
    let lamp = |x: f32, factor: &str| {
        shadowed(&format!("light lamp() {{ illuminate(point ({x}, 0, 0)) Cl = {factor}; }}"), &[])
    };
    check(lit(lamp(1.9, "1"), sum), 0.0, |_, _| Vec3::ONE);
    let casts = check(lit(lamp(3.0, "step(0.75, u)"), sum), 0.0, |u, _| TINT * f32::from(u > 0.75));
    assert_eq!(casts.len(), 15);
    for factor in ["transmission(Ps, Ps - L)", "1 - color shadow(\"raytrace\", Ps)"] {
        assert_eq!(check(lit(lamp(3.0, factor), sum), 0.0, |_, _| TINT).len(), SQUARE.len());
    }
}

/// A square light at z = 1 that the wall cuts in half.
#[test]
fn an_area_light_is_the_mean_over_its_surface() {
    let emitter = Arc::new(Emitter::new(64));
    let corner = |x: f32, y: f32| Vec3::new(x, y, 1.0);
    let [a, b, c, d] = [corner(1.0, 0.0), corner(3.0, 0.0), corner(3.0, 2.0), corner(1.0, 2.0)];
    emitter.extend([[a, b, c], [a, c, d], [a, a, b]]);
    let casting = Casting { shadows: true, emitter: Some(emitter) };
    let look = Look { lights: vec![light("arealight", &[], casting)], ..surface("Ci = diffuse(N);") };
    let casts = check(look, 0.015, |u, v| {
        let places =
            (0..1600).map(|at| corner(1.025 + (at % 40) as f32 / 20.0, 0.025 + (at / 40) as f32 / 20.0));
        let arriving = |place: Vec3| {
            (if place.x > 2.0 { TINT } else { Vec3::ONE })
                / place.distance_squared(Vec3::new(u, v, 2.0)).powi(2)
        };
        places.map(arriving).sum::<Vec3>() / 1600.0
    });
    assert_eq!(casts.len(), 64 * SQUARE.len());
}

#[test]
fn traced_rays_cross_the_volume_on_their_side() {
    let interior = Some(instance("volume inside() { Ci *= exp(-length(I)); }", &[]));
    let exterior = Some(instance("volume outside() { Ci += P[0]; }", &[]));
    let look = |body| Look { interior: interior.clone(), exterior: exterior.clone(), ..surface(body) };
    check(look("Ci = trace(P, (3, 0, v < 0.4 ? 4 : -4));"), 1e-5, |u, v| {
        if v < 0.4 { WALL * ((u - 2.0) / 0.6).exp() } else { WALL + 2.0 }
    });
    check(look(r#"Ci = trace(P, (1, 0, -1), "blur", 0.2, "samples", 6) + trace(P, -X);"#), 1e-5, |_, _| {
        WALL + 2.0
    });
}

#[test]
fn shaders_know_the_ray_that_found_them() {
    let info =
        RayInfo { kind: RayKind::Diffuse, label: "bounce", depth: 3, diffuse_depth: 2, ..RayInfo::default() };
    let body = r#"string type, label; float depth; rayinfo("type", type); rayinfo("label", label);
        rayinfo("diffusedepth", depth);
        Ci = (raylevel(), depth, type == "diffuse" && label == "bounce" && isindirectray() > isshadowray());"#;
    let look = Look { atmosphere: Some(instance("volume air() { Ci += 10; }", &[])), ..surface(body) };
    assert_eq!(Room { info, ..Room::default() }.shade(look.clone())[0].2, Vec3::new(3.0, 2.0, 1.0));
    check(look, 0.0, |_, _| grey(10.0));
    let with_stub =
        crate::support::look("float raylevel() { return 0; } surface test() { Ci = raylevel(); }");
    assert_eq!(Room { info, ..Room::default() }.shade(with_stub)[0].2, grey(3.0));
}

#[test]
fn opacity_alone_runs_no_lights_and_casts_no_rays() {
    let stage = Stage::new(Vec::new());
    let room =
        Room { info: RayInfo { kind: RayKind::Transmission, ..RayInfo::default() }, ..Room::default() };
    let (material, workspace) = (Material::new(&stage.linker, look("glass")), &mut Workspace::default());
    let opacity =
        Vec3::from(material.opacity(&room, &Messages::default(), workspace).map(|plane| plane.at(0)));
    assert!(opacity.abs_diff_eq(1.0 - 0.96 * Vec3::new(1.0, 0.5, 0.25), 1e-6));
    assert!(material.needs().traces && !material.opacity_uses().traces);
}
