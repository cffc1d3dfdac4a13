/* A cone of light with a soft edge. */
light spotlight(float intensity = 1; color lightcolor = 1;
                point from = point "shader" (0, 0, 0), to = point "shader" (0, 0, 1);
                float coneangle = radians(30), conedeltaangle = radians(5), beamdistribution = 2)
{
    vector axis = normalize(to - from);
    illuminate(from, axis, coneangle) {
        float cosine = normalize(L) . axis;
        float edge = smoothstep(cos(coneangle), cos(coneangle - conedeltaangle), cosine);
        Cl = intensity * lightcolor * (edge * pow(cosine, beamdistribution) / L . L);
    }
}
