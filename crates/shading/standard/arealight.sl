/* The light of an area source, gathered at the origin of the shader's space. */
light arealight(float intensity = 1; color lightcolor = 1)
{
    illuminate(P)
        Cl = intensity * lightcolor * (1 / L . L);
}
