/* Textures, environments and shadow maps. A look-up filters over a parallelogram, given as its
 * centre and its two sides. */

#define LOOKUP string name; float channel, fill, swidth, twidth, samples; string filter; \
    float sblur, tblur, bias; vector center, first, second
#define SETTINGS ...named float channel = 0, fill = 0, width = 1, swidth = width, twidth = width, \
    samples = 1, blur = 0, sblur = blur, tblur = blur, bias = -1; string filter = ""
#define PASS name, channel, fill, swidth, twidth, samples, filter, sblur, tblur, bias
#define AROUND(p) p, Du(p) * du, Dv(p) * dv
/* The corners may come in rows or in a ring; the two longer of the three ways to halve them are the sides. */
#define WITHIN(a, b, c, d) (a + b + c + d) / 4, __side(a, b, c, d, 0), __side(a, b, c, d, 1)

vector __side(vector a, b, c, d; float second)
{
    vector rows = (c + d - a - b) / 2, columns = (b + d - a - c) / 2, ring = (b + c - a - d) / 2;
    float is_ring = ring . ring > columns . columns;
    if (second == 0)
        return is_ring ? ring : columns;
    vector other = is_ring ? columns : ring;
    return other . other > rows . rows ? other : rows;
}

/* "raytrace" in place of a map's name casts rays, in a cone whose half-angle follows from the blur. */
#define TRACED(unit) float samplecone = max(sblur, tblur) * unit; RAY_SETTINGS
#define TRACED_float(F, where) comp(F(where, samplecone, samples, RAY_PASS), min(channel, 2))
#define TRACED_color(F, where) F(where, samplecone, samples, RAY_PASS)

#define MAPS(T) \
    T __texture(LOOKUP); \
    T __environment(LOOKUP); \
    T texture(string name; SETTINGS) { vector p = (s, t, 0); return __texture(PASS, AROUND(p)); } \
    T texture(string name; float x, y; SETTINGS) { vector p = (x, y, 0); return __texture(PASS, AROUND(p)); } \
    T texture(string name; float s1, t1, s2, t2, s3, t3, s4, t4; SETTINGS) { \
        vector a = (s1, t1, 0), b = (s2, t2, 0), c = (s3, t3, 0), d = (s4, t4, 0); \
        return __texture(PASS, WITHIN(a, b, c, d)); \
    } \
    T environment(string name; vector p; SETTINGS; TRACED(PI / 2)) { \
        return name == "raytrace" ? TRACED_##T(__traced_environment, p) : T __environment(PASS, AROUND(p)); \
    } \
    T environment(string name; vector a, b, c, d; SETTINGS; TRACED(PI / 2)) { \
        return name == "raytrace" ? TRACED_##T(__traced_environment, a + b + c + d) \
                                  : T __environment(PASS, WITHIN(a, b, c, d)); \
    }
MAPS(float) MAPS(color)

/* The bias of Option "shadow". */
float __bias()
{
    float low = 0, high = 0, bias;
    option("shadow:bias0", low);
    option("shadow:bias1", high);
    bias = (low + high) / 2;
    option("shadow:bias", bias);
    return bias;
}

#define SHADOW_SETTINGS ...named float channel = 0, fill = 0, width = 1, swidth = width, twidth = width, \
    samples = 16, blur = 0, sblur = blur, tblur = blur, bias0 = __bias(), bias1 = bias0, \
    bias = (bias0 + bias1) / 2; string filter = ""

float __grey(color c) { return (c[0] + c[1] + c[2]) / 3; }
#define SHADOW_float(p) __grey(TRACED_color(__traced_shadow, p))
#define SHADOW_color(p) TRACED_color(__traced_shadow, p)

#define SHADOWS(T) \
    T __shadow(LOOKUP); \
    T shadow(string name; point p; SHADOW_SETTINGS; TRACED(1)) { \
        return name == "raytrace" ? SHADOW_##T(p) : T __shadow(PASS, AROUND(p)); \
    } \
    T shadow(string name; point a, b, c, d; SHADOW_SETTINGS; TRACED(1)) { \
        return name == "raytrace" ? SHADOW_##T((a + b + c + d) / 4) : T __shadow(PASS, WITHIN(a, b, c, d)); \
    }
SHADOWS(float) SHADOWS(color)
