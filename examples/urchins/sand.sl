/* Ripples that the wind has left, and every grain on them. */
#include "beads.h"

displacement sand(output varying float pale = 0, dark = 0)
{
    point p = transform("world", P), jumbled = p + 0.06 * vector noise(13 * p);
    float phase = 3.4 * (p[2] - 0.8 * p[0]) + 7 * float noise(p / 2.2);
    color grain = 0.5;
    float height = 0.07 * sin(phase + 0.5 * cos(phase)) + 0.02 * float noise(3 * p) + 0.012 * beads(50 * jumbled, grain);
    P += height * normalize(N);
    N = calculatenormal(P);
    pale = pow(grain[1], 3);
    dark = 0.85 * pow(grain[2], 12);
}
