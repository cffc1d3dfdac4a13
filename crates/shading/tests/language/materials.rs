//! Linking: primitive variables, outputs, what a material needs, and the sharing of programs.

use std::sync::Arc;

use glam::Mat4;
use tomales_shading::*;

use crate::support::*;

#[test]
fn every_standard_shader_compiles_and_runs() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("standard");
    for file in folder.read_dir().unwrap() {
        let shader = instance(file.unwrap().path().file_stem().unwrap().to_str().unwrap(), &[]);
        let (mut look, stage) = (look("plastic"), Stage::new(Vec::new()));
        match shader.shader().kind() {
            Kind::Light => look.lights.push(shader),
            Kind::Displacement => look.displacement = Some(shader),
            Kind::Volume => look.atmosphere = Some(shader),
            Kind::Surface | Kind::Imager => look.surface = shader,
        }
        assert!(stage.shade(look).as_flattened().iter().all(|value| value.is_finite()));
        assert_eq!(stage.messages(), "");
    }
}

#[test]
fn primitive_variables_replace_parameters_and_globals() {
    let variable = |name: &str, element, length| Variable { name: name.into(), element, length };
    let variables = vec![
        variable("st", Type::Float, 2),
        variable("k", Type::Float, 1),
        variable("side", Type::String, 1),
    ];
    let source = "surface test(float k = 0; string side = \"\") { Ci = (t, k, side == \"left\"); }";
    let look = Look { variables, ..Look::new(instance(source, &[("k", &[5.0])])) };
    assert_shades(source, look, |u, _| [u + 1.0, u + 10.0, (u < 0.45).into()]);
}

#[test]
fn extra_outputs_are_globals_or_parameters() {
    let outputs = [("glow", Type::Float), ("N", Type::Normal), ("absent", Type::Float)];
    let stage = Stage::new(outputs.map(|(name, element)| Output { name: name.into(), element }).into());
    let material =
        Material::new(&stage.linker, look("surface test(output varying float glow = 0) { glow = 2 * u; }"));
    let workspace = &mut Workspace::default();
    let shaded = material.shade(&SQUARE, &Messages::default(), workspace);
    assert_eq!(shaded.extras().map(|plane| plane.at(10)).collect::<Vec<_>>(), [2.0, 0.0, 0.0, -1.0, 0.0]);
    assert!(matches!(shaded.opacity[0], Plane::Uniform(1.0)));
}

#[test]
fn positions_alone_need_less_and_have_the_same_bits() {
    let source =
        "displacement d() { float h = 0.3 * noise(P * 7.1); P += h * N; N = calculatenormal(P) * h; }";
    let material = Material::new(
        &Stage::new(Vec::new()).linker,
        Look { displacement: Some(instance(source, &[])), ..look("matte") },
    );
    let needs = material.needs();
    assert!(needs.moves_points && needs.keeps_opacity && needs.displacement.differentiates);
    assert!(!needs.positions.depends_on_spacing() && !needs.shading.reads(Input::S));
    let (first, second) = (&mut Workspace::default(), &mut Workspace::default());
    let (whole, alone) =
        (material.displace(&SQUARE, first).position, material.displace_positions(&SQUARE, second));
    assert!(
        (0..SQUARE.len()).all(|point| whole[2].at(point) == alone[2].at(point) && alone[2].at(point) < 2.0)
    );
}

#[test]
fn a_shader_costs_only_what_is_switched_on() {
    let source = "surface test(float veins = 0, Kr = 0; string map = \"\") { float i; Ci = Cs * u;
        if (map != \"\") Ci *= texture(map); for (i = 0; i < veins; i += 1) Ci *= noise(P * i); Ci += Kr * trace(P, I); }";
    let linker = Stage::new(Vec::new()).linker;
    let [general, plain] =
        [source, "surface test() { Ci = Cs * u; }"].map(|source| Material::new(&linker, look(source)));
    assert_eq!(general.instruction_count(), plain.instruction_count());
}

#[test]
fn many_instances_share_programs_and_keep_their_bits() {
    let source = "surface test(float k = 1, octaves = 1) { float i; point p = transform(\"shader\", P);
        for (i = 0; i < octaves; i += 1) Ci += k * noise(p * (i + 1)); }";
    let shader = compile(source).shaders.remove(0);
    let look = |number: usize| {
        let mut instance = Instance::new(shader.clone(), Mat4::from_rotation_x(number as f32));
        instance.set("k", Value::Numbers(vec![number as f32 / 7.0])).unwrap();
        instance.set("octaves", Value::Numbers(vec![(number % 5) as f32])).unwrap();
        Look::new(Arc::new(instance))
    };
    let (shared, spaces) = (Stage::new(Vec::new()), Arc::default());
    for number in 0..100 {
        let in_company = shared.shade(Look { spaces: Arc::clone(&spaces), ..look(number) });
        assert_eq!(in_company, Stage::new(Vec::new()).shade(look(number)));
    }
    assert!(shared.linker.program_count() < 20);
}

#[test]
fn a_file_beats_a_standard_shader_and_may_have_another_name() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("own.h", "#pragma once\nfloat own() { return 1; }");
    write("matte.sl", "#include \"own.h\"\n#include <own.h>\nsurface rough(color tint[2] = {0, own()}) {}");
    let library = Library::new(Default::default());
    for name in ["matte", "rough", "C:/elsewhere/matte.slo"] {
        let shader = library.find(name, &[folder.path().into()]).unwrap();
        assert_eq!(shader.parameters()[0].to_string(), "uniform color tint[2] = {0, own()}");
    }
    assert!(library.find("plastik", &[]).unwrap_err().to_string().contains("did you mean `plastic`?"));
}
