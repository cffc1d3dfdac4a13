/* Makes the calls whose arrays have implied lengths. `calls.rib` is what they must write. */
#include <ri.h>

int main(void) {
    RtFloat n[256], *unit = n + 1;
    RtInt fours[] = {4, 3}, corners[] = {0, 1, 2, 3, 1, 4, 2}, loops[] = {2}, one[] = {1}, two[] = {2};
    RtInt lengths[] = {2, 1}, curves[] = {4, 7}, code[] = {1000, 0};
    RtToken crease[] = {"crease"}, names[] = {"a.rib", "data"}, tint;
    RtBasis mine = {{1}, {0, 2}, {0, 0, 3}, {0, 0, 0, 4}};
    RtLightHandle light;
    RtObjectHandle object;
    int index;
    for (index = 0; index < 256; index++)
        n[index] = (RtFloat)index;

    RiBegin("-");
    RiArchiveRecord(RI_STRUCTURE, "Scene %s %d\nWorldEnd", "test", 7);
    RiFormat(4, 3, 1);
    RiProjection(RI_NULL, RI_NULL);
    RiDepthOfField(RI_INFINITY, 1, 2);
    RiPixelFilter(RiSincFilter, 4, 5);
    RiQuantize(RI_RGBA, 255, 0, 255, 0.5);
    RiOption("limits", "bucketsize", fours, RI_NULL);
    RiMakeTexture("a", "b", RI_CLAMP, RI_BLACK, RiGaussianFilter, 2, 3, RI_NULL);
    tint = RiDeclare("tint", "uniform color");
    RiWorldBegin();
    light = RiLightSource(RI_SPOTLIGHT, RI_FROM, n, RI_INTENSITY, unit, RI_NULL);
    RiIlluminate(light, RI_FALSE);
    RiSurface(RI_PAINTEDPLASTIC, RI_TEXTURENAME, names, "float[2] pair", n, RI_NULL);
    RiMotionBegin(2, 0.0, 0.5);
    RiSkew(1, 2, 3, 4, 5, 6, 7);
    RiConcatTransform(mine);
    RiMotionEnd();
    object = RiObjectBegin();
    RiTorus(1, 2, 3, 4, 5, RI_ST, n, RI_NULL);
    RiObjectEnd();
    RiObjectInstance(object);
    RiPolygon(3, RI_P, n, tint, n, RI_NULL);
    RiGeneralPolygon(2, fours, RI_S, n, RI_NULL);
    RiPointsPolygons(2, fours, corners, RI_S, n, tint, n, "facevarying float f", n, RI_NULL);
    RiPointsGeneralPolygons(1, loops, fours, corners, RI_S, n, tint, n, RI_NULL);
    RiSubdivisionMesh("catmull-clark", 2, fours, corners, 1, crease, lengths, corners, unit, RI_S, n, RI_NULL);
    RiPatch(RI_BICUBIC, RI_PZ, n, RI_S, n, RI_NULL);
    RiAttributeBegin();
    RiBasis(RiBSplineBasis, RI_BSPLINESTEP, mine, 1);
    RiPatchMesh(RI_BICUBIC, 5, RI_NONPERIODIC, 4, RI_PERIODIC, RI_PZ, n, RI_S, n, "float u", n, RI_NULL);
    RiAttributeEnd();
    RiCurves(RI_CUBIC, 2, curves, RI_NONPERIODIC, RI_WIDTH, n, "vertex float v", n, RI_NULL);
    RiTrimCurve(1, one, two, n, n, unit, fours + 1, n, n, n);
    RiNuPatch(3, 2, n, 1, 2, 2, 2, n, 1, 2, RI_PZ, n, RI_S, n, "float u", n, RI_NULL);
    RiPoints(2, RI_P, n, RI_CONSTANTWIDTH, unit, RI_NULL);
    RiBlobby(1, 2, code, 1, unit, 0, NULL, RI_CS, n, RI_NULL);
    RiProcedural(names, n, RiProcDelayedReadArchive, NULL);
    RiProcedural(names, n, RiProcRunProgram, NULL);
    RiWorldEnd();
    RiColorSamples(1, n, n);
    RiColor(unit);
    RiEnd();
    return RiLastError;
}
