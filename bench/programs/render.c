/* Renders the RIB file that is named, or else 200,000 spheres call by call. */
#include <ri.h>

int main(int count, char **words) {
    RiBegin(RI_NULL);
    if (count > 1) {
        RiReadArchive(words[1], 0, RI_NULL);
    } else {
        RiDisplay("calls.tif", RI_FILE, RI_RGBA, RI_NULL);
        RiScreenWindow(0, 400, 0, 300);
        RiWorldBegin();
        for (int i = 0; i < 200000; i++) {
            RiTransformBegin();
            RiTranslate(i % 400, i / 400 % 250, 1 + i / 100000);
            RiSphere(0.5, -0.5, 0.5, 360, RI_NULL);
            RiTransformEnd();
        }
        RiWorldEnd();
    }
    RiEnd();
}
