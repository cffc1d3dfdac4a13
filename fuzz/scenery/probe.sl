surface probe(float cone = 1, reach = 1e38, blur = 0; output varying color shine = 0)
{
    normal Nf = faceforward(normalize(N), I);
    shine = trace(P, reflect(I, Nf), "samplecone", blur, "samples", 2);
    Ci = shine + texture("tile.tex", "blur", blur) * occlusion(P, Nf, 2, "coneangle", cone, "maxdist", reach);
    Ci += shadow("flat.shd", P, "blur", blur) + transmission(P, P + reach * Nf);
    Oi = Os;
}
