/* Numbers and strings. */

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

/* With this form, `mix(a, b, noise(P))` means grey noise. */
#define BLEND(T) T mix(T x, y; float share);
TRIPLES(BLEND)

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

string concat(string first; ...more);
string format(string pattern; ...any);
void printf(string pattern; ...any);
float match(string pattern, subject);

#define LENGTH(T) float arraylength(T array[]);
NUMBERS(LENGTH) LENGTH(matrix) LENGTH(string)
