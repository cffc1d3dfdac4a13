/* A sky that fades from the horizon upwards, for shiny things to reflect. */
surface dome(color horizon = (0.85, 0.8, 0.72), zenith = (0.06, 0.13, 0.3))
{
    Ci = mix(horizon, zenith, sqrt(max(ycomp(normalize(vtransform("world", I))), 0)));
}
