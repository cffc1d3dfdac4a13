/* A half sphere of this radius: its height at a distance from its centre. */
float dome(float distance, radius)
{
    return sqrt(radius * radius - distance * distance);
}

/* Beads strewn through space, one to each unit cell. Gives the height of the highest at p, and a random colour for it. */
float beads(point p; output color which)
{
    float height = 0, i, j, k;
    for (i = 0; i < 2; i += 1) for (j = 0; j < 2; j += 1) for (k = 0; k < 2; k += 1) {
        point cell = floor(p - 0.5) + vector(i, j, k) + 0.5;
        color luck = cellnoise(cell);
        float bead = dome(distance(p, cell + 0.5 * (vector cellnoise(cell + 17) - 0.5)), 0.4 + 0.25 * luck[0]);
        which = bead > height ? luck : which;
        height = max(height, bead);
    }
    return height;
}
