/* Ray tracing and point clouds. Each call reports that it cannot be done, and gives what it would
 * if there were nothing to hit. */

#define NO_CLOUDS(what) __failure(what " needs point clouds, which are not supported")

float trace(point from; vector direction; ...named) { return 1e38 + NO_RAYS("`trace`"); }
color trace(point from; vector direction; ...named) { return NO_RAYS("`trace`"); }
color trace(point from; vector direction; output float reach) { reach = 1e38; return NO_RAYS("`trace`"); }
color transmission(point from, to; ...named) { return 1 + NO_RAYS("`transmission`"); }
color visibility(point from, to; ...named) { return 1 + NO_RAYS("`visibility`"); }
float occlusion(point p; normal n; float samples; ...named) { return NO_RAYS("`occlusion`"); }
float occlusion(point p; normal n; ...named) { return NO_RAYS("`occlusion`"); }
color indirectdiffuse(point p; normal n; float samples; ...named) { return NO_RAYS("`indirectdiffuse`"); }
color indirectdiffuse(point p; normal n; ...named) { return NO_RAYS("`indirectdiffuse`"); }
float rayhittest(point from; vector direction; ...any) { return 1e38 + NO_RAYS("`rayhittest`"); }

float fulltrace(point from; vector direction; output color seen; output float reach; ...any)
{
    seen = NO_RAYS("`fulltrace`");
    reach = 1e38 + seen[0];
    return reach;
}

/* The number of rays that a `gather` statement sends. */
float __gather(string category; point from; vector direction; float angle, samples; ...named)
{
    return samples + NO_RAYS("`gather`");
}

float bake3d(string file, channels; point p; normal n; ...any) { return NO_CLOUDS("`bake3d`"); }
float texture3d(string file; point p; normal n; ...any) { return NO_CLOUDS("`texture3d`"); }

/* Every point is seen by the camera. */
float raylevel() { return 0; }
float isshadowray() { return 0; }
float isindirectray() { return 0; }

float rayinfo(string name; output float answer)
{
    if (name == "length")
        answer = length(I);
    else if (match("^(|diffuse|specular|shadow)depth$", name) == 1)
        answer = 0;
    else
        return 0;
    return 1;
}

float rayinfo(string name; output string answer)
{
    answer = name == "type" ? "camera" : name == "label" ? "" : answer;
    return name == "type" || name == "label";
}

float rayinfo(string name; output vector answer)
{
    answer = name == "origin" ? P - I : name == "direction" ? normalize(I) : answer;
    return name == "origin" || name == "direction";
}

/* BMRT's ray server, in world space. The widespread header `rayserver.h` turns `trace`, `visibility`,
 * `rayhittest` and `fulltrace` into these for every other renderer. */
#define HERE(p) transform("world", "current", p)
#define WAY(d) vtransform("world", "current", d)
color rayserver(point from; vector direction) { return color trace(HERE(from), WAY(direction)); }
color rayserver(point from, to) { return visibility(HERE(from), HERE(to)); }
color rayserver_indirect(point p; normal n) { return indirectdiffuse(HERE(p), WAY(n)); }
float rayserver(point from; vector direction; output point hit; output normal n)
{
    return rayhittest(HERE(from), WAY(direction), hit, n);
}
float rayserver(point from; vector direction; output color seen; output float reach; ...any)
{
    return fulltrace(HERE(from), WAY(direction), seen, reach);
}
