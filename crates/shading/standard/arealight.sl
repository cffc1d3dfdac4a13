/* Each part of an area light's surface shines to the side of its normal, by Lambert's law. Without a
 * surface, this is a point light at the origin of the shader's space. */
light arealight(float intensity = 1; color lightcolor = 1)
{
    illuminate(P)
        Cl = intensity * lightcolor * ((isarealight() ? max(normalize(L) . N, 0) : 1) / L . L);
}
