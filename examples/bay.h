/* What the bay's shaders share. Everything is in world space: metres, y up, the water at y = 0. */

#define SUN normalize(vector(0.36, 0.105, 1))

/* Noise from -1 to 1, summed over octaves. Those finer than `width` fade out, so it cannot alias. */
float fractal(point p; float octaves, width)
{
    float sum = 0, size = 1, i;
    for (i = 0; i < octaves; i += 1) {
        sum += size * (2 * float noise(p / size + 7.3 * i) - 1) * (1 - smoothstep(0.3, 0.9, width / size));
        size *= 0.49;
    }
    return sum;
}

/* The cloudless sky in a direction of unit length. */
color air(vector way)
{
    float up = max(way[1], 0), away = 1 - way . SUN;
    color horizon = mix(color(0.62, 0.36, 0.33), color(1.5, 0.62, 0.16), exp(-5 * away));
    color above = mix(color(0.035, 0.12, 0.30), color(0.36, 0.46, 0.52), exp(-5 * up));
    return mix(above, horizon, exp(-11 * up))
         + color(1, 0.48, 0.13) * (0.5 * exp(-35 * away) + 2.2 * exp(-500 * away));
}

/* The sun's disc. */
color sun(vector way)
{
    return color(30, 20, 9) * (1 - smoothstep(0.008, 0.014, length(way - SUN)));
}
