/* A bright star as a telescope shows it, with a halo and four spikes. It fills the unit disc. */
surface flare()
{
    point p = transform("object", P);
    float r = length(p), spikes = exp(-110 * min(abs(p[0]), abs(p[1])));
    Ci = Cs * (1 - r) * (1 - r) * (0.012 / (r * r + 0.0005) + 2 * spikes);
    Oi = 0;
}
