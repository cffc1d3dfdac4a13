/* Keeps each colour component from 0 to alpha, as premultiplied formats expect. */
imager clamptoalpha()
{
    Ci = clamp(Ci, 0, alpha);
}
