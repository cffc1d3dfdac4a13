/* The colour of a cloth with blue stripes along both sides. */
surface linen()
{
    float side = abs(u - 0.5);
    float stripes = step(abs(side - 0.38), 0.022) + step(abs(abs(side - 0.38) - 0.042), 0.005);
    Ci = mix(color(0.75, 0.72, 0.66), color(0.05, 0.12, 0.3), stripes) * (0.8 + 0.4 * float noise(400 * u, 40 * v));
}
