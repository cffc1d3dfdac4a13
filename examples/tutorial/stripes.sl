/* Glossy paint with stripes from pole to pole. */
surface stripes(float count = 8; color paint = (0.9, 0.75, 0.5))
{
    normal Nf = faceforward(normalize(N), I);
    color base = mix(Cs, paint, filterstep(0.3, cos(2 * PI * count * u)));
    Ci = base * (ambient() + diffuse(Nf)) + 0.4 * specular(Nf, -normalize(I), 0.1);
}
