/* Fades to a background between two depths, which run from 0 at the near plane to 1 at the far one. */
volume depthcue(float mindistance = 0, maxdistance = 1; color background = 0)
{
    float share = clamp((depth(P) - mindistance) / (maxdistance - mindistance), 0, 1);
    Ci = mix(Ci, background, share);
    Oi = mix(Oi, color 1, share);
}
