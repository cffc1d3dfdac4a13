/* Ray tracing, and the point clouds that are not supported. */

#define TRACE point from; vector way; ...named float samples = 1, blur = 0, samplecone = blur, bias = -1; RAY_SETTINGS

color trace(TRACE)
{
    matrix found = __seen(__fan(SPECULAR, from, way, samplecone, 0, samples, RAY_PASS));
    return TRIPLE(found, 4);
}

float trace(TRACE)
{
    matrix found = __probe(__fan(SPECULAR, from, way, 0, 0, 1, RAY_PASS));
    return found[0];
}

#define PLAIN_RAY(from, way) __fan(SPECULAR, from, way, 0, 0, 1, NEVER, -1, -1, "", "")

color trace(point from; vector way; output float reach)
{
    matrix found = __seen(PLAIN_RAY(from, way));
    reach = found[10];
    return TRIPLE(found, 4);
}

#define TRANSMIT(F) \
    color F(point from, to; ...named float samples = 1, blur = 0, samplecone = blur, bias = -1; RAY_SETTINGS) { \
        matrix way = __aim(to - from, from); \
        return __transmission(__fan(TRANSMISSION, from, to - from, samplecone, 0, samples, min(way[3], maxdist), \
                                    weight, bias, subset, label)); \
    }
TRANSMIT(transmission) TRANSMIT(visibility)

/* What a ray that hits nothing sees of an environment map. */
color __sky(string map, space; matrix one)
{
    vector way = vtransform(space, vector TRIPLE(one, 3));
    return __environment(map, 0, 0, 1, 1, 1, "", one[6] * 2 / PI, one[6] * 2 / PI, 0, way, 0, 0);
}

#define HEMISPHERE float coneangle = PI / 2, samplecone = coneangle, bias = -1; RAY_SETTINGS; \
    string distribution = "cosine", environmentmap = "", environmentspace = "current"; \
    output vector environmentdir = 0; output color environmentcolor = 0
#define HEMISPHERE_FAN __fan(DIFFUSE, p, n, samplecone, distribution != "uniform", samples, RAY_PASS)

/* `falloff` lets a far hit count for less: exponentially, or in mode 1 as a power of the way left to `maxdist`. */
#define OCCLUSION(SAMPLES) \
    float occlusion(point p; normal n; SAMPLES; HEMISPHERE; float falloff = 0, falloffmode = 0) { \
        return __occluded(HEMISPHERE_FAN, falloff, falloffmode, environmentmap, environmentspace, \
                          environmentdir, environmentcolor); \
    }

float __occluded(matrix fan; float falloff, mode; string map, space; output vector open; output color sky)
{
    sky = 0;
    if (falloff <= 0 && map == "") {
        matrix found = __occlusion(fan);
        open = normalize(TRIPLE(found, 1));
        return found[0];
    }
    float index, count = __count(fan[8]), sum = 0;
    open = 0;
    for (index = 0; index < count; index += 1) {
        matrix one = __single(fan, index), found = __probe(one);
        float blocked = 0;
        if (found[0] < NEVER)
            blocked = mode == 0 ? exp(-max(falloff, 0) * found[0]) : pow(1 - found[0] / fan[10], max(falloff, 0));
        sum += blocked;
        open += (1 - blocked) * vector TRIPLE(one, 3);
        if (map != "" && blocked < 1)
            sky += (1 - blocked) * __sky(map, space, one);
    }
    open = normalize(open);
    sky /= count;
    return sum / count;
}

#define INDIRECT(SAMPLES) \
    color indirectdiffuse(point p; normal n; SAMPLES; HEMISPHERE; output float occlusion = 0) { \
        return __indirect(HEMISPHERE_FAN, environmentmap, environmentspace, occlusion, environmentdir, \
                          environmentcolor); \
    }

color __indirect(matrix fan; string map, space; output float blocked; output vector open; output color sky)
{
    sky = 0;
    if (map == "") {
        matrix found = __radiance(fan);
        blocked = found[0];
        open = normalize(TRIPLE(found, 1));
        return TRIPLE(found, 4);
    }
    float index, count = __count(fan[8]);
    color sum = 0;
    blocked = 0;
    open = 0;
    for (index = 0; index < count; index += 1) {
        matrix one = __single(fan, index), found = __radiance(one);
        color clear = 1 - color TRIPLE(found, 7);
        blocked += found[0];
        open += TRIPLE(found, 1);
        sum += TRIPLE(found, 4);
        if (clear != 0)
            sky += clear * __sky(map, space, one);
    }
    blocked /= count;
    open = normalize(open);
    sky /= count;
    return sum / count + sky;
}

#define BY_PLACE float samples; ...named float __unused = 0
#define BY_NAME ...named float nsamples = 64, samples = nsamples
OCCLUSION(BY_PLACE) OCCLUSION(BY_NAME) INDIRECT(BY_PLACE) INDIRECT(BY_NAME)

/* A `gather` statement makes its fan with `__gather`, and loops over `__hit` of each `__single` ray. */
matrix __gather(string category; point from; vector way; float angle, samples;
                ...named float bias = -1; RAY_SETTINGS; string distribution = "uniform", type = "")
{
    float kind = type == "specular" ? SPECULAR : type == "diffuse" ? DIFFUSE
               : type == "transmission" ? TRANSMISSION : angle > PI / 6 ? DIFFUSE : SPECULAR;
    return __fan(kind, from, way, angle, distribution == "cosine", samples,
                 category == "samplepattern" ? 0 : maxdist, weight, bias, subset, label);
}
float __gather_count(matrix fan) { return __count(fan[8]); }
float __hit(matrix one; ...any);

/* BMRT's calls. */
float rayhittest(point from; vector way; output point hit; output normal n)
{
    matrix found = __probe(PLAIN_RAY(from, way));
    if (found[0] < NEVER) {
        hit = from + found[0] * normalize(way);
        n = normalize(TRIPLE(found, 1));
    }
    return found[0];
}

float fulltrace(point from; vector way; output color seen; output float reach)
{
    seen = trace(from, way, reach);
    return reach;
}

float fulltrace(point from; vector way; output color seen; output float reach; output point hit; output normal n;
                output point last_from; output vector last_way)
{
    rayhittest(from, way, hit, n);
    fulltrace(from, way, seen, reach);
    last_from = from;
    last_way = way;
    return reach;
}

float raylevel() { matrix ray = __ray(); return ray[0]; }
float isshadowray() { matrix ray = __ray(); return ray[4] == TRANSMISSION; }
float isindirectray() { matrix ray = __ray(); return ray[4] == DIFFUSE; }

float rayinfo(string name; output float answer)
{
    matrix ray = __ray();
    if (name == "length")
        answer = length(I);
    else if (match("^(|diffuse|specular|shadow)depth$", name) == 1)
        answer = name == "depth" ? ray[0] : name == "diffusedepth" ? ray[1] : name == "speculardepth" ? ray[2] : ray[3];
    else
        return 0;
    return 1;
}

float rayinfo(string name; output string answer)
{
    matrix ray = __ray();
    if (name == "type")
        answer = ray[4] == SPECULAR ? "specular" : ray[4] == DIFFUSE ? "diffuse"
               : ray[4] == TRANSMISSION ? "transmission" : "camera";
    else if (name == "label")
        answer = __text(ray[5]);
    return name == "type" || name == "label";
}

float rayinfo(string name; output vector answer)
{
    answer = name == "origin" ? __position() - I : name == "direction" ? normalize(I) : answer;
    return name == "origin" || name == "direction";
}

/* BMRT's ray server, which takes rays in world space. The widespread header `rayserver.h` turns `trace`, `visibility`,
 * `rayhittest` and `fulltrace` into these for every other renderer. */
#define HERE(p) transform("world", "current", p)
#define WAY(d) vtransform("world", "current", d)
color rayserver(point from; vector way) { return color trace(HERE(from), WAY(way)); }
color rayserver(point from, to) { return visibility(HERE(from), HERE(to)); }
color rayserver_indirect(point p; normal n) { return indirectdiffuse(HERE(p), WAY(n)); }
float rayserver(point from; vector way; output point hit; output normal n)
{
    return rayhittest(HERE(from), WAY(way), hit, n);
}
float rayserver(point from; vector way; output color seen; output float reach; output point hit; output normal n;
                output point last_from; output vector last_way)
{
    return fulltrace(HERE(from), WAY(way), seen, reach, hit, n, last_from, last_way);
}

#define NO_CLOUDS(what) __failure(what " needs point clouds, which are not supported")
float bake3d(string file, channels; point p; normal n; ...any) { return NO_CLOUDS("`bake3d`"); }
float texture3d(string file; point p; normal n; ...any) { return NO_CLOUDS("`texture3d`"); }
