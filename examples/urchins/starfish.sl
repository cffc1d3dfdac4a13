/* Covers a surface with warts of two sizes. */
#include "beads.h"

displacement starfish(output varying float pale = 0)
{
    point p = transform("shader", P);
    color which;
    float large = beads(14 * p, which), small = beads(44 * p, which);
    float wart = smoothstep(0.25, 0.55, large);
    P += (0.02 * wart + 0.018 * large + 0.011 * small * (1 - wart)) * normalize(N);
    N = calculatenormal(P);
    pale = max(smoothstep(0.25, 0.6, wart), 0.25 * small);
}
