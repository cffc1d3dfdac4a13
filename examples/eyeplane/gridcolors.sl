/* A random colour for each grid, to show how a surface was split. */
surface gridcolors()
{
    uniform float hue = random();
    Oi = Os;
    Ci = Os * color "hsv" (hue, 0.45, 1) * (0.35 + 0.65 * abs(normalize(N) . normalize(vector(0.4, 1, -0.3))));
}
