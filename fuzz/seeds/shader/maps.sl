surface input(float f = 0.5, given = 1, a[3] = {1, 2, 3}, any[] = {4}; color c = color "hsv" (0.5, 1, 1); point p = point "world" (0, 1, 0);
    matrix m = 1; string word = "tile.tex", words[2] = {"a", "b"}; output varying float g = 0)
{
    c += texture(word, s * 2, t, "blur", 0.1, "width", 1, "filter", "gaussian", "samples", 4, "fill", 1);
    g += texture("tile.png"[1], 0, 0, u, 0, 0, v, 1, 1);
    c += environment("sky.env", reflect(I, N) * 1, "blur", 0.2) + environment("sky.env", I, N, Ng, dPdu);
    g += shadow("flat.shd", P * 1, "bias", 0.1, "samples", 4, "blur", 0.1); c += shadow("deep.dsm", P + 0, "width", 2);
    { float size[2]; textureinfo(word, "resolution", size); textureinfo("flat.shd", "viewingmatrix", m); }
    option("Format", a); attribute("ShadingRate", f); rendererinfo("renderer", word);
    displacement("height", g); atmosphere("distance", f); word = shadername("surface");
    Ci = c * g;
}
