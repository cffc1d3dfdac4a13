/* Cubes of the surface's colour and of `checkcolor`, `size` wide in object space. The pattern is
 * averaged over the area that each point stands for. */
surface checkerboard(float size = 1; color checkcolor = 0.1; float Ka = 1, Kd = 1, Ks = 0, Kr = 0, roughness = 0.1)
{
    /* The shift keeps a face at a whole coordinate inside one layer of cubes. */
    point p = transform("object", P) / size + 0.001;
    vector width = max(abs(Du(p) * du) + abs(Dv(p) * dv), vector 0.0005);
    /* The integral of a square wave is a triangle wave. */
    vector wave = (abs(mod(p - width / 2, 2) - 1) - abs(mod(p + width / 2, 2) - 1)) / width;
    color base = mix(Cs, checkcolor, clamp(0.5 - wave[0] * wave[1] * wave[2] / 2, 0, 1));
    normal Nf = faceforward(normalize(N), I);
    vector V = -normalize(I);
    Oi = Os;
    Ci = Os * (base * (Ka * ambient() + Kd * diffuse(Nf)) + Ks * specular(Nf, V, roughness)
               + Kr * trace(P, reflect(-V, Nf)));
}
