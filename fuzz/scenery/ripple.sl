displacement ripple(float height = 0.1, frequency = 5)
{
    P += height * sin(frequency * (u + float noise(transform("object", P)))) * normalize(N);
    N = calculatenormal(P);
}
