/* Two colours mixed by noise: plaster, tarnish or, when the noise is stretched, the grain of wood. */
surface mottle(color dark = 0, light = 1; float stretch = 1, size = 1)
{
    point p = transform("world", P) / size * vector(1 / stretch, 1, 1);
    float sum = 0, i;
    for (i = 0; i < 4; i += 1)
        sum += pow(0.7, i) * (float noise(p * pow(2.6, i)) - 0.5);
    Ci = mix(dark, light, smoothstep(-0.45, 0.45, sum));
}
