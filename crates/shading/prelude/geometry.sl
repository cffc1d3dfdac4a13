/* Vectors, matrices and coordinate systems. In the prelude alone a matrix may be indexed, from 0 to 15. */

float xcomp(point p) { return p[0]; }
float ycomp(point p) { return p[1]; }
float zcomp(point p) { return p[2]; }
float comp(point p; float index) { return p[index]; }
float comp(color c; float index) { return c[index]; }
float comp(matrix m; float row, column) { return m[4 * floor(row) + column]; }
void setxcomp(output point p; float x) { p[0] = x; }
void setycomp(output point p; float y) { p[1] = y; }
void setzcomp(output point p; float z) { p[2] = z; }
void setcomp(output point p; float index, value) { p[index] = value; }
void setcomp(output color c; float index, value) { c[index] = value; }
void setcomp(output matrix m; float row, column, value) { m[4 * floor(row) + column] = value; }

vector normalize(vector a);
float length(vector a) { return sqrt(a . a); }
float distance(point a, b) { return length(a - b); }

vector faceforward(vector n, incident, reference) { return (incident . reference > 0 ? -1 : 1) * n; }
vector faceforward(vector n, incident) { return faceforward(n, incident, Ng); }
vector reflect(vector incident, n) { return incident - 2 * (incident . n) * n; }

float __clipping(float far);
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
