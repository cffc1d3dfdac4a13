/* A striped tent with a lamp inside. */
surface canvas()
{
    float facing = abs(normalize(N) . normalize(I)), height = zcomp(transform("object", P));
    Ci = mix(Cs, color(1.1, 0.6, 0.22), filterstep(0, sin(24 * PI * u))) * (0.1 + facing) * exp(-0.5 * abs(height - 2));
}
