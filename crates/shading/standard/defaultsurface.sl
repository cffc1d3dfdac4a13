/* For objects that name no surface: lit from the eye, so that it shows without lights. */
surface defaultsurface(float Kd = 0.8, Ka = 0.2)
{
    float facing = normalize(N) . normalize(I);
    Oi = Os;
    Ci = Os * Cs * (Ka + Kd * facing * facing);
}
