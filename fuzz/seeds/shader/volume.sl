volume input(float f = 0.5, given = 1, a[3] = {1, 2, 3}, any[] = {4}; color c = color "hsv" (0.5, 1, 1); point p = point "world" (0, 1, 0);
    matrix m = 1; string word = "tile.tex", words[2] = {"a", "b"}; output varying float g = 0)
{
    Ci = mix(Ci, c, 1 - exp(-length(I) * f)); Oi = 1;
    illuminance(P - I * 0.5) Ci += Cl * 0.1;
}
