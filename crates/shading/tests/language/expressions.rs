//! Operators, built-in functions and the preprocessor.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use crate::support::*;

/// Checks each expression with constant operands, which are folded, and with varying ones.
fn check(cases: &[(&str, [f32; 3])]) {
    for one in ["1", "u < 2 ? 1 : u"] {
        for &(expression, wanted) in cases {
            let source = format!("surface test() {{ float one = {one}; Ci = color({expression}); }}");
            assert_shades(&source, look(&source), |_, _| wanted);
        }
    }
}

#[test]
fn arithmetic() {
    check(&[
        ("1 + 2 * one, 7 - 2 - one, 8 / 2 / (2 * one)", [3.0, 4.0, 2.0]),
        ("2 * (one, 2, 3) . (1, 1, 1), -one * -2, !one + (one >= 1) + (one != 1)", [12.0, 2.0, 1.0]),
        ("(one, 0, 0) ^ (0, 2, 0) + 1", [1.0, 1.0, 3.0]),
        ("mod(-one, 3), floor(-one / 2), ceil(one / 2) + round(2.5 * one)", [2.0, -1.0, 4.0]),
        ("min(3, one, 2), max(one, 5, 2), clamp(7 * one, 0, 2)", [1.0, 5.0, 2.0]),
        ("sign(-3 * one), step(1, one), smoothstep(0, 4, one)", [-1.0, 1.0, 0.15625]),
        ("pow(-2 * one, 3), log(8 * one, 2), exp(log(3 * one))", [-8.0, 3.0, 3.0]),
        ("asin(one), acos(-one), atan(one)", [FRAC_PI_2, 2.0 * FRAC_PI_2, FRAC_PI_4]),
        ("tan(radians(45 * one)), inversesqrt(4 * one), sqrt(-one)", [1.0, 0.5, 0.0]),
        ("mix(color(0, 2, 4), 8, one / 4)", [2.0, 3.5, 5.0]),
        (
            "filterstep(0, -one, 3, \"filter\", \"box\"), filterstep(0, -one, 1), filterstep(0, 9, 10 * one)",
            [0.75, 0.5, 1.0],
        ),
    ]);
}

#[test]
fn geometry() {
    check(&[
        ("normalize((3 * one, 0, 4)) + normalize(vector 0)", [0.6, 0.0, 0.8]),
        ("reflect((one, -1, 0), (0, 1, 0))", [1.0, 1.0, 0.0]),
        ("refract((0.6, -0.8 * one, 0), (0, 1, 0), 4 / 3)", [0.8, -0.6, 0.0]),
        ("faceforward((0, 0, one), -I)", [0.0, 0.0, -1.0]),
        (
            "ptlined((0, 0, 0), (2, 0, 0), (5, 4 * one, 0)), depth((0, 0, 2 * one)), area(P) * 40",
            [5.0, 0.25, 1.0],
        ),
        ("rotate(point(2, 0, one), PI / 2, (1, 0, 0), (1, 0, 5))", [1.0, 1.0, 1.0]),
        ("calculatenormal(P * 2)", [0.0, 0.0, -4.0]),
        ("Du(3 * u), Dv(u + 2 * v), Deriv(4 * (s + t), 2 * (s + t))", [3.0, 2.0, 2.0]),
    ]);
    assert_body("float r, x; fresnel((0, 0, 1), N, 1 / 1.5, r, x); Ci = r + 10 * x;", |_, _| 9.64);
}

#[test]
fn spaces_and_matrices() {
    check(&[
        ("point \"world\" (one, 0, 0) + vector \"world\" (0, one, 0)", [1.0, 1.0, 5.0]),
        ("transform(\"object\", point(4, 0, one))", [2.0, 0.0, 0.0]),
        ("ntransform(\"object\", normal(4, 0, one))", [8.0, 0.0, 1.0]),
        ("transform(\"shader\", \"world\", point(one, 0, 0))", [1.0, 3.0, -5.0]),
        ("transform(one > 0 ? \"world\" : \"shader\", point 0)", [0.0, 0.0, -5.0]),
        ("transform(matrix \"world\" one, point 0)", [0.0, 0.0, -5.0]),
        ("transform(scale(translate(matrix 1, (one, 0, 0)), (2, 2, 2)), point 1)", [3.0, 2.0, 2.0]),
        ("transform(1 / translate(matrix 1, (one, 2, 3)), point 0)", [-1.0, -2.0, -3.0]),
        (
            "determinant((2, 1, 0, 3, one, 4, 2, 0, 0, 1, 5, 2, 3, 0, 1, 6)), comp(matrix 2, one, 1), 0",
            [-5.0, 2.0, 0.0],
        ),
    ]);
}

#[test]
fn colour_spaces() {
    check(&[
        ("color \"hsv\" (one / 3, 0.5, 0.8)", [0.4, 0.8, 0.4]),
        ("color \"hsl\" (0, one, 0.25)", [0.5, 0.0, 0.0]),
    ]);
    for space in ["hsv", "hsl", "XYZ", "xyY", "YIQ"] {
        let source = format!(
            "surface test() {{ Ci = ctransform(\"{space}\", \"rgb\", ctransform(\"{space}\", (u, v, 0.3))); }}"
        );
        assert_shades(&source, look(&source), |u, v| [u, v, 0.3]);
    }
}

#[test]
fn splines() {
    assert_body("Ci = spline(u, 0, 1, 2, 3, 4, 5);", |u, _| 1.0 + 3.0 * u);
    assert_body("Ci = spline(\"bezier\", u, 0, 0, 0, v);", |u, v| v * u * u * u);
    assert_body("Ci = spline(\"bspline\", u, 0, 1, 2, 3);", |u, _| 1.0 + u);
    assert_body("Ci = spline(\"hermite\", u, 0, 0, 1, 2);", |u, _| u * u);
    assert_body("color k[5] = {9, 0, 1, 0, 9}; Ci = spline(\"linear\", u, k);", |u, _| {
        1.0 - (2.0 * u - 1.0).abs()
    });
}

#[test]
fn strings() {
    check(&[(
        "concat(\"a\", one > 0 ? \"b\" : \"\", \"c\") == \"abc\", match(\"^a+[0-9]$\", format(\"aa%d\", one)), 0",
        [1.0, 1.0, 0.0],
    )]);
    let stage = Stage::new(Vec::new());
    stage.shade(look(
        r#"surface test() {
        printf("%s|%5.1f|%03d|%g%%|%.1c\n", "x" "y", 2.25 + 0.01, 7, 0.5, Cs * 4);
        if (u == 1 && v > 0.6) printf("%.2f ", v);
    }"#,
    ));
    assert_eq!(*stage.printed.lock().unwrap(), "xy|  2.3|007|0.5%|4.0 2.0 1.0\n0.75 1.00 ");
}

#[test]
fn context_chooses_the_overload() {
    let differs = "Ci = comp(c, 0) != comp(c, 1);";
    assert_body(&format!("color c = 2 * noise(P + 0.37) - 1; {differs}"), |_, _| 1.0);
    assert_body(&format!("color c = 2 * float noise(P + 0.37); {differs}"), |_, _| 0.0);
    assert_body(&format!("color c = mix(Os, 0, noise(P + 0.37)); {differs}"), |_, _| 0.0);
    assert_body("float f() { return 1; } color f() { return 2; } float x = f(); Ci = f() + x;", |_, _| 3.0);
    assert_body(
        "point normalize(point p) { return 2 * normalize(p); } Ci = length(normalize(N));",
        |_, _| 2.0,
    );
    assert_body(
        "Ci = float pnoise(u + 0.3, 2) - float pnoise(u + 2.3, 2) + (cellnoise(u / 2) == cellnoise(0));",
        |_, _| 1.0,
    );
}

#[test]
fn random_is_one_number_a_grid_only_for_a_uniform_variable() {
    let source =
        "surface test() { uniform float a = random(); float b = random(), c = random(); Ci = (a, b, c); }";
    let colors = Stage::new(Vec::new()).shade(look(source));
    assert!(
        colors
            .windows(2)
            .all(|pair| pair[0][0] == pair[1][0] && pair[0][1] != pair[1][1] && pair[0][1] != pair[0][2])
    );
    assert!((colors.iter().map(|color| color[1]).sum::<f32>() / 55.0 - 0.5).abs() < 0.15);
}

#[test]
fn preprocessor() {
    let source = "\u{feff}#define JOIN(a, b) a ## b\r#define TWICE(x) \\\r\n (2 * (x))\n#define NAME(x) #x\n#define v (v + 1)
        #pragma nolint
        #if defined(PRMAN) || TWICE(2) != 4
        it's skipped
        #elif !defined AQSIS && TOMALES
        surface test(float k1 = 3;;) { Ci = TWICE(TWICE(JOIN(k, 1))) + (NAME(a b) == \"a b\") + v;; } // done
        #else
        #error no
        #endif";
    assert_shades(source, look(source), |_, v| [14.0 + v; 3]);
}
