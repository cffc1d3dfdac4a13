/* Makes diffuse() 1 and specular() 0, so that the path hider can read a surface shader's albedo. */
light albedolight(output float __nonspecular = 1)
{
    solar(-faceforward(normalize(Ns), I), 0)
        Cl = 1;
}
