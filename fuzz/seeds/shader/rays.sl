surface input(float f = 0.5, given = 1, a[3] = {1, 2, 3}, any[] = {4}; color c = color "hsv" (0.5, 1, 1); point p = point "world" (0, 1, 0);
    matrix m = 1; string word = "tile.tex", words[2] = {"a", "b"}; output varying float g = 0)
{
    c = 0.5 * trace(P, reflect(I, N), "samples", 2, "samplecone", 0.1, "subset", "-a", "label", word, "bias", 0.01);
    g = trace(P, N * 1) + occlusion(P, N, 2, "maxdist", 5, "coneangle", 1, "environmentmap", "sky.env", "environmentdir", p);
    c += indirectdiffuse(P, N, 2, "occlusion", g) + transmission(P, p * 1) + environment("raytrace", I);
    gather("illuminance", P, N, 1, 2, "surface:Ci", c, "ray:length", f, "primitive:given", g) g += f; else g -= 1;
    gather("samplepattern", P, N, 0.5, 3, "ray:direction", p, "distribution", "uniform") c += p[0];
    rayinfo("depth", f); rayinfo("label", word); g += raylevel() + isshadowray() + rayhittest(P, I, p, N);
    Ci = c * g;
}
