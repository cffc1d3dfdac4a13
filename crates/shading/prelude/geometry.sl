/* Vectors, matrices and coordinate systems. Here alone a matrix may be indexed, from 0 to 15. */

float xcomp(point p) { return p[0]; }
float ycomp(point p) { return p[1]; }
float zcomp(point p) { return p[2]; }
float comp(point p; float index) { return p[index]; }
float comp(matrix m; float row, column) { return m[4 * floor(row) + column]; }
void setxcomp(output point p; float x) { p[0] = x; }
void setycomp(output point p; float y) { p[1] = y; }
void setzcomp(output point p; float z) { p[2] = z; }
void setcomp(output point p; float index, value) { p[index] = value; }
void setcomp(output matrix m; float row, column, value) { m[4 * floor(row) + column] = value; }

vector normalize(vector a);
float length(vector a) { return sqrt(a . a); }
float distance(point a, b) { return length(a - b); }

/* The distance from q to the segment from a to b. */
float ptlined(point a, b, q)
{
    vector along = b - a;
    return distance(q, a + along * clamp((q - a) . along / max(along . along, 1e-30), 0, 1));
}

vector faceforward(vector n, incident, reference) { return (incident . reference > 0 ? -1 : 1) * n; }
vector faceforward(vector n, incident) { return faceforward(n, incident, Ng); }
vector reflect(vector incident, n) { return incident - 2 * (incident . n) * n; }

vector refract(vector incident, n; float eta)
{
    float cosine = incident . n, k = 1 - eta * eta * (1 - cosine * cosine);
    return k < 0 ? 0 : eta * incident - (eta * cosine + sqrt(k)) * n;
}

void fresnel(vector incident, n; float eta; output float Kr, Kt)
{
    float outer = abs(normalize(incident) . normalize(n));
    float k = 1 - eta * eta * (1 - outer * outer), inner = sqrt(k);
    float across = (eta * outer - inner) / (eta * outer + inner);
    float along = (outer - eta * inner) / (outer + eta * inner);
    Kr = k > 0 ? (across * across + along * along) / 2 : 1;
    Kt = 1 - Kr;
}

void fresnel(vector incident, n; float eta; output float Kr, Kt; output vector R, T)
{
    vector reflected = reflect(incident, n), refracted = refract(incident, n, eta);
    fresnel(incident, n, eta, Kr, Kt);
    R = reflected;
    T = refracted;
}

float __orientation();
float __clipping(float far);

float area(point p) { return length(Du(p) ^ Dv(p)) * abs(du * dv); }
float area(point p; string measure) { return area(p); }
normal calculatenormal(point p) { return __orientation() * (Du(p) ^ Dv(p)); }
float depth(point p) { return (p[2] - __clipping(0)) / (__clipping(1) - __clipping(0)); }

matrix __between(string from, to);

vector vtransform(matrix m; vector a)
{
    return ((m[0], m[4], m[8]) . a, (m[1], m[5], m[9]) . a, (m[2], m[6], m[10]) . a);
}

point transform(matrix m; point p)
{
    return (vtransform(m, p) + (m[12], m[13], m[14])) / ((m[3], m[7], m[11]) . p + m[15]);
}

/* Transforms a normal by the matrix whose inverse is given. */
normal __ntransform(matrix m; normal n)
{
    return ((m[0], m[1], m[2]) . n, (m[4], m[5], m[6]) . n, (m[8], m[9], m[10]) . n);
}

normal ntransform(matrix m; normal n) { return __ntransform(1 / m, n); }
point transform(string from, to; point p) { return transform(__between(from, to), p); }
vector vtransform(string from, to; vector a) { return vtransform(__between(from, to), a); }
normal ntransform(string from, to; normal n) { return __ntransform(__between(to, from), n); }
matrix mtransform(string from, to; matrix m) { return m * __between(from, to); }
matrix mtransform(string to; matrix m) { return mtransform("current", to, m); }

/* `__from_space` is what a cast with a space means, as in `point "world" (0, 1, 0)`. */
#define SPACES(T, F) \
    T F(string to; T x) { return F("current", to, x); } \
    T F(string from; matrix m; T x) { return F(m, F(from, "current", x)); } \
    T __from_space(string from; T x) { return F(from, "current", x); }
SPACES(point, transform) SPACES(vector, vtransform) SPACES(normal, ntransform)
matrix __from_space(string space; matrix m) { return __between("current", space) * m; }

float determinant(matrix m)
{
    vector a = (m[0], m[1], m[2]), b = (m[4], m[5], m[6]), c = (m[8], m[9], m[10]), d = (m[12], m[13], m[14]);
    return (a ^ b) . (m[15] * c - m[11] * d) + (c ^ d) . (m[7] * a - m[3] * b);
}

/* Like the requests of the same names, these act on a point before m does. */
matrix translate(matrix m; vector by) { return (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, by[0], by[1], by[2], 1) * m; }
matrix scale(matrix m; vector by) { return (by[0], 0, 0, 0, 0, by[1], 0, 0, 0, 0, by[2], 0, 0, 0, 0, 1) * m; }

matrix rotate(matrix m; float angle; vector axis)
{
    vector a = normalize(axis), b = sin(angle) * a;
    float c = cos(angle);
    vector x = (1 - c) * a[0] * a + (c, b[2], -b[1]);
    vector y = (1 - c) * a[1] * a + (-b[2], c, b[0]);
    vector z = (1 - c) * a[2] * a + (b[1], -b[0], c);
    return (x[0], x[1], x[2], 0, y[0], y[1], y[2], 0, z[0], z[1], z[2], 0, 0, 0, 0, 1) * m;
}

point rotate(point q; float angle; point a, b) { return a + vtransform(rotate(matrix 1, angle, b - a), q - a); }

