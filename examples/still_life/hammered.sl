/* A height for a bump map: round dents, one to each cell of space. */
surface hammered(float size = 0.14)
{
    point p = transform("object", P) / size;
    float nearest = 1, i, j, k;
    for (i = 0; i < 2; i += 1) for (j = 0; j < 2; j += 1) for (k = 0; k < 2; k += 1) {
        point cell = floor(p - 0.5) + vector(i, j, k);
        nearest = min(nearest, distance(p, cell + 0.25 + 0.5 * vector cellnoise(cell)));
    }
    Ci = nearest * nearest;
}
