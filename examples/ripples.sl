/* Swell and ripples. */
#include "bay.h"

displacement ripples()
{
    point p = transform("world", P) * vector(0.55, 1, 1);
    float width = 0.35 * sqrt(area(P));
    float breeze = smoothstep(0.3, 0.7, noise(p / 22));
    float height = 0.07 * fractal(p / 5, 1, width / 5) + (0.03 + 0.035 * breeze) * fractal(p / 0.8, 4, width / 0.8);
    P += vtransform("world", "current", vector(0, height, 0));
    N = calculatenormal(P);
}
