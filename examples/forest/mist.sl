/* Mist that lies in the valleys, summed in steps along the line of sight, and a thin haze above it. */
#include "mist.h"

volume mist()
{
    point p = transform("world", P);
    vector sight = vtransform("world", I), way = normalize(sight);
    float reach = min(length(sight), 700), depth = 0, i;
    for (i = 0.5; i < 6; i += 1) {
        point q = p - way * reach * pow(i / 6, 2);
        float top = 90 * float noise(q / vector(260, 120, 260)) + 44 * float noise(q / 48) - 60;
        depth += 0.008 * reach * i / 18 * min(exp((top - q[1]) / 15), 1.5);
    }
    Ci = mix(air(way), Ci, exp(-depth));
    Ci = mix(air(way) * color(0.46, 0.54, 0.66), Ci, exp(-pow(length(sight) / 2700, 1.6)));
}
