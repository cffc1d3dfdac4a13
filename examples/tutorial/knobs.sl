/* Rows of knobs that shrink towards the poles, as on a sea urchin. */
displacement knobs(float height = 0.1, columns = 20, rows = 14)
{
    float x = mod(columns * u + 0.5, 1) - 0.5, y = mod(rows * v, 1) - 0.5;
    float knob = 1 - smoothstep(0, 0.45, sqrt(x * x + y * y));
    P += height * sin(PI * v) * knob * normalize(N);
    N = calculatenormal(P);
}
