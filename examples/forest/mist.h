/* The light of the air in a direction of unit length in world space: cool, but golden towards the sun. */
color air(vector way)
{
    float away = 1 - way . normalize(vector(-0.42, 0.1, 1));
    return color(0.2, 0.4, 0.62) + color(1.8, 0.95, 0.1) * exp(-11 * away) + color(2, 1.4, 0.7) * exp(-70 * away);
}
