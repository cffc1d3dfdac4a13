/* Error handlers, filters, procedurals and contexts. Leaves own.tif and standard.tif, which must be equal. */
#include <assert.h>
#include <math.h>
#include <ri.h>
#include <string.h>

static int errors, last_code, subdivided[2], freed[2];

static RtVoid count_errors(RtInt code, RtInt severity, char *message) {
    assert(strlen(message) > 0);
    errors += severity == RIE_ERROR;
    last_code = code;
}

#define REFUSED(call, code) (errors = 0, call, assert(errors == 1 && last_code == code && RiLastError == code))

static RtFloat tent(RtFloat x, RtFloat y, RtFloat width, RtFloat height) {
    return RiTriangleFilter(x, y, width, height);
}

static RtVoid ball(RtPointer data, RtFloat detail) {
    assert(detail > 0 && !freed[*(int *)data]);
    subdivided[*(int *)data]++;
    RiSphere(0.5, -0.5, 0.5, 360, RI_NULL);
}

static RtVoid release(RtPointer data) { freed[*(int *)data]++; }

static RtVoid endless(RtPointer data, RtFloat detail) {
    (void)detail;
    RiProcedural(data, (RtFloat *)data, endless, NULL);
    RiProcedural(data, (RtFloat *)data, endless, NULL);
}

static void begin_world(const char *name, RtFilterFunc filter) {
    RiDisplay(name, RI_FILE, RI_RGBA, RI_NULL);
    RiFormat(20, 20, 1);
    RiPixelFilter(filter, 3, 2);
    RiTranslate(0, 0, 5);
    RiWorldBegin();
}

int main(void) {
    RtBound seen = {-1, 1, -1, 1, -1, 1}, unseen = {9, 10, 0, 1, 0, 1};
    RtPoint point = {1, 1, 0};
    RtToken command[] = {"touch ran", ""};
    RtContextHandle first, second;
    RtObjectHandle object;
    int which[] = {0, 1};

    RiErrorHandler(count_errors);
    REFUSED(RiWorldBegin(), RIE_NOTSTARTED);
    REFUSED(RiBegin("no/such/folder.rib"), RIE_NOFILE);
    RiBegin("endless.rib");
    REFUSED(RiProcedural(seen, seen, endless, NULL), RIE_LIMIT);
    REFUSED(RiPixelFilter(tent, 1, 1), RIE_INCAPABLE);
    RiEnd();

    RiBegin(RI_NULL);
    first = RiGetContext();
    begin_world("own.tif", tent);
    RiBegin(RI_NULL);
    second = RiGetContext();
    begin_world("standard.tif", RiTriangleFilter);
    RiSphere(0.5, -0.5, 0.5, 360, RI_NULL);

    RiContext(first);
    REFUSED(RiSurface("absent", RI_NULL), RIE_NOSHADER);
    REFUSED(RiSurface("absent", RI_NULL), RIE_NOSHADER);
    REFUSED(RiAttribute("user", "undeclared", seen, RI_NULL), RIE_BADTOKEN);
    REFUSED(RiPolygon(3, RI_P, NULL, RI_NULL), RIE_MISSINGDATA);
    REFUSED(RiPoints(-1, RI_P, seen, RI_NULL), RIE_RANGE);
    REFUSED(RiProcedural(command, seen, RiProcRunProgram, NULL), RIE_NOFILE);
    errors = 0;
    assert(RiTransformPoints(RI_WORLD, RI_RASTER, 1, &point) == &point);
    assert(fabs(point[0] - 20) < 1e-4 && fabs(point[1]) < 1e-4);
    object = RiObjectBegin();
    RiProcedural(&which[0], seen, ball, release);
    RiObjectEnd();
    RiObjectInstance(object);
    RiProcedural(&which[1], unseen, ball, release);
    RiWorldEnd();
    assert(subdivided[0] == 1 && subdivided[1] == 0 && freed[0] == 1 && freed[1] == 1);
    RiEnd();

    RiContext(second);
    RiWorldEnd();
    RiEnd();
    assert(errors == 0);
    REFUSED(RiContext(first), RIE_BADHANDLE);
    return 0;
}
