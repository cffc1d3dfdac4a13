/* Rolls off the highlights and darkens the corners. */
imager film(float exposure = 1)
{
    float corner = pow(u - 0.5, 2) + pow(v - 0.5, 2);
    Ci = pow(1 - exp(-exposure * (1 - 0.6 * corner) * Ci), 1.2);
}
