displacement input(float f = 0.5, given = 1, a[3] = {1, 2, 3}, any[] = {4}; color c = color "hsv" (0.5, 1, 1); point p = point "world" (0, 1, 0);
    matrix m = 1; string word = "tile.tex", words[2] = {"a", "b"}; output varying float g = 0)
{
    P += 0.1 * normalize(N) * float noise(P * 3) + Du(u) * 0.01;
    if (u > 0.5) P[0] += 0.1 * given * float texture(word);
    N = calculatenormal(P);
}
