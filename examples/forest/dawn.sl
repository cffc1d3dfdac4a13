/* The sky. */
#include "mist.h"

surface dawn()
{
    vector way = normalize(vtransform("world", I));
    Ci = air(way) + color(0.55, 0.25, 0.1) * exp(-16 * abs(way[1]));
}
