//! The standard tokens, bases and filters.

use tomales_film::{Filter, Kernel};

use crate::arguments::{FilterFunction, Token};

macro_rules! tokens {
    ($($name:ident $text:literal)*) => {$(
        #[unsafe(no_mangle)]
        static $name: Token = Token(concat!($text, "\0").as_ptr().cast());
    )*};
}

tokens! {
    RI_FRAMEBUFFER "framebuffer" RI_FILE "file" RI_RGB "rgb" RI_RGBA "rgba" RI_RGBZ "rgbz" RI_RGBAZ "rgbaz"
    RI_A "a" RI_Z "z" RI_AZ "az" RI_PERSPECTIVE "perspective" RI_ORTHOGRAPHIC "orthographic"
    RI_HIDDEN "hidden" RI_PAINT "paint" RI_CONSTANT "constant" RI_SMOOTH "smooth" RI_FLATNESS "flatness"
    RI_FOV "fov" RI_AMBIENTLIGHT "ambientlight" RI_POINTLIGHT "pointlight" RI_DISTANTLIGHT "distantlight"
    RI_SPOTLIGHT "spotlight" RI_INTENSITY "intensity" RI_LIGHTCOLOR "lightcolor" RI_FROM "from" RI_TO "to"
    RI_CONEANGLE "coneangle" RI_CONEDELTAANGLE "conedeltaangle" RI_BEAMDISTRIBUTION "beamdistribution"
    RI_MATTE "matte" RI_METAL "metal" RI_SHINYMETAL "shinymetal" RI_PLASTIC "plastic"
    RI_PAINTEDPLASTIC "paintedplastic" RI_KA "Ka" RI_KD "Kd" RI_KS "Ks" RI_ROUGHNESS "roughness" RI_KR "Kr"
    RI_TEXTURENAME "texturename" RI_SPECULARCOLOR "specularcolor" RI_DEPTHCUE "depthcue" RI_FOG "fog"
    RI_BUMPY "bumpy" RI_MINDISTANCE "mindistance" RI_MAXDISTANCE "maxdistance" RI_BACKGROUND "background"
    RI_DISTANCE "distance" RI_AMPLITUDE "amplitude" RI_RASTER "raster" RI_SCREEN "screen" RI_CAMERA "camera"
    RI_WORLD "world" RI_OBJECT "object" RI_INSIDE "inside" RI_OUTSIDE "outside" RI_LH "lh" RI_RH "rh"
    RI_P "P" RI_PZ "Pz" RI_PW "Pw" RI_N "N" RI_NP "Np" RI_CS "Cs" RI_OS "Os" RI_S "s" RI_T "t" RI_ST "st"
    RI_BILINEAR "bilinear" RI_BICUBIC "bicubic" RI_LINEAR "linear" RI_CUBIC "cubic" RI_PRIMITIVE "primitive"
    RI_INTERSECTION "intersection" RI_UNION "union" RI_DIFFERENCE "difference" RI_PERIODIC "periodic"
    RI_NONPERIODIC "nonperiodic" RI_CLAMP "clamp" RI_BLACK "black" RI_IGNORE "ignore" RI_PRINT "print"
    RI_ABORT "abort" RI_HANDLER "handler" RI_COMMENT "comment" RI_STRUCTURE "structure"
    RI_VERBATIM "verbatim" RI_IDENTIFIER "identifier" RI_NAME "name" RI_SHADINGGROUP "shadinggroup"
    RI_WIDTH "width" RI_CONSTANTWIDTH "constantwidth"
}

macro_rules! bases {
    ($($symbol:ident $name:literal $rows:tt / $divisor:literal;)*) => {
        $(
            #[unsafe(no_mangle)]
            static $symbol: [[f32; 4]; 4] = divided($rows, $divisor);
        )*
        pub const BASES: &[(&str, [[f32; 4]; 4])] = &[$(($name, divided($rows, $divisor))),*];
    };
}

bases! {
    RiBezierBasis "bezier" [[-1, 3, -3, 1], [3, -6, 3, 0], [-3, 3, 0, 0], [1, 0, 0, 0]] / 1;
    RiBSplineBasis "b-spline" [[-1, 3, -3, 1], [3, -6, 3, 0], [-3, 0, 3, 0], [1, 4, 1, 0]] / 6;
    RiCatmullRomBasis "catmull-rom" [[-1, 3, -3, 1], [2, -5, 4, -1], [-1, 0, 1, 0], [0, 2, 0, 0]] / 2;
    RiHermiteBasis "hermite" [[2, 1, -2, 1], [-3, -2, 3, -1], [0, 1, 0, 0], [1, 0, 0, 0]] / 1;
    RiPowerBasis "power" [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]] / 1;
}

const fn divided(rows: [[i8; 4]; 4], divisor: i8) -> [[f32; 4]; 4] {
    let (mut matrix, mut index) = ([[0.0; 4]; 4], 0);
    while index < 16 {
        matrix[index / 4][index % 4] = rows[index / 4][index % 4] as f32 / divisor as f32;
        index += 1;
    }
    matrix
}

macro_rules! filters {
    ($($symbol:ident $name:literal $kernel:ident;)*) => {
        $(
            #[unsafe(no_mangle)]
            extern "C" fn $symbol(x: f32, y: f32, width: f32, height: f32) -> f32 {
                Filter { kernel: Kernel::$kernel, width: [width, height] }.weight(x, y)
            }
        )*
        pub static FILTERS: &[(&str, FilterFunction)] = &[$(($name, $symbol)),*];
    };
}

filters! {
    RiBoxFilter "box" Box;
    RiTriangleFilter "triangle" Triangle;
    RiGaussianFilter "gaussian" Gaussian;
    RiCatmullRomFilter "catmull-rom" CatmullRom;
    RiSincFilter "sinc" Sinc;
}
