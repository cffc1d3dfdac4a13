/* A fibre, after Kajiya and Kay: it scatters light into a cone round itself, and most of it onwards. */
surface silk(float Kd = 0.1, sheen = 0.7, glow = 2)
{
    vector along = normalize(dPdv), view = normalize(I);
    color light = ambient();
    illuminance(P) {
        vector way = normalize(L);
        float cone = exp(-14 * pow(along . way - along . view, 2));
        light += Cl * (Kd * length(along ^ way) + cone * (sheen + glow * pow(max(way . view, 0), 4)));
    }
    Ci = Cs * light;
}
