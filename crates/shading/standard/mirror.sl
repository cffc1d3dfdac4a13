/* Traced reflection, tinted by the surface's colour. `blur` is the half-angle of the cone of rays,
 * which only the points that the camera sees divide among `samples`. */
surface mirror(float Ka = 0, Kd = 0, Ks = 0.5, Kr = 0.9, roughness = 0.05, blur = 0, samples = 16)
{
    normal Nf = faceforward(normalize(N), I);
    vector V = -normalize(I);
    color mirrored = trace(P, reflect(-V, Nf), "samplecone", blur, "samples", raylevel() == 0 ? samples : 1);
    Oi = Os;
    Ci = Os * Cs * (Ka * ambient() + Kd * diffuse(Nf) + Ks * specular(Nf, V, roughness) + Kr * mirrored);
}
