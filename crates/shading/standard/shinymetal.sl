/* Metal that mirrors an environment map, which is aligned with world space, or with "raytrace" the scene. */
surface shinymetal(float Ka = 1, Ks = 1, Kr = 1, roughness = 0.1; string texturename = "")
{
    normal Nf = faceforward(normalize(N), I);
    color mirrored = 0;
    if (texturename == "raytrace")
        mirrored = Kr * trace(P, reflect(I, Nf));
    else if (texturename != "")
        mirrored = Kr * color environment(texturename, vtransform("world", reflect(I, Nf)));
    Oi = Os;
    Ci = Os * Cs * (Ka * ambient() + Ks * specular(Nf, -normalize(I), roughness) + mirrored);
}
