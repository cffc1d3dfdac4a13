/* Foliage: light passes through it, and little of the sky reaches the foot of a tree. */
surface needles()
{
    float height = ycomp(transform("object", P));
    color light = ambient() * (0.15 + height);
    illuminance(P)
        light += Cl * (0.3 + 0.7 * pow(max(normalize(L) . normalize(I), 0), 2));
    Ci = Cs * light;
}
