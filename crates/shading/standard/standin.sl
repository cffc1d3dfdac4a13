/* Stands in for a Bxdf outside the path hider. With `headlight` it is lit from the eye. */
surface standin(color paint = 0.8, other = 0, Kd = 1, glow = 0;
                float Ks = 0, cover = 1, headlight = 0, tinted = 0, checked = 0, srgb = 0;
                float mapping[6] = {1, 0, 0, 1, 0, 0}; string texturename = "")
{
    normal Nf = faceforward(normalize(N), I);
    vector view = -normalize(I);
    float x = mapping[0] * s + mapping[2] * t + mapping[4];
    float y = mapping[1] * s + mapping[3] * t + mapping[5];
    color base = paint;
    if (tinted != 0)
        base *= Cs;
    if (checked != 0)
        base = mix(paint, other, mod(floor(2 * x) + floor(2 * y), 2));
    if (texturename != "") {
        /* The footprint is given, or it would span the picture where the coordinates wrap. */
        float x0 = mod(x, 1), y0 = mod(y, 1);
        float xu = Du(x) * du / 2, yu = Du(y) * du / 2, xv = Dv(x) * dv / 2, yv = Dv(y) * dv / 2;
        color stored = color texture(texturename, x0 - xu - xv, y0 - yu - yv, x0 + xu - xv, y0 + yu - yv,
                                     x0 - xu + xv, y0 - yu + yv, x0 + xu + xv, y0 + yu + yv);
        if (srgb != 0)
            stored = color(pow(stored[0], 2.2), pow(stored[1], 2.2), pow(stored[2], 2.2));
        base *= stored;
    }
    color light = ambient() + diffuse(Nf), shine = specular(Nf, view, 0.1);
    if (headlight != 0) {
        light += 0.2 + 0.8 * (Nf . view);
        shine += specularbrdf(view, Nf, view, 0.1);
    }
    Oi = Os * cover;
    Ci = Oi * (Kd * base * light + glow) + Os * Ks * shine;
}
