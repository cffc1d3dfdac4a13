/* The blue hour. The air glows round the lamps, which is a blurred picture of them. */
surface night(string lamps = "")
{
    vector way = normalize(vtransform("world", I));
    float up = abs(way[1]), cloud = smoothstep(0.4, 0.8, noise(point(2.5 * way[0], 16 * up, 0.5)));
    Ci = color(0.002, 0.005, 0.022) + color(0.015, 0.055, 0.19) * exp(-7 * up)
       + color(0.42, 0.11, 0.035) * (0.5 + cloud) * exp(-24 * up - 2.4 * way[0]);
    point at = transform("NDC", P);
    Ci += 0.1 * color texture(lamps, at[0], at[1], "blur", 0.03, "samples", 16)
        + 0.14 * color texture(lamps, at[0], at[1], "blur", 0.14, "samples", 16);
}
