surface input(float f = 0.5, given = 1, a[3] = {1, 2, 3}, any[] = {4}; color c = color "hsv" (0.5, 1, 1); point p = point "world" (0, 1, 0);
    matrix m = 1; string word = "tile.tex", words[2] = {"a", "b"}; output varying float g = 0)
{
    g += sin(u) + cos(f) + tan(v) + asin(u) + acos(f) + atan(u, v) + log(u, 2) + inversesqrt(f) + sign(u) + exp(2);
    g += mod(u, 0.3) + pow(u, 3) + floor(v) + round(f) + clamp(u, 0, 1) + min(u, v, 1) + smoothstep(0, 1, u) + step(f, v);
    c += noise(P * 2) + noise(u, v) + pnoise(P, point(2, 2, 2)) + pnoise(u, 4) + cellnoise(P, 1) + random();
    g += spline(u, 0, 1, 2, 3, 4) + spline("linear", v, 0, 1, 2, 3) + filterstep(0.5, u, "width", 2);
    { float k[4] = {0, 1, 2, 3}; c += spline("bezier", u, c, Cs, Os, c); g += spline("bspline", u, k); }
    g += Du(g) + Dv(s) + Deriv(t, u) + area(P) + length(calculatenormal(P + N * g)) + depth(P);
    p = rotate(p, 1, P, E) + reflect(I, N) + refract(I, N, 1.5) + (dPdu ^ dPdv) * (Ng . I) + ptlined(p, P, E);
    p = transform("named", "raster", p) + vtransform("object", I) + ntransform(m, N) + transform("NDC", P);
    m = translate(rotate(scale(m, p), u, I), p) / matrix "shader" (1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 1);
    setcomp(m, 1, 2, determinant(m)); g += comp(m, u * 4, 3) + comp(c, 2) + xcomp(p); setcomp(c, v * 3, 1);
    fresnel(I, N, 1.5, f, g); c = mix(c, ctransform("hsl", "XYZ", c), u);
    Ci = c * g + color(p[0], du, time);
}
