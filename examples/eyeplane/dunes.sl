/* Rolling ground, at most `height` above and below the surface. */
displacement dunes(float height = 0.5)
{
    P += height * (2 * float noise(transform("world", P) * 0.9) - 1) * normalize(N);
    N = calculatenormal(P);
}
