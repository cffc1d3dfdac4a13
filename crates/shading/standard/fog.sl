/* Fades to a background exponentially with the distance from the eye. */
volume fog(float distance = 1; color background = 0)
{
    float share = 1 - exp(-length(I) / distance);
    Ci = mix(Ci, background, share);
    Oi = mix(Oi, color 1, share);
}
