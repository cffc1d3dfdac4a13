surface input(float f = 0.5, given = 1, a[3] = {1, 2, 3}, any[] = {4}; color c = color "hsv" (0.5, 1, 1); point p = point "world" (0, 1, 0);
    matrix m = 1; string word = "tile.tex", words[2] = {"a", "b"}; output varying float g = 0)
{
    float i, j;
    for (i = 0; i < 3; i += 1) { if (u > 0.5) continue; g += a[i]; }
    for (i = 0; i < given; i += 1) for (j = 0; j < 2; j += 1) { if (v < j) break 2; else continue 2; }
    while (g < 4 * u) { g += 1; a[g] = v; }
    { float twice(output float x; float y[]) { extern float f; if (x > f) return 2; x *= y[0]; return x; } g = twice(g, a); }
    { void set(output color to) { to[1] = u; } set(c); }
    { uniform float r = random(); varying color d[2] = {c, 1}; d[u * 2] /= r; c = d[1]; }
    g = u > v && !(f == 1) || c != 0 ? -g : arraylength(any);
    word = u < 0.5 ? words[v * 2] : concat(word, "x", format("%f %c %p %s %5.2f %d", g, c, p, word, f, 3));
    if (match("^a.*[xy]$", word)) printf("%m %%\n", m);
    Ci = c * g; Oi = 0.5;
}
