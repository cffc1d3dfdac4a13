/* What all ray tracing is made of. A fan is the rays that one point casts in one call, and travels as
 * the 16 numbers of a matrix; so do the results. `program/operation.rs` has the layout of both. */

#define SPECULAR 1
#define DIFFUSE 2
#define TRANSMISSION 3
/* The distance of a miss. */
#define NEVER 1e38
#define TRIPLE(m, first) (m[first], m[first + 1], m[first + 2])
/* The named arguments that every call takes. A negative number leaves the choice to the renderer. */
#define RAY_SETTINGS float maxdist = NEVER, weight = -1; string subset = "", label = ""
#define RAY_PASS maxdist, weight, bias, subset, label

float __number(string text);
string __text(float number);
/* Its argument, which the compiler then no longer knows. */
float __hidden(float x);
/* The point that is shaded, whatever a shader has done to `P`. */
point __position();
/* Of the ray that found that point: four depths, its kind and its label. */
matrix __ray();
/* The way to the light in hand, and whether that is only a direction. */
matrix __light();
/* A unit direction and its length, which is 0 unless there is a ray. */
matrix __aim(vector way; point from);
vector __scatter(vector axis; float angle, by_cosine, seed, index, count);
color __transmission(matrix fan);
matrix __occlusion(matrix fan);
matrix __probe(matrix fan);
matrix __radiance(matrix fan);
float __has_volumes();
matrix __cross_volumes(point from; vector way; color seen, opacity);

matrix __fan(float kind; point from; vector way; float angle, by_cosine, samples, maxdist, weight, bias;
             string subset, label)
{
    matrix axis = __aim(way, from);
    float seed = 0;
    if (angle > 0)
        seed = random();
    return (from[0], from[1], from[2], axis[0], axis[1], axis[2], angle, by_cosine, clamp(floor(samples), 1, 65536), seed,
            axis[3] > 0 ? maxdist : 0, weight, kind, bias, __number(subset), __number(label));
}

/* How often a loop over the rays of a fan runs. A long one is not worth unrolling. */
float __count(float samples) { return samples > 4 ? __hidden(samples) : samples; }

/* One ray of a fan, as a fan of its own. */
matrix __single(matrix fan; float index)
{
    matrix one = fan;
    if (fan[6] > 0) {
        vector way = __scatter(TRIPLE(fan, 3), fan[6], fan[7], fan[9], index, fan[8]);
        one[3] = way[0];
        one[4] = way[1];
        one[5] = way[2];
        one[6] = fan[6] / sqrt(fan[8]);
    }
    one[8] = 0;
    return one;
}

/* The radiance of a fan, through the surface's interior and exterior volumes. */
matrix __seen(matrix fan)
{
    if (__has_volumes() == 0)
        return __radiance(fan);
    float index, count = fan[6] > 0 ? __count(fan[8]) : 1, nearest = NEVER;
    color seen = 0, opacity = 0;
    for (index = 0; index < count; index += 1) {
        matrix one = __single(fan, index), found = __radiance(one);
        if (found[10] < NEVER) {
            vector way = TRIPLE(one, 3);
            matrix left = __cross_volumes(TRIPLE(fan, 0), way * found[10], TRIPLE(found, 4), TRIPLE(found, 7));
            seen += TRIPLE(left, 0);
            opacity += TRIPLE(left, 3);
            nearest = min(nearest, found[10]);
        }
    }
    seen /= count;
    opacity /= count;
    return (0, 0, 0, 0, seen[0], seen[1], seen[2], opacity[0], opacity[1], opacity[2], nearest, 0, 0, 0, 0, 0);
}

/* What "raytrace" gives as an environment map and as a shadow map. */
color __traced_environment(vector way; float angle, samples, maxdist, weight, bias; string subset, label)
{
    matrix found = __seen(__fan(SPECULAR, P, way, angle, 0, samples, RAY_PASS));
    return TRIPLE(found, 4);
}

color __traced_shadow(point from; float angle, samples, maxdist, weight, bias; string subset, label)
{
    matrix lamp = __light(), way = __aim(TRIPLE(lamp, 0), from);
    float far = lamp[3] ? maxdist : min(way[3], maxdist);
    return 1 - __transmission(__fan(TRANSMISSION, from, TRIPLE(lamp, 0), angle, 0, samples, far,
                                    weight, bias > 0 ? bias : -1, subset, label));
}
