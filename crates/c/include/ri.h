/*
 * The C binding of the RenderMan Interface Specification 3.2, for the Tomales renderer.
 *
 * The library has the "V" form of each call that takes a parameter list. The variadic form is defined
 * here, and passes its list on. Needs C99 or C++11, or any dialect of GCC or Clang.
 *
 * Licensed like the rest of Tomales: MIT or Apache-2.0.
 */
#ifndef TOMALES_RI_H
#define TOMALES_RI_H

#include <stdarg.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RtVoid void
typedef short RtBoolean;
typedef int RtInt;
typedef float RtFloat;
typedef void *RtPointer;
typedef char *RtToken, *RtString;
/* Takes an RtToken, and in C++ a string literal too. */
typedef const char *RtConstToken;
typedef RtFloat RtColor[3], RtPoint[3], RtVector[3], RtNormal[3], RtHpoint[4], RtBound[6];
typedef RtFloat RtMatrix[4][4], RtBasis[4][4];
typedef RtPointer RtObjectHandle, RtLightHandle, RtContextHandle;

typedef RtFloat (*RtFilterFunc)(RtFloat x, RtFloat y, RtFloat width, RtFloat height);
typedef RtVoid (*RtErrorHandler)(RtInt code, RtInt severity, char *message);
typedef RtVoid (*RtProcSubdivFunc)(RtPointer data, RtFloat detail);
typedef RtVoid (*RtProcFreeFunc)(RtPointer data);
typedef RtVoid (*RtArchiveCallback)(RtToken kind, char *format, ...);

#define RI_FALSE 0
#define RI_TRUE 1
#define RI_INFINITY 1.0e38
#define RI_EPSILON 1.0e-10
#define RI_NULL ((RtToken)0)

extern RtToken
    RI_FRAMEBUFFER, RI_FILE, RI_RGB, RI_RGBA, RI_RGBZ, RI_RGBAZ, RI_A, RI_Z, RI_AZ, RI_PERSPECTIVE,
    RI_ORTHOGRAPHIC, RI_HIDDEN, RI_PAINT, RI_CONSTANT, RI_SMOOTH, RI_FLATNESS, RI_FOV, RI_AMBIENTLIGHT,
    RI_POINTLIGHT, RI_DISTANTLIGHT, RI_SPOTLIGHT, RI_INTENSITY, RI_LIGHTCOLOR, RI_FROM, RI_TO, RI_CONEANGLE,
    RI_CONEDELTAANGLE, RI_BEAMDISTRIBUTION, RI_MATTE, RI_METAL, RI_SHINYMETAL, RI_PLASTIC,
    RI_PAINTEDPLASTIC, RI_KA, RI_KD, RI_KS, RI_ROUGHNESS, RI_KR, RI_TEXTURENAME, RI_SPECULARCOLOR,
    RI_DEPTHCUE, RI_FOG, RI_BUMPY, RI_MINDISTANCE, RI_MAXDISTANCE, RI_BACKGROUND, RI_DISTANCE, RI_AMPLITUDE,
    RI_RASTER, RI_SCREEN, RI_CAMERA, RI_WORLD, RI_OBJECT, RI_INSIDE, RI_OUTSIDE, RI_LH, RI_RH, RI_P, RI_PZ,
    RI_PW, RI_N, RI_NP, RI_CS, RI_OS, RI_S, RI_T, RI_ST, RI_BILINEAR, RI_BICUBIC, RI_LINEAR, RI_CUBIC,
    RI_PRIMITIVE, RI_INTERSECTION, RI_UNION, RI_DIFFERENCE, RI_PERIODIC, RI_NONPERIODIC, RI_CLAMP, RI_BLACK,
    RI_IGNORE, RI_PRINT, RI_ABORT, RI_HANDLER, RI_COMMENT, RI_STRUCTURE, RI_VERBATIM, RI_IDENTIFIER,
    RI_NAME, RI_SHADINGGROUP, RI_WIDTH, RI_CONSTANTWIDTH;

extern RtBasis RiBezierBasis, RiBSplineBasis, RiCatmullRomBasis, RiHermiteBasis, RiPowerBasis;
#define RI_BEZIERSTEP 3
#define RI_BSPLINESTEP 1
#define RI_CATMULLROMSTEP 1
#define RI_HERMITESTEP 2
#define RI_POWERSTEP 4

RtFloat RiBoxFilter(RtFloat x, RtFloat y, RtFloat width, RtFloat height);
RtFloat RiTriangleFilter(RtFloat x, RtFloat y, RtFloat width, RtFloat height);
RtFloat RiGaussianFilter(RtFloat x, RtFloat y, RtFloat width, RtFloat height);
RtFloat RiCatmullRomFilter(RtFloat x, RtFloat y, RtFloat width, RtFloat height);
RtFloat RiSincFilter(RtFloat x, RtFloat y, RtFloat width, RtFloat height);

/* Errors */
#define RIE_NOERROR 0
#define RIE_NOMEM 1
#define RIE_SYSTEM 2
#define RIE_NOFILE 3
#define RIE_BADFILE 4
#define RIE_VERSION 5
#define RIE_DISKFULL 6
#define RIE_INCAPABLE 11
#define RIE_UNIMPLEMENT 12
#define RIE_LIMIT 13
#define RIE_BUG 14
#define RIE_NOTSTARTED 23
#define RIE_NESTING 24
#define RIE_NOTOPTIONS 25
#define RIE_NOTATTRIBS 26
#define RIE_NOTPRIMS 27
#define RIE_ILLSTATE 28
#define RIE_BADMOTION 29
#define RIE_BADSOLID 30
#define RIE_BADTOKEN 41
#define RIE_RANGE 42
#define RIE_CONSISTENCY 43
#define RIE_BADHANDLE 44
#define RIE_NOSHADER 45
#define RIE_MISSINGDATA 46
#define RIE_SYNTAX 47
#define RIE_MATH 61

/* Severities */
#define RIE_INFO 0
#define RIE_WARNING 1
#define RIE_ERROR 2
#define RIE_SEVERE 3

extern RtInt RiLastError;
RtVoid RiErrorHandler(RtErrorHandler handler);
RtVoid RiErrorIgnore(RtInt code, RtInt severity, char *message);
RtVoid RiErrorPrint(RtInt code, RtInt severity, char *message);
RtVoid RiErrorAbort(RtInt code, RtInt severity, char *message);

/* Contexts. RI_NULL renders, "-" writes RIB to standard output, and any other name to that file. */
RtVoid RiBegin(RtConstToken name);
RtVoid RiEnd(void);
RtContextHandle RiGetContext(void);
RtVoid RiContext(RtContextHandle handle);
/* Lets the contexts begun after this run programs and load libraries, as --allow-exec does. */
RtVoid TomalesAllowExec(RtBoolean allow);

#ifdef __GNUC__
#define TOMALES_INLINE static __inline__ __attribute__((unused))
#define TOMALES_FORMAT __builtin_vsnprintf
#else
#define TOMALES_INLINE static inline
#define TOMALES_FORMAT vsnprintf
#endif

#define TOMALES_MOST_PARAMETERS 1024

typedef struct {
    RtInt length;
    RtToken tokens[TOMALES_MOST_PARAMETERS];
    RtPointer values[TOMALES_MOST_PARAMETERS];
} TomalesList;

/* A list that is too long gets the length -1, which the library refuses. */
TOMALES_INLINE void TomalesGather(TomalesList *list, va_list pairs) {
    RtToken token;
    for (list->length = 0; (token = va_arg(pairs, RtToken)) != RI_NULL; list->length++) {
        if (list->length == TOMALES_MOST_PARAMETERS) {
            list->length = -1;
            return;
        }
        list->tokens[list->length] = token;
        list->values[list->length] = va_arg(pairs, RtPointer);
    }
}

/* Declares NAMEV(parameters, length, tokens, values), and defines NAME(parameters, ...). */
#define TOMALES_BARE(...) __VA_ARGS__
#define TOMALES_FUNCTION(Result, give, name, parameters, arguments, last)                       \
    Result name##V(TOMALES_BARE parameters, RtInt length, RtToken tokens[], RtPointer values[]); \
    TOMALES_INLINE Result name(TOMALES_BARE parameters, ...) {                                  \
        TomalesList list;                                                                       \
        va_list pairs;                                                                          \
        va_start(pairs, last);                                                                  \
        TomalesGather(&list, pairs);                                                            \
        va_end(pairs);                                                                          \
        give name##V(TOMALES_BARE arguments, list.length, list.tokens, list.values);            \
    }
#define TOMALES_CALL(name, parameters, arguments, last) \
    TOMALES_FUNCTION(RtVoid, (void), name, parameters, arguments, last)

/* The specification lets a float end the named arguments, which Clang warns of. */
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wvarargs"
#endif

/* Blocks */
RtVoid RiFrameBegin(RtInt frame);
RtVoid RiFrameEnd(void);
RtVoid RiWorldBegin(void);
RtVoid RiWorldEnd(void);
RtVoid RiAttributeBegin(void);
RtVoid RiAttributeEnd(void);
RtVoid RiTransformBegin(void);
RtVoid RiTransformEnd(void);
RtVoid RiSolidBegin(RtConstToken operation);
RtVoid RiSolidEnd(void);
RtVoid RiMotionEnd(void);
RtVoid RiObjectEnd(void);
RtVoid RiObjectInstance(RtObjectHandle handle);
TOMALES_CALL(RiArchiveBegin, (RtConstToken name), (name), name)
RtVoid RiArchiveEnd(void);
TOMALES_CALL(RiIfBegin, (RtConstToken condition), (condition), condition)
TOMALES_CALL(RiElseIf, (RtConstToken condition), (condition), condition)
RtVoid RiElse(void);
RtVoid RiIfEnd(void);
RtVoid RiResourceBegin(void);
RtVoid RiResourceEnd(void);
TOMALES_CALL(RiResource, (RtConstToken name, RtConstToken kind), (name, kind), kind)

/* Options */
RtVoid RiFormat(RtInt width, RtInt height, RtFloat pixel_aspect);
RtVoid RiFrameAspectRatio(RtFloat ratio);
RtVoid RiScreenWindow(RtFloat left, RtFloat right, RtFloat bottom, RtFloat top);
RtVoid RiCropWindow(RtFloat left, RtFloat right, RtFloat top, RtFloat bottom);
RtVoid RiClipping(RtFloat hither, RtFloat yon);
RtVoid RiClippingPlane(RtFloat x, RtFloat y, RtFloat z, RtFloat nx, RtFloat ny, RtFloat nz);
RtVoid RiShutter(RtFloat open, RtFloat close);
TOMALES_CALL(RiCamera, (RtConstToken name), (name), name)
RtVoid RiPixelVariance(RtFloat variance);
RtVoid RiPixelSamples(RtFloat across, RtFloat down);
RtVoid RiExposure(RtFloat gain, RtFloat gamma);
TOMALES_CALL(RiImager, (RtConstToken name), (name), name)
RtVoid RiQuantize(RtConstToken kind, RtInt one, RtInt least, RtInt most, RtFloat dither);
TOMALES_CALL(RiDisplay, (RtConstToken name, RtConstToken driver, RtConstToken mode), (name, driver, mode),
    mode)
TOMALES_CALL(RiDisplayChannel, (RtConstToken channel), (channel), channel)
TOMALES_CALL(RiHider, (RtConstToken name), (name), name)
RtVoid RiRelativeDetail(RtFloat factor);
TOMALES_CALL(RiOption, (RtConstToken name), (name), name)
TOMALES_CALL(RiIntegrator, (RtConstToken kind, RtConstToken name), (kind, name), name)
TOMALES_CALL(RiProjection, (RtConstToken name), (name), name)
RtVoid RiDepthOfField(RtFloat f_stop, RtFloat focal_length, RtFloat focal_distance);
RtVoid RiPixelFilter(RtFilterFunc filter, RtFloat width, RtFloat height);
RtVoid RiColorSamples(RtInt count, const RtFloat to_rgb[], const RtFloat from_rgb[]);

/* Attributes */
TOMALES_CALL(RiAttribute, (RtConstToken name), (name), name)
RtVoid RiColor(const RtColor color);
RtVoid RiOpacity(const RtColor color);
RtVoid RiTextureCoordinates(RtFloat s1, RtFloat t1, RtFloat s2, RtFloat t2, RtFloat s3, RtFloat t3,
    RtFloat s4, RtFloat t4);
RtVoid RiIlluminate(RtLightHandle light, RtBoolean on);
TOMALES_CALL(RiSurface, (RtConstToken name), (name), name)
TOMALES_CALL(RiDisplacement, (RtConstToken name), (name), name)
TOMALES_CALL(RiAtmosphere, (RtConstToken name), (name), name)
TOMALES_CALL(RiInterior, (RtConstToken name), (name), name)
TOMALES_CALL(RiExterior, (RtConstToken name), (name), name)
TOMALES_CALL(RiBxdf, (RtConstToken kind, RtConstToken name), (kind, name), name)
TOMALES_CALL(RiPattern, (RtConstToken kind, RtConstToken name), (kind, name), name)
TOMALES_CALL(RiLight, (RtConstToken kind, RtConstToken name), (kind, name), name)
RtVoid RiShadingRate(RtFloat area);
RtVoid RiShadingInterpolation(RtConstToken kind);
RtVoid RiMatte(RtBoolean on);
RtVoid RiBound(const RtBound bound);
RtVoid RiDetail(const RtBound bound);
RtVoid RiDetailRange(RtFloat least, RtFloat lower, RtFloat upper, RtFloat most);
RtVoid RiGeometricApproximation(RtConstToken kind, RtFloat value);
RtVoid RiOrientation(RtConstToken orientation);
RtVoid RiReverseOrientation(void);
RtVoid RiSides(RtInt sides);
RtVoid RiBasis(RtBasis u_basis, RtInt u_step, RtBasis v_basis, RtInt v_step);
RtVoid RiTrimCurve(RtInt loops, const RtInt curve_counts[], const RtInt orders[], const RtFloat knots[],
    const RtFloat starts[], const RtFloat ends[], const RtInt point_counts[], const RtFloat u[],
    const RtFloat v[], const RtFloat w[]);

/* Transforms */
RtVoid RiIdentity(void);
RtVoid RiTransform(RtMatrix matrix);
RtVoid RiConcatTransform(RtMatrix matrix);
RtVoid RiPerspective(RtFloat fov);
RtVoid RiTranslate(RtFloat x, RtFloat y, RtFloat z);
RtVoid RiRotate(RtFloat angle, RtFloat x, RtFloat y, RtFloat z);
RtVoid RiScale(RtFloat x, RtFloat y, RtFloat z);
RtVoid RiSkew(RtFloat angle, RtFloat x1, RtFloat y1, RtFloat z1, RtFloat x2, RtFloat y2, RtFloat z2);
TOMALES_CALL(RiDeformation, (RtConstToken name), (name), name)
RtVoid RiCoordinateSystem(RtConstToken name);
RtVoid RiScopedCoordinateSystem(RtConstToken name);
RtVoid RiCoordSysTransform(RtConstToken name);

/* Primitives */
TOMALES_CALL(RiSphere, (RtFloat radius, RtFloat z_min, RtFloat z_max, RtFloat sweep), (radius, z_min, z_max,
    sweep), sweep)
TOMALES_CALL(RiCone, (RtFloat height, RtFloat radius, RtFloat sweep), (height, radius, sweep), sweep)
TOMALES_CALL(RiCylinder, (RtFloat radius, RtFloat z_min, RtFloat z_max, RtFloat sweep), (radius, z_min, z_max,
    sweep), sweep)
TOMALES_CALL(RiHyperboloid, (const RtPoint start, const RtPoint end, RtFloat sweep), (start, end, sweep),
    sweep)
TOMALES_CALL(RiParaboloid, (RtFloat radius, RtFloat z_min, RtFloat z_max, RtFloat sweep), (radius, z_min,
    z_max, sweep), sweep)
TOMALES_CALL(RiDisk, (RtFloat height, RtFloat radius, RtFloat sweep), (height, radius, sweep), sweep)
TOMALES_CALL(RiTorus, (RtFloat major_radius, RtFloat minor_radius, RtFloat phi_min, RtFloat phi_max,
    RtFloat sweep), (major_radius, minor_radius, phi_min, phi_max, sweep), sweep)
TOMALES_CALL(RiGeometry, (RtConstToken name), (name), name)
TOMALES_CALL(RiPolygon, (RtInt count), (count), count)
TOMALES_CALL(RiGeneralPolygon, (RtInt loops, const RtInt counts[]), (loops, counts), counts)
TOMALES_CALL(RiPointsPolygons, (RtInt polygons, const RtInt counts[], const RtInt vertices[]), (polygons,
    counts, vertices), vertices)
TOMALES_CALL(RiPointsGeneralPolygons, (RtInt polygons, const RtInt loop_counts[], const RtInt counts[],
    const RtInt vertices[]), (polygons, loop_counts, counts, vertices), vertices)
TOMALES_CALL(RiPatch, (RtConstToken kind), (kind), kind)
TOMALES_CALL(RiPatchMesh, (RtConstToken kind, RtInt u_count, RtConstToken u_wrap, RtInt v_count,
    RtConstToken v_wrap), (kind, u_count, u_wrap, v_count, v_wrap), v_wrap)
TOMALES_CALL(RiNuPatch, (RtInt u_count, RtInt u_order, const RtFloat u_knots[], RtFloat u_min, RtFloat u_max,
    RtInt v_count, RtInt v_order, const RtFloat v_knots[], RtFloat v_min, RtFloat v_max), (u_count, u_order,
    u_knots, u_min, u_max, v_count, v_order, v_knots, v_min, v_max), v_max)
TOMALES_CALL(RiSubdivisionMesh, (RtConstToken scheme, RtInt faces, const RtInt counts[],
    const RtInt vertices[], RtInt tag_count, RtToken tags[], const RtInt tag_lengths[],
    const RtInt integers[], const RtFloat floats[]), (scheme, faces, counts, vertices, tag_count, tags,
    tag_lengths, integers, floats), floats)
TOMALES_CALL(RiPoints, (RtInt count), (count), count)
TOMALES_CALL(RiCurves, (RtConstToken kind, RtInt curves, const RtInt counts[], RtConstToken wrap), (kind,
    curves, counts, wrap), wrap)
TOMALES_CALL(RiBlobby, (RtInt leaves, RtInt code_length, const RtInt code[], RtInt float_count,
    const RtFloat floats[], RtInt string_count, RtToken strings[]), (leaves, code_length, code, float_count,
    floats, string_count, strings), strings)

/* Maps and archives */
TOMALES_CALL(RiMakeTexture, (RtConstToken picture, RtConstToken map, RtConstToken s_wrap, RtConstToken t_wrap,
    RtFilterFunc filter, RtFloat width, RtFloat height), (picture, map, s_wrap, t_wrap, filter, width,
    height), height)
TOMALES_CALL(RiMakeBump, (RtConstToken picture, RtConstToken map, RtConstToken s_wrap, RtConstToken t_wrap,
    RtFilterFunc filter, RtFloat width, RtFloat height), (picture, map, s_wrap, t_wrap, filter, width,
    height), height)
TOMALES_CALL(RiMakeLatLongEnvironment, (RtConstToken picture, RtConstToken map, RtFilterFunc filter,
    RtFloat width, RtFloat height), (picture, map, filter, width, height), height)
TOMALES_CALL(RiMakeCubeFaceEnvironment, (RtConstToken px, RtConstToken nx, RtConstToken py, RtConstToken ny,
    RtConstToken pz, RtConstToken nz, RtConstToken map, RtFloat fov, RtFilterFunc filter, RtFloat width,
    RtFloat height), (px, nx, py, ny, pz, nz, map, fov, filter, width, height), height)
TOMALES_CALL(RiMakeShadow, (RtConstToken picture, RtConstToken map), (picture, map), map)
TOMALES_CALL(RiReadArchive, (RtConstToken name, RtArchiveCallback callback), (name, callback), callback)

/* Calls with a result */
RtToken RiDeclare(RtConstToken name, RtConstToken declaration);
RtObjectHandle RiObjectBegin(void);
TOMALES_FUNCTION(RtLightHandle, return, RiLightSource, (RtConstToken name), (name), name)
TOMALES_FUNCTION(RtLightHandle, return, RiAreaLightSource, (RtConstToken name), (name), name)
RtPoint *RiTransformPoints(RtConstToken from, RtConstToken to, RtInt count, RtPoint points[]);

#ifdef __clang__
#pragma clang diagnostic pop
#endif

/* Procedurals */
RtVoid RiProcedural(RtPointer data, const RtBound bound, RtProcSubdivFunc subdivide, RtProcFreeFunc release);
RtVoid RiProcDelayedReadArchive(RtPointer data, RtFloat detail);
RtVoid RiProcRunProgram(RtPointer data, RtFloat detail);
RtVoid RiProcDynamicLoad(RtPointer data, RtFloat detail);

/* Memory that belongs to the calling thread, until it asks again. */
RtPointer TomalesScratch(size_t bytes);

RtVoid RiMotionBeginV(RtInt count, const RtFloat times[]);
TOMALES_INLINE RtVoid RiMotionBegin(RtInt count, ...) {
    RtFloat *times = (RtFloat *)TomalesScratch(count > 0 ? (size_t)count * sizeof(RtFloat) : 0);
    RtInt index;
    va_list given;
    va_start(given, count);
    for (index = 0; index < count; index++)
        times[index] = (RtFloat)va_arg(given, double);
    va_end(given);
    RiMotionBeginV(count, times);
}

RtVoid TomalesArchiveRecord(RtConstToken kind, const char *text);
TOMALES_INLINE RtVoid RiArchiveRecord(RtConstToken kind, const char *format, ...) {
    char *text;
    int length;
    va_list given;
    va_start(given, format);
    length = TOMALES_FORMAT(NULL, 0, format, given);
    va_end(given);
    if (length < 0)
        return;
    text = (char *)TomalesScratch((size_t)length + 1);
    va_start(given, format);
    TOMALES_FORMAT(text, (size_t)length + 1, format, given);
    va_end(given);
    TomalesArchiveRecord(kind, text);
}

#ifdef __cplusplus
}
#endif

#endif
