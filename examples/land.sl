/* Ground of the colour Cs with another in its hollows, dark and glossy where the water has wet it. */
#include "bay.h"

surface land(color growth = (0.025, 0.04, 0.012); float size = 1, shine = 0)
{
    point p = transform("world", P);
    normal Nf = normalize(N);
    float pattern = fractal(p / size, 6, 0), up = ycomp(ntransform("world", Nf));
    float dry = smoothstep(0.05, 0.25, p[1] + 0.15 * pattern);
    float hollow = 0;
    displacement("hollow", hollow);
    color base = mix(Cs * (1 + 0.7 * pattern), growth, hollow) * (0.25 + 0.75 * dry);
    Ci = base * (ambient() * (0.65 + 0.5 * up) + diffuse(Nf))
       + shine * (1.4 - dry) * specular(Nf, -normalize(I), 0.12);
}
