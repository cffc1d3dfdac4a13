/* Turns an ellipsoid into a hill or a rock: creases at every scale from `size` down, and trees
   of the height `trees` in the hollows. The surface shader can ask where they grow. */
displacement erode(float size = 1, height = 0.3, octaves = 7, roughness = 0.5, trees = 0;
                   output varying float hollow = 0)
{
    point world = transform("world", P), p = world / size;
    float sum = 0, weight = 1, i;
    for (i = 0; i < octaves; i += 1) {
        sum += weight * (abs(2 * float noise(p) - 1) - 0.25);
        weight *= roughness;
        p = 2.07 * p + 3.1;
    }
    float crowns = noise(world * 75 / size);
    hollow = smoothstep(0, 0.06, 0.3 * crowns - sum - 0.2);
    P += (height * sum + trees * hollow * hollow * crowns) * normalize(N);
    N = calculatenormal(P);
}
