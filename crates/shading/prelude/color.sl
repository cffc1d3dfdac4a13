/* Colour spaces. XYZ is that of the Rec. 709 primaries with a D65 white. */

/* The fully saturated colour of a hue. */
color __hue_color(float hue) { return clamp(abs(mod(6 * hue + color(0, 4, 2), 6) - 3) - 1, 0, 1); }

float __hue(color c; float high, range)
{
    float sixths = c[0] == high ? (c[1] - c[2]) / range
                 : c[1] == high ? 2 + (c[2] - c[0]) / range : 4 + (c[0] - c[1]) / range;
    return range > 0 ? mod(sixths / 6, 1) : 0;
}

color __unknown_space(color c) { return c + __error("there is no colour space of this name"); }

color __from_color_space(string space; color c)
{
    if (space == "rgb" || space == "RGB" || space == "")
        return c;
    if (space == "hsv" || space == "HSV")
        return c[2] * mix(color 1, __hue_color(c[0]), c[1]);
    if (space == "hsl" || space == "HSL")
        return c[2] + c[1] * (1 - abs(2 * c[2] - 1)) * (__hue_color(c[0]) - 0.5);
    if (space == "YIQ" || space == "yiq")
        return ((1, 0.95569, 0.61986) . c, (1, -0.27158, -0.64687) . c, (1, -1.10818, 1.70506) . c);
    color xyz = c;
    if (space == "xyY")
        xyz = c[1] == 0 ? 0 : color(c[0], c[1], 1 - c[0] - c[1]) * c[2] / c[1];
    else if (space != "XYZ" && space != "xyz")
        return __unknown_space(c);
    return ((3.240479, -1.537150, -0.498535) . xyz, (-0.969256, 1.875992, 0.041556) . xyz,
            (0.055648, -0.204043, 1.057311) . xyz);
}

color ctransform(string space; color c)
{
    if (space == "rgb" || space == "RGB" || space == "")
        return c;
    float high = max(c[0], c[1], c[2]), low = min(c[0], c[1], c[2]), range = high - low;
    if (space == "hsv" || space == "HSV")
        return (__hue(c, high, range), high > 0 ? range / high : 0, high);
    if (space == "hsl" || space == "HSL")
        return (__hue(c, high, range), range > 0 ? range / (1 - abs(high + low - 1)) : 0, (high + low) / 2);
    if (space == "YIQ" || space == "yiq")
        return ((0.299, 0.587, 0.114) . c, (0.596, -0.275, -0.321) . c, (0.212, -0.523, 0.311) . c);
    color xyz = ((0.412453, 0.357580, 0.180423) . c, (0.212671, 0.715160, 0.072169) . c,
                 (0.019334, 0.119193, 0.950227) . c);
    float sum = xyz . 1;
    if (space == "xyY")
        return sum == 0 ? 0 : color(xyz[0] / sum, xyz[1] / sum, xyz[1]);
    return space == "XYZ" || space == "xyz" ? xyz : __unknown_space(c);
}

color ctransform(string from, to; color c) { return ctransform(to, __from_color_space(from, c)); }
