/* Reflection and refraction by Fresnel's equations, for a closed shape whose normals point out. `eta` is the
 * index of refraction. Light is tinted by the surface's colour at each crossing, in the shadow too. */
surface glass(float eta = 1.5, Kr = 1, Kt = 1, Ks = 0.5, roughness = 0.05, blur = 0, samples = 4)
{
    normal Nf = faceforward(normalize(N), I);
    vector V = -normalize(I), R, T;
    float reflected, passed, is_shadow = isshadowray();
    /* A shadow ray goes straight on, so it leaves as easily as it came in. */
    fresnel(-V, Nf, is_shadow || I . Ng < 0 ? 1 / eta : eta, reflected, passed, R, T);
    Oi = is_shadow ? 1 - Cs * (Kt * passed) : 1;
    float rays = raylevel() == 0 ? samples : 1;
    Ci = Ks * specular(Nf, V, roughness)
       + (Kr * reflected) * trace(P, R, "samplecone", blur, "samples", rays)
       + (Kt * passed) * Cs * trace(P, T, "samplecone", blur, "samples", rays);
}
