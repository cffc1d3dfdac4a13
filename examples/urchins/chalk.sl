/* Shell and sand, painted as the displacement shader says. Rays find the sun's shadow and the open sky. */
surface chalk(color bandcolor = 1, palecolor = (0.9, 0.82, 0.7); float shine = 0.25;
              color sky = (0.3, 0.44, 0.7), bounce = (0.75, 0.5, 0.3))
{
    float pale = 0, band = 0, dark = 0;
    displacement("pale", pale);
    displacement("band", band);
    displacement("dark", dark);
    color own = Cs * (0.5 + float noise(2 * transform("object", P)));
    color base = mix(mix(own, bandcolor, band), palecolor, pale) * (1 - 0.9 * dark);

    normal Nf = faceforward(normalize(N), I);
    float up = 0.5 + 0.5 * ycomp(ntransform("world", Nf));
    color around = mix(bounce, sky, up) * (1 - occlusion(P, Nf, 12, "maxdist", 2) * (0.5 + 0.5 * up));
    Ci = base * (around + diffuse(Nf)) + shine * (0.2 + pale) * specular(Nf, -normalize(I), 0.15);
}
