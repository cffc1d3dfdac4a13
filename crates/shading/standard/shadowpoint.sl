/* A point light with a shadow map for each direction along the axes of world space. */
light shadowpoint(float intensity = 1; color lightcolor = 1;
                  point from = point "shader" (0, 0, 0);
                  string sfpx = "", sfnx = "", sfpy = "", sfny = "", sfpz = "", sfnz = "";
                  float samples = 16, width = 1, blur = 0)
{
    illuminate(from) {
        vector way = vtransform("world", L), size = abs(way);
        string map = size[0] > max(size[1], size[2]) ? (way[0] > 0 ? sfpx : sfnx)
                   : size[1] > size[2] ? (way[1] > 0 ? sfpy : sfny) : (way[2] > 0 ? sfpz : sfnz);
        Cl = intensity * lightcolor * (1 / L . L);
        Cl *= 1 - shadow(map, Ps, "samples", samples, "width", width, "blur", blur);
    }
}
