//! Faults in shaders, found when they are compiled or run, and the limits.

use crate::support::*;

fn complaints(source: &str) -> String {
    let compiled = compile(source);
    let mut text: String = compiled.diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect();
    if let Some(shader) = compiled.shaders.first() {
        let stage = Stage::new(Vec::new());
        let instance = tomales_shading::Instance::new(shader.clone(), Default::default());
        stage.shade(tomales_shading::Look::new(instance.into()));
        text += &stage.messages();
    }
    text
}

#[track_caller]
fn assert_complains(source: &str, parts: &[&str]) {
    let text = complaints(source);
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in\n{text}");
}

#[test]
fn faults_give_their_place_and_cause() {
    let cases: [(&str, &[&str]); 12] = [
        ("Ci = 1\nOi = 1;", &["expected `;` before `Oi`", "test.sl:2:7"]),
        (
            "Ci = Css;\nOi = nois(P);",
            &["no variable `Css`", "2:6", "did you mean `Cs`?", "did you mean `noise`?"],
        ),
        ("float x = Cs;", &["expected a float, found a color", "^^"]),
        (
            "Ci = mix(Cs, 1);",
            &["no function `mix` takes (color, float)", "there is `mix(color, color, color)`"],
        ),
        ("Ci = \"a\" * 2;", &["`*` does not apply to a string and a float"]),
        ("break;", &["outside any loop"]),
        ("float f() { return f(); }", &["cannot be recursive"]),
        ("float a[2]; a[2] = 1;", &["index 2 is outside a float[2]"]),
        ("float a[2]; Ci = a[u * 5];", &["an index is outside the 2 elements"]),
        ("solar() Ci = 1;", &["cannot be used in a surface shader"]),
        ("Ci = length(transform(\"nowhere\", P));", &["no coordinate system `nowhere`", "2:13"]),
        ("Ci = texture(\"absent.tif\");", &["cannot find the texture `absent.tif`"]),
    ];
    for (body, parts) in cases {
        assert_complains(&format!("surface test() {{\n{body}\n}}"), parts);
    }
    assert_complains("class glass() {}", &["RSL 2"]);
    assert_complains("#include \"absent.h\"", &["cannot find the include file `absent.h`"]);
}

#[test]
fn code_that_no_point_reaches_reports_nothing() {
    assert_body("Ci = 1; if (u > 2) Ci = trace(P, I) + texture(\"absent.tif\");", |_, _| 1.0);
}

#[test]
fn limits_are_refused_by_name() {
    let surface = |body: String| format!("surface test() {{ {body} }}");
    let chain = |body: &str, count: usize| {
        let functions = (1..=count).map(|n| {
            format!("float f{n}(float x) {{ return {}; }}\n", body.replace('@', &format!("f{}", n - 1)))
        });
        format!(
            "float f0(float x) {{ return sin(x); }}\n{} surface test() {{ Ci = f{count}(u); }}",
            functions.collect::<String>()
        )
    };
    let doubling: String = (1..40).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    let cases = [
        (surface(format!("Ci = {}1;", "(".repeat(10_000))), "nesting"),
        (surface(format!("Ci = 1{};", "+u".repeat(10_000))), "nesting"),
        (surface("{".repeat(10_000)), "nesting"),
        (format!("#define F(x) x\n{}{}", "F(".repeat(1000), ")".repeat(1000)), "macro nesting"),
        ("float f() { return 1; }".repeat(600) + &surface("Ci = f();".into()), "functions of one name"),
        ("surface test(float k = surface(\"k\", u)) {}".into(), "nesting through function calls"),
        (
            surface("float i = 0; while (i < u) {".repeat(40) + &"i += 1; Ci += 1; }".repeat(40)),
            "size after inlining",
        ),
        (doubling + "M39", "macro expansion"),
        (surface("float a[1000000];".into()), "array length"),
        (surface("while (u < 2) Ci += 1;".into()), "loop iterations"),
        (chain("@(x)", 1000), "nesting through function calls"),
        (chain("@(x) + @(x)", 40), "size after inlining"),
    ];
    for (source, limit) in cases {
        assert_complains(&source, &["passes the limit", limit]);
    }
}

#[test]
fn damaged_source_never_panics() {
    let source = include_str!("../../standard/shadowpoint.sl")
        .replace("light ", "surface ")
        .replace("illuminate", "illuminance");
    let source = format!("#define Ps P\n#if 1\n{source}#endif\n");
    let mut random = tomales_math::hash::Stream::new(1);
    let faulty = (0..400).filter(|_| {
        let (start, other) = (random.below(source.len() - 9), random.below(source.len() - 9));
        let damaged =
            [&source[..start], &source[other..other + random.below(9)], &source[start + random.below(9)..]];
        !complaints(&damaged.concat()).is_empty()
    });
    assert!(faulty.count() > 200);
}
