surface input(float f = 0.5, given = 1, a[3] = {1, 2, 3}, any[] = {4}; color c = color "hsv" (0.5, 1, 1); point p = point "world" (0, 1, 0);
    matrix m = 1; string word = "tile.tex", words[2] = {"a", "b"}; output varying float g = 0)
{
    c = ambient() + diffuse(N) + specular(N, -I, 0.1) + phong(N, -I, 5);
    illuminance("-a&b|*", P, N, PI / 2, "light:intensity", f) { if (u > 0.5) continue; c += Cl * specularbrdf(L, N, -I, f); }
    illuminance(P) { lightsource("from", p); g += length(L); if (v > 0.5) break; }
    Ci = c * g;
}
