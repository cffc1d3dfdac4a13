//! Lights, messages between shaders, atmospheres and imagers.

use glam::Vec3;
use tomales_shading::*;

use crate::support::*;

const SURFACE_COLOR: Vec3 = Vec3::new(1.0, 0.5, 0.25);

#[test]
fn plastic_follows_its_formula() {
    let lights = vec![
        instance("ambientlight", &[("intensity", &[0.1])]),
        instance("distantlight", &[("to", &[0.0, 0.6, 0.8])]),
        instance("distantlight", &[("to", &[0.0, 0.0, -1.0])]),
        instance("pointlight", &[("intensity", &[4.0]), ("from", &[1.0, -3.0, 0.0])]),
    ];
    assert_shades("plastic", Look { lights, ..look("plastic") }, |u, v| {
        let (position, normal) = (Vec3::new(u, v, 2.0), Vec3::NEG_Z);
        let to_lamp = Vec3::X - position;
        let mut color = SURFACE_COLOR * 0.1;
        for (way, strength) in
            [(Vec3::new(0.0, -0.6, -0.8), 1.0), (to_lamp.normalize(), 4.0 / to_lamp.length_squared())]
        {
            let highlight = (way - position.normalize()).normalize().dot(normal).powf(80.0);
            color += strength * 0.5 * (SURFACE_COLOR * way.dot(normal) + highlight);
        }
        color.to_array()
    });
}

#[test]
fn a_spot_light_ends_at_its_cone() {
    let values: [(&str, &[f32]); 4] = [
        ("from", &[0.0, -3.0, 0.0]),
        ("to", &[0.0, -3.0, 1.0]),
        ("coneangle", &[0.3]),
        ("conedeltaangle", &[0.0]),
    ];
    let lights = vec![instance("spotlight", &values)];
    let look = Look { lights, ..look("surface test() { illuminance(P) Ci += 1 + Cl; }") };
    assert_shades("spot", look, |u, v| {
        let square = u * u + v * v + 4.0;
        [if u.hypot(v).atan2(2.0) < 0.3 { 1.0 + 4.0 / square / square } else { 0.0 }; 3]
    });
}

#[test]
fn categories_and_messages_choose_among_lights() {
    let light = |category: &str, power: f32| {
        let source = format!(
            "light test(string __category = \"{category}\"; output varying float __nondiffuse = 0) {{
                float k = 0; surface(\"k\", k); __nondiffuse = u > 0.45; solar((0, 0, 1), 0) Cl = k * {power}; }}"
        );
        instance(&source, &[])
    };
    let source = "surface test(float k = 2) { float a = 0, b = 0;
        illuminance(\"key\", P) a += Cl[0]; illuminance(\"-key\", P, N, 1) b += Cl[0]; Ci = (a, b, diffuse(N)[0]); }";
    let lights = vec![light("key", 1.0), light("fill, key", 10.0), light("", 100.0)];
    assert_shades(source, Look { lights, ..look(source) }, |u, _| {
        [22.0, 200.0, if u > 0.45 { 0.0 } else { 222.0 }]
    });
}

#[test]
fn the_surface_hears_the_displacement_and_the_atmosphere_hears_the_surface() {
    let displacement = Some(instance(
        "displacement d(float k = 3; output varying float a = 0, b = 0) { a = 1; b = k * u; }",
        &[],
    ));
    let atmosphere = Some(instance("volume a() { float x = 0; surface(\"own\", x); Ci += (0, 0, x); }", &[]));
    let source = "surface test(output varying float own = 0) { float b, k, size[3]; color wrong = 0; own = v;
        displacement(\"b\", b); displacement(\"k\", k); option(\"Format\", size);
        Ci = (b + k, size[1] + displacement(\"b\", wrong) + (shadername(\"atmosphere\") == \"a\"), 0); }";
    assert_shades(source, Look { displacement, atmosphere, ..look(source) }, |u, v| {
        [3.0 * u + 3.0, 481.0, v]
    });
}

#[test]
fn fog_thickens_with_distance() {
    let look = Look { atmosphere: Some(instance("fog", &[("distance", &[4.0])])), ..look("constant") };
    assert_shades("fog", look, |u, v| {
        (SURFACE_COLOR * (-Vec3::new(u, v, 2.0).length() / 4.0).exp()).to_array()
    });
}

#[test]
fn the_background_shows_where_alpha_is_low() {
    let imager =
        Imager::new(&Stage::new(Vec::new()).linker, instance("background", &[("color", &[1.0, 0.0, 0.5])]));
    let (mut color, mut alpha) = ([[0.25; 2]; 3], [1.0, 0.5]);
    let color_planes = color.each_mut().map(|plane| &mut plane[..]);
    imager.run(
        Pixels { start: [0, 0], spacing: 1.0, color: color_planes, alpha: &mut alpha },
        &mut Workspace::default(),
    );
    assert_eq!((color, alpha), ([[0.25, 0.75], [0.25, 0.25], [0.25, 0.5]], [1.0; 2]));
}
