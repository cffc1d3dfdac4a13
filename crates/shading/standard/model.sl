/* The metal-and-roughness material of model files. Each map multiplies the value before it. */

float model_wrapped(float x; string wrap)
{
    float margin = 1e-3;
    if (wrap == "clamp")
        return clamp(x, margin, 1 - margin);
    if (wrap == "mirror")
        return clamp(1 - abs(mod(x, 2) - 1), margin, 1 - margin);
    return x;
}

float model_linear(float x)
{
    return x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4);
}

color model_srgb(string map; float x, y)
{
    if (map == "")
        return color 1;
    color stored = color texture(map, x, y);
    return color(model_linear(stored[0]), model_linear(stored[1]), model_linear(stored[2]));
}

surface model(color basecolor = 1; string colormap = "";
              float opacity = 1; string opacitymap = ""; float opacitychannel = 0, cutoff = -1;
              float roughness = 0.55, metallic = 0; string finishmap = "";
              color emission = 0; string emissionmap = "";
              string normalmap = "", wrap = "periodic";
              float transmission = 0, ior = 1.5, unlit = 0)
{
    float x = model_wrapped(s, wrap), y = model_wrapped(t, wrap);
    color paint = Cs * basecolor * model_srgb(colormap, x, y);
    float cover = opacity;
    if (opacitymap != "")
        cover *= float texture(opacitymap[opacitychannel], x, y, "fill", 1);
    if (cutoff >= 0)
        cover = step(cutoff, cover);
    float rough = roughness, metal = metallic;
    if (finishmap != "") {
        color finish = color texture(finishmap, x, y);
        rough *= finish[1];
        metal *= finish[2];
    }

    vector V = -normalize(I);
    normal Nf = normalize(N);
    if (normalmap != "") {
        color bent = 2 * color texture(normalmap, x, y) - 1;
        float hand = sign(Du(s) * Dv(t) - Dv(s) * Du(t));
        vector right = hand * (Du(P) * Dv(t) - Dv(P) * Du(t));
        vector up = hand * (Du(P) * Dv(s) - Dv(P) * Du(s));
        right = normalize(right - Nf * (Nf . right));
        up = normalize(up - Nf * (Nf . up));
        Nf = normalize(right * bent[0] + up * bent[1] + Nf * bent[2]);
    }
    Nf = faceforward(Nf, I);

    /* GGX with Schlick's Fresnel term and Kelemen's visibility. `Cl` is irradiance over pi. */
    color headon = mix(color pow((ior - 1) / (ior + 1), 2), paint, metal);
    float width2 = max(pow(rough, 4), 1e-4);
    color gloss = 0;
    illuminance(P, Nf, PI / 2) {
        vector Ln = normalize(L), H = normalize(Ln + V);
        float along = Nf . H, across = max(Ln . H, 0.1), away = 1 - across;
        float spread = along * along * (width2 - 1) + 1;
        color reflected = mix(headon, color 1, away * away * away * away * away);
        gloss += Cl * reflected * ((Nf . Ln) * width2 / (4 * spread * spread * across * across));
    }
    /* A metal has no surroundings to mirror, so some diffuse light stands in for them. */
    color light = ambient() + diffuse(Nf) * (1 - 0.6 * metal);
    float solid = 1 - 0.85 * transmission * (1 - metal);
    Oi = Os * cover * solid;
    if (unlit != 0)
        Ci = Oi * paint;
    else
        Ci = Oi * paint * light + Os * cover * (gloss + emission * model_srgb(emissionmap, x, y));
}
