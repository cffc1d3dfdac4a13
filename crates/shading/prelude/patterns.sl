/* Noise, splines, and what is measured between neighbouring points. */

#define PATTERNS(T) \
    T random(); \
    T noise(float x); T noise(float x, y); T noise(point p); T noise(point p; float w); \
    T cellnoise(float x); T cellnoise(float x, y); T cellnoise(point p); T cellnoise(point p; float w); \
    T pnoise(float x, period); T pnoise(float x, y, a, b); T pnoise(point p, period); \
    T pnoise(point p; float w; point period; float d); \
    T spline(float x; T a, b, c, d; ...more); T spline(float x; T knots[]); \
    T spline(string basis; float x; T a, b, c, d; ...more); T spline(string basis; float x; T knots[]);
NUMBERS(PATTERNS)

/* `Deriv` measures in the direction in which `by` grows fastest. */
#define DERIVATIVES(T) \
    T Du(T x); T Dv(T x); \
    T Deriv(T x; float by) { \
        float a = Du(by), b = Dv(by), square = a * a + b * b; \
        return square == 0 ? 0 : (Du(x) * a + Dv(x) * b) / square; \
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

float __orientation();
float area(point p) { return length(Du(p) ^ Dv(p)) * abs(du * dv); }
float area(point p; string measure) { return area(p); }
normal calculatenormal(point p) { return __orientation() * (Du(p) ^ Dv(p)); }
