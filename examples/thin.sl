/* Sails and grass, which glow when lit from behind. */
surface thin()
{
    normal Nf = faceforward(normalize(N), I);
    Ci = Cs * (ambient() + diffuse(Nf) + 0.3 * diffuse(-Nf));
}
