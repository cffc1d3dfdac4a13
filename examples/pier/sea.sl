/* Calm water under a long exposure: the picture of the pier, upside down about the waterline and smeared. */
surface sea(string pier = ""; float distance = 120)
{
    point p = transform("world", P), at = transform("NDC", P);
    float waterline = ycomp(transform("world", "NDC", point(0, 0, distance))), below = at[1] - waterline;
    float ripple = float noise(p * vector(0.25, 1, 1.3)) + float noise(p * vector(0.05, 1, 0.25)) - 1;
    float y = waterline - abs(below) * (1.45 + 0.9 * ripple);
    color seen = texture(pier, at[0] + 0.025 * below * ripple, y, "width", 0, "sblur", 0.001, "tblur", 0.04 + 0.9 * abs(below));
    float up = -ycomp(normalize(vtransform("world", I)));
    color sky = color(0.005, 0.016, 0.06) + color(0.16, 0.06, 0.05) * exp(-26 * up - 2.4 * (at[0] - 0.5));
    Ci = (sky + 0.55 * seen * step(0, below)) * (1 + 0.5 * ripple) * exp(-3 * up);
}
