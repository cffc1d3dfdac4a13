/* Moves the surface along its normal by a texture, measured in shader space. */
displacement bumpy(float Km = 1, amplitude = 1; string texturename = "")
{
    if (texturename != "") {
        normal n = normalize(N);
        P += Km * amplitude * float texture(texturename) / length(vtransform("shader", n)) * n;
        N = calculatenormal(P);
    }
}
