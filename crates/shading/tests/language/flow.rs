//! Branches, loops, functions and arrays, where points take different paths.

use crate::support::*;

fn tenths(u: f32) -> i32 {
    (u * 10.0).round() as i32
}

#[test]
fn branches() {
    assert_body(
        "if (u < 0.45) { if (v > 0.6) Ci = sin(u); else Ci = pow(2, v); } else if (v < 0.1) Ci = exp(u);",
        |u, v| match (u < 0.45, v) {
            (true, 0.6..) => u.sin(),
            (true, _) => v.exp2(),
            (false, ..0.1) => u.exp(),
            _ => 0.0,
        },
    );
    assert_body("float x = 0; if (u < 0.45 || (x = 2) < 0) x += 1; Ci = x;", |u, _| {
        if u < 0.45 { 1.0 } else { 2.0 }
    });
}

#[test]
fn derivatives_are_smooth_inside_branches() {
    let wanted = |u: f32, v: f32| if u < 0.45 && v < 0.1 { 3.0 } else { 0.0 };
    assert_body("if (u < 0.45 && v < 0.1) { float x = log(exp(3 * v + u)); Ci = Dv(x) * Du(x); }", wanted);
    assert_body("if (u < 0.45 && v < 0.1) { float x = 0; if (u > -1) x = 3 * u; Ci = Du(x); }", wanted);
}

#[test]
fn loops_run_for_as_long_as_each_point_needs() {
    let start = "float i, j, n = round(u * 10), x = 0;";
    assert_body(&format!("{start} for (i = 0; i < n; i += 1) x += i; Ci = x + i;"), |u, _| {
        (0..=tenths(u)).sum::<i32>() as f32
    });
    assert_body(&format!("{start} for (i = 0; i < 50000; i += 1) x += 1; Ci = x + n;"), |u, _| {
        (50_000 + tenths(u)) as f32
    });
    assert_body(&format!("{start} while (1) {{ x += 1; if (x > n) break; }} Ci = x;"), |u, _| {
        (tenths(u) + 1) as f32
    });
    assert_body(
        &format!("{start} j = 1; for (i = 0; i < n; i += 1) {{ float k = x + j; x = j; j = k; }} Ci = x;"),
        |u, _| (0..tenths(u)).fold((0.0, 1.0), |(x, j), _| (j, x + j)).0,
    );
    let nested = "for (i = 0; i < n; i += 1) { for (j = 0; j < n; j += 1) {
        if (j == 1) continue; if (j > i) continue 2; if (i * j > 20) break 2; x += 1; } x += 100; } Ci = x + 1000 * i;";
    assert_body(&format!("{start} {nested}"), |u, _| {
        let (n, mut x) = (tenths(u), 0);
        'outer: for i in 0..n {
            for j in (0..n).filter(|&j| j != 1) {
                if j > i {
                    continue 'outer;
                }
                if i * j > 20 {
                    return (x + 1000 * i) as f32;
                }
                x += 1;
            }
            x += 100;
        }
        (x + 1000 * n) as f32
    });
}

#[test]
fn functions_return_early_and_write_their_arguments() {
    let source = "float root(float x; output float tries) {
            float i; for (i = 0; i < x; i += 1) { tries += 1; if (i * i >= x) return i; } tries = -1; return 50; }
        surface test() { float tries = 0, found = 7; if (v < 0.6) found = root(round(u * 10), tries); Ci = (found, tries, 0); }";
    assert_shades(source, look(source), |u, v| match (0..tenths(u)).find(|i| i * i >= tenths(u)) {
        _ if v > 0.6 => [7.0, 0.0, 0.0],
        Some(root) => [root as f32, root as f32 + 1.0, 0.0],
        None => [50.0, -1.0, 0.0],
    });
    assert_body(
        "float k = 1, s = 5; void bump() { extern float k, s; k += s; } bump(); bump(); Ci = k;",
        |_, _| 11.0,
    );
}

#[test]
fn arrays() {
    let sum = "float sum(float a[]) { float i, x = 0; for (i = 0; i < arraylength(a); i += 1) x += i * a[i]; return x; }";
    assert_body(&format!("{sum} float a[40]; a[round(u * 10) + 20] = 2; Ci = sum(a);"), |u, _| {
        2.0 * (tenths(u) + 20) as f32
    });
    assert_body("float a[40], i; for (i = 0; i < 40; i += 1) a[i] = i * v; Ci = a[u * 10 + 0.5];", |u, v| {
        tenths(u) as f32 * v
    });
    assert_body("point p[] = {1, 2}; setycomp(p[u > 0.45], 7); Ci = p[0] . 1;", |u, _| {
        if u > 0.45 { 3.0 } else { 9.0 }
    });
}
