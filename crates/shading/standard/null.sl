/* No shading: the surface colour, unlit. */
surface null()
{
    Oi = Os;
    Ci = Os * Cs;
}
