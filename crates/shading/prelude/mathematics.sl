/* The built-in functions. One without a body is an intrinsic, which the compiler knows by name.
 * Only these files may end a parameter list with `...`:
 *   ...any    further values of any type
 *   ...more   further values like the last
 *   ...named  pairs of a name and a value, for the parameters that follow; other names are ignored
 */

#define TRIPLES(F) F(color) F(point) F(vector)
#define NUMBERS(F) F(float) TRIPLES(F)

/* Reports the message if the result, which is zero, is needed. */
float __error(string message);
/* The same, whether or not the result is needed. */
float __failure(string message);

float sin(float angle);
float cos(float angle);
float atan(float y, x);
float log(float x);
float smoothstep(float low, high, x);

#define COMPONENTWISE(T) \
    T abs(T x); T floor(T x); T sqrt(T x); T exp(T x); T pow(T x, y); T mod(T a, b); \
    T min(T a, b; ...more); T max(T a, b; ...more); T mix(T x, y, share); \
    T clamp(T x, low, high); \
    T ceil(T x) { return -floor(-x); } \
    T round(T x) { return floor(x + 0.5); }
NUMBERS(COMPONENTWISE)

float radians(float angle) { return angle * (PI / 180); }
float degrees(float angle) { return angle * (180 / PI); }
float tan(float angle) { return sin(angle) / cos(angle); }
float atan(float slope) { return atan(slope, 1); }
float asin(float x) { return atan(x, sqrt((1 - x) * (1 + x))); }
float acos(float x) { return atan(sqrt((1 - x) * (1 + x)), x); }
float inversesqrt(float x) { return 1 / sqrt(x); }
float log(float x, base) { return log(x) / log(base); }
float sign(float x) { return x < 0 ? -1 : x > 0; }
float step(float edge, x) { return x >= edge; }

#define PATTERNS(T) \
    T random(); \
    T noise(float x); T noise(float x, y); T noise(point p); T noise(point p; float w); \
    T cellnoise(float x); T cellnoise(float x, y); T cellnoise(point p); T cellnoise(point p; float w); \
    T pnoise(float x, period); T pnoise(float x, y, a, b); T pnoise(point p, period); \
    T pnoise(point p; float w; point period; float d); \
    T spline(float x; T a, b, c, d; ...more); T spline(float x; T knots[]); \
    T spline(string basis; float x; T a, b, c, d; ...more); T spline(string basis; float x; T knots[]);
NUMBERS(PATTERNS)

#define DERIVATIVES(T) \
    T Du(T x); T Dv(T x); \
    T Deriv(T x; float by) { \
        float a = Du(by), b = Dv(by); \
        return (a == 0 ? 0 : Du(x) / a) + (b == 0 ? 0 : Dv(x) / b); \
    }
DERIVATIVES(float) DERIVATIVES(color) DERIVATIVES(vector)

/* The share of a filter, as wide as the range from a to b, that lies above the edge. */
float __filtered(float edge, a, b, width; string filter)
{
    float size = abs(b - a) * width, x = ((a + b) / 2 - edge) / size, y = min(abs(x), 2), half;
    if (filter == "box")
        half = min(y, 0.5);
    else if (filter == "triangle")
        half = y < 1 ? y - y * y / 2 : 0.5;
    else if (filter == "gaussian")
        half = sqrt(1 - exp(-8 / PI * x * x)) / 2;
    else if (y < 1)
        half = y + y * y * y * (0.375 * y - 2.5 / 3);
    else
        half = y * (2 + y * (-2 + y * (2.5 / 3 - y / 8))) - 1 / 6;
    return size > 0 ? 0.5 + sign(x) * half : step(edge, a);
}

#define FILTER ...named float width = 1, swidth = width; string filter = ""
float filterstep(float edge, a, b; FILTER) { return __filtered(edge, a, b, swidth, filter); }
float filterstep(float edge, x; FILTER)
{
    float reach = (abs(Du(x) * du) + abs(Dv(x) * dv)) / 2;
    return __filtered(edge, x - reach, x + reach, swidth, filter);
}

string concat(string first; ...more);
string format(string pattern; ...any);
void printf(string pattern; ...any);
float match(string pattern, subject);

#define LENGTH(T) float arraylength(T array[]);
NUMBERS(LENGTH) LENGTH(matrix) LENGTH(string)

