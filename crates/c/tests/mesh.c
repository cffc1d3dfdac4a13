/* A rippled sheet of 2 * SIDE * SIDE triangles: `mesh SIDE [OUT.rib]`. Prints the seconds that passing it took. */
#include <math.h>
#include <ri.h>
#include <stdlib.h>
#include <time.h>

int main(int count, char **words) {
    int side = atoi(words[1]), triangles = 2 * side * side, x, y, index;
    RtFloat *points = malloc(sizeof(RtPoint) * (side + 1) * (side + 1)), *point = points;
    RtInt *threes = malloc(sizeof(RtInt) * triangles), *corners = malloc(3 * sizeof(RtInt) * triangles);
    struct timespec start, end;
    for (y = 0; y <= side; y++)
        for (x = 0; x <= side; x++) {
            *point++ = 2.0f * x / side - 1;
            *point++ = 2.0f * y / side - 1;
            *point++ = 3 + 0.1f * sinf(20.0f * x / side) * cosf(14.0f * y / side);
        }
    for (index = 0; index < triangles; index++) {
        int first = index / 2 + index / 2 / side;
        threes[index] = 3;
        corners[3 * index] = first;
        corners[3 * index + 1] = first + side + 2;
        corners[3 * index + 2] = index % 2 ? first + 1 : first + side + 1;
    }
    RiBegin(count > 2 ? words[2] : RI_NULL);
    RiDisplay("mesh.tif", RI_FILE, RI_RGBA, RI_NULL);
    RiFormat(256, 256, 1);
    RiWorldBegin();
    clock_gettime(CLOCK_MONOTONIC, &start);
    RiPointsPolygons(triangles, threes, corners, RI_P, points, RI_NULL);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%.3f\n", (double)(end.tv_sec - start.tv_sec) + 1e-9 * (end.tv_nsec - start.tv_nsec));
    RiWorldEnd();
    RiEnd();
    return RiLastError;
}
