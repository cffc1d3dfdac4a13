light input(float f = 0.5, given = 1, a[3] = {1, 2, 3}, any[] = {4}; color c = color "hsv" (0.5, 1, 1); point p = point "world" (0, 1, 0);
    matrix m = 1; string word = "tile.tex", words[2] = {"a", "b"}; output varying float g = 0)
{
    illuminate(p, vector(0, -1, 0), 2) Cl = c / (L . L) * (1 - shadow("raytrace", Ps, "samples", 2));
    if (u > 0.5) solar(vector(0, 0, 1), 0) { Cl = f; g = 1; }
    surface("Kd", f); Cl *= f + isarealight();
}
