/* Haze that lies thickest on the water and glows towards the sun. */
#include "bay.h"

volume haze(float reach = 6000)
{
    vector way = normalize(vtransform("world", I));
    float height = abs(ycomp(transform("world", P)));
    float depth = length(I) / reach * (0.7 + 1.1 * exp(-height / 30));
    color tint = mix(color(0.20, 0.21, 0.32), air(way), 0.15 + 0.6 * exp(-9 * (1 - way . SUN)));
    Ci = mix(tint * Oi, Ci, exp(-depth));
}
