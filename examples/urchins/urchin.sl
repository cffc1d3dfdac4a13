/* Carves a sphere into the shell of a sea urchin: five wide bands of large knobs, five narrow ones between
   rows of pores, and granules all over. The outputs tell the surface shader where to paint. */
#include "beads.h"

/* The height of a column of knobs at x = 0: each is a low mound with a ball on top. */
float knobs(float x, y, spacing, radius)
{
    float r = length(vector(x, (mod(y / spacing, 1) - 0.5) * spacing, 0)) / radius;
    return radius * (0.4 * (1 - smoothstep(0.1, 1.1, r)) + 0.85 * dome(r, 0.48));
}

displacement urchin(float size = 1; output varying float pale = 0, band = 0, dark = 0)
{
    /* Mercator's map keeps the knobs round as they shrink towards the pole. x is 0 in the middle of a narrow band. */
    point p = transform("object", P);
    float girth = max(length(vector(p[0], p[1], 0)), 0.05);
    float across = (mod(5 * u, 1) - 0.5) * 2 * PI / 5, x = abs(across);
    float y = 0.7 * log((1 + p[2]) / girth) + 0.05 * step(0, across);

    float large = knobs(x - 0.43, y, 0.19, 0.088);
    float small = knobs(x - 0.075, y, 0.1, 0.046) + knobs(x - 0.295, y, 0.095, 0.04)
                + knobs(x - 0.565, y + 0.095, 0.19, 0.045);
    float groove = 1 - smoothstep(0.035, 0.06, abs(x - 0.19));
    float pores = groove * knobs(mod(x, 0.038) - 0.019, y + 0.5 * x, 0.04, 0.017);
    color which;
    float granules = beads(42 * p, which) * (1 - groove) * (1 - smoothstep(0, 0.012, large + small));

    float ribs = 0.03 * pow(cos(5 * x), 2) - 0.015 * groove;
    P += size * (girth * (ribs + large + small - pores) + 0.016 * granules) * normalize(N);
    N = calculatenormal(P);
    pale = max(smoothstep(0.008, 0.03, large + 1.5 * small), 0.7 * smoothstep(0.3, 0.6, granules));
    band = 1 - smoothstep(0.22, 0.27, x);
    dark = max(smoothstep(0.002, 0.008, pores), 0.35 * groove);
}
