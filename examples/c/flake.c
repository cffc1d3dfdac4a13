/*
 * A sphereflake that grows until its spheres are a few pixels wide, as a program and as a plug-in.
 * docs/library.md tells how to compile it. The plug-in's data is the greatest depth.
 */
#include <ri.h>
#include <stdlib.h>

static RtBound bound = {-2, 2, -2, 2, -2, 2};

static int *boxed(int depth) {
    int *box = (int *)malloc(sizeof *box);
    *box = depth;
    return box;
}

RtPointer ConvertParameters(RtString text) { return boxed(atoi(text)); }

RtVoid Free(RtPointer data) { free(data); }

RtVoid Subdivide(RtPointer data, RtFloat detail) {
    int depth = *(int *)data, child;
    RiSphere(1, -1, 1, 360, RI_NULL);
    for (child = 0; child < 9 && depth > 0 && detail > 100; child++) {
        RiTransformBegin();
        RiRotate(child < 6 ? 60 * child : 120 * child + 30, 0, 0, 1);
        RiRotate(child < 6 ? 90 : 35, 0, 1, 0);
        RiTranslate(0, 0, 4.0f / 3);
        RiScale(1.0f / 3, 1.0f / 3, 1.0f / 3);
        RiProcedural(boxed(depth - 1), bound, Subdivide, Free);
        RiTransformEnd();
    }
}

/* With an argument, writes that RIB file in place of rendering. */
int main(int count, char **words) {
    RtFloat fov = 30;
    RtPoint from = {-1, 3, 2};
    RtPoint to = {0, 0, 0};
    RtColor gold = {1, 0.7f, 0.3f};

    RiBegin(count > 1 ? words[1] : RI_NULL);
    RiDisplay("flake.png", RI_FILE, RI_RGB, RI_NULL);
    RiFormat(320, 240, 1);
    RiProjection(RI_PERSPECTIVE, RI_FOV, (RtPointer)&fov, RI_NULL);
    RiTranslate(0, -0.3f, 7);
    RiRotate(-115, 1, 0, 0);
    RiWorldBegin();
    RiLightSource(RI_DISTANTLIGHT, RI_FROM, (RtPointer)from, RI_TO, (RtPointer)to, RI_NULL);
    RiColor(gold);
    RiSurface(RI_PLASTIC, RI_NULL);
    RiProcedural(boxed(3), bound, Subdivide, Free);
    RiWorldEnd();
    RiEnd();
    return RiLastError != RIE_NOERROR;
}
