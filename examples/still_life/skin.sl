/* The colour of a fruit: a blush on one side, and freckles. */
surface skin(color base = (0.5, 0.42, 0.04), blush = (0.5, 0.06, 0.015))
{
    point p = transform("object", P);
    float ripe = smoothstep(-0.3, 1.1, 1.6 * p[0] - 0.6 * p[2] + 0.6 * float noise(4 * p) + 0.25 * float noise(30 * p) - 0.2);
    float freckles = smoothstep(0.68, 0.8, noise(48 * p));
    Ci = mix(mix(base, blush, ripe), color(0.16, 0.08, 0.02), 0.6 * freckles);
}
