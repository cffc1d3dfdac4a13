/* Reflects the sky, and the land from a picture of it upside down, which the ripples bend. */
#include "bay.h"

surface water(string mirror = "")
{
    vector way = normalize(vtransform("world", I));
    normal up = normalize(ntransform("world", faceforward(N, I)));
    vector out = reflect(way, up);
    out[1] = abs(out[1]);

    point image = transform("world", P) + 0.3 * length(I) * out * vector(1, -1, 1);
    point at = clamp(transform("world", "NDC", image), 0.002, 0.998);
    color land = texture(mirror, at[0], at[1], "width", 0);
    float cover = texture(mirror[3], at[0], at[1], "width", 0);
    color glitter = color(14, 7, 2) * exp(-1500 * (1 - out . SUN));

    float fresnel = 0.04 + 0.96 * pow(1 - abs(way . up), 4.5);
    Ci = mix(color(0.004, 0.022, 0.03), land + (1 - cover) * (air(out) + glitter), fresnel);
}
