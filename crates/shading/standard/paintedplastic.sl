/* Plastic whose colour is multiplied by a texture. */
surface paintedplastic(float Ka = 1, Kd = 0.5, Ks = 0.5, roughness = 0.1; color specularcolor = 1;
                       string texturename = "")
{
    normal Nf = faceforward(normalize(N), I);
    color paint = Cs;
    if (texturename != "")
        paint *= color texture(texturename);
    Oi = Os;
    Ci = Os * (paint * (Ka * ambient() + Kd * diffuse(Nf))
               + specularcolor * Ks * specular(Nf, -normalize(I), roughness));
}
