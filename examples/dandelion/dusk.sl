/* A backdrop: the glow of a low sun, fading into the shade of a wood. */
surface dusk(point sun = (0, 0, 0))
{
    float away = distance(P, sun) / length(I) + 0.06 * (float noise(P / 4) - 0.5);
    Ci = spline("bspline", away / 0.75, color(9, 7, 3), color(3, 2, 0.7), color(0.8, 0.33, 0.05), color(0.2, 0.105, 0.03),
                color(0.04, 0.055, 0.04), color(0.008, 0.035, 0.045), color(0.003, 0.018, 0.032), color(0.002, 0.01, 0.02),
                color(0.001, 0.005, 0.012), color(0.001, 0.005, 0.012));
}
