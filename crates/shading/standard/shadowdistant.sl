/* Parallel light with a shadow map. */
light shadowdistant(float intensity = 1; color lightcolor = 1;
                    point from = point "shader" (0, 0, 0), to = point "shader" (0, 0, 1);
                    string shadowname = "", shadowfile = shadowname; float samples = 16, width = 1, blur = 0)
{
    solar(to - from, 0) {
        Cl = intensity * lightcolor;
        Cl *= 1 - shadow(shadowfile, Ps, "samples", samples, "width", width, "blur", blur);
    }
}
