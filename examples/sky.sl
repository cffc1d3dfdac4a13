/* The sky, with a layer of cloud that the sun lights from below. */
#include "bay.h"

surface sky()
{
    vector way = normalize(vtransform("world", I));
    float reach = 1 / (abs(way[1]) + 0.07);
    point layer = point(reach * (0.8 * way[0] + 0.3 * way[2]), 3.4, reach * 1.2 * way[2]);
    float cloud = fractal(0.9 * layer, 2, 0) + 0.35 * fractal(0.25 * layer, 1, 0)
                + 0.3 * fractal(3.6 * layer, 2, 0) + 0.2 * fractal(13 * layer, 3, 0);
    float cover = smoothstep(-0.08, 0.42, cloud) * smoothstep(0.03, 0.14, way[1]);
    float glow = exp(-7 * (1 - way . SUN));
    color rim = mix(color(0.95, 0.42, 0.30), color(2.6, 1.2, 0.36), glow);
    color core = mix(color(0.17, 0.15, 0.24), color(0.62, 0.30, 0.22), glow);
    Ci = mix(air(way) + sun(way), mix(rim, core, smoothstep(0.05, 0.6, cloud)), 0.9 * cover);
}
