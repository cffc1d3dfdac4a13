/* Questions to the other shaders and to the renderer, and the standard light loops. */

#define QUERY(F) float F(string name; ...any);
QUERY(surface) QUERY(displacement) QUERY(lightsource) QUERY(atmosphere) QUERY(incident) QUERY(opposite)
QUERY(option) QUERY(attribute) QUERY(rendererinfo)
float textureinfo(string map, name; ...any);
string shadername();
string shadername(string kind);

/* Whether a light is being run for a point on its own surface. */
float isarealight();

color ambient();

/* What is left of the current light after a switch such as `__nondiffuse`. */
float __share(string switch)
{
    float off = 0;
    lightsource(switch, off);
    return 1 - off;
}

color diffuse(normal n)
{
    color sum = 0;
    illuminance(P, n, PI / 2)
        sum += Cl * (__share("__nondiffuse") * (normalize(L) . n));
    return sum;
}

color specularbrdf(vector light; normal n; vector view; float roughness)
{
    return pow(max(0, n . normalize(light + view)), 8 / roughness);
}

color specular(normal n; vector view; float roughness)
{
    color sum = 0;
    illuminance(P, n, PI / 2)
        sum += Cl * (__share("__nonspecular") * specularbrdf(normalize(L), n, view, roughness));
    return sum;
}

color phong(normal n; vector view; float size)
{
    color sum = 0;
    vector mirrored = reflect(-normalize(view), normalize(n));
    illuminance(P, n, PI / 2)
        sum += Cl * (__share("__nonspecular") * pow(max(0, mirrored . normalize(L)), size));
    return sum;
}
