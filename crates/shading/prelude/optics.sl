/* Refraction, and the rarer operations on points and matrices. */

/* The distance from q to the segment from a to b. */
float ptlined(point a, b, q)
{
    vector along = b - a;
    return distance(q, a + along * clamp((q - a) . along / max(along . along, 1e-30), 0, 1));
}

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
