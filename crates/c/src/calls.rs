//! The calls other than primitives with arrays. Most only pass their arguments to the request table.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::{CString, c_void};
use std::sync::Mutex;

use glam::Vec3;
use tomales_diagnostics::lock;
use tomales_geometry::Counts;
use tomales_render::{Diagnostic, Severity};
use tomales_scene::ri::{self, Request, RequestKind};

use crate::arguments::{Basis, Boolean, Color, Filter, Floats, Handle, Token, array, count};
use crate::contexts::unwritable;
use crate::errors::{Code, Fault};
use crate::parameters::{List, ONE};
use crate::primitives::listed;
use crate::stream::{Output, send, with_stream};

const QUADRIC: Counts = Counts { uniform: 1, varying: 4, vertex: 4, face_varying: 4 };

/// `FUNCTION REQUEST(arguments)`, and `+ COUNTS` if a parameter list follows.
macro_rules! calls {
    ($($function:ident $kind:ident $arguments:tt $(+ $counts:ident)?;)*) => {
        $(calls!(@one $function $kind $arguments $($counts)?);)*
    };
    (@one $function:ident $kind:ident($($name:ident: $type:ty),*)) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $function($($name: $type),*) {
            unsafe { send(RequestKind::$kind, List::EMPTY, |_values| { $(_values.add($name)?;)* Ok(ONE) }) }
        }
    };
    (@one $function:ident $kind:ident($($name:ident: $type:ty),*) $counts:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $function($($name: $type,)* n: i32, tokens: *const Token, data: *const *const c_void) {
            unsafe { send(RequestKind::$kind, List(n, tokens, data), |values| { $(values.add($name)?;)* Ok($counts) }) }
        }
    };
}

calls! {
    RiFrameBegin FrameBegin(frame: i32);
    RiFrameEnd FrameEnd();
    RiWorldBegin WorldBegin();
    RiWorldEnd WorldEnd();
    RiAttributeBegin AttributeBegin();
    RiAttributeEnd AttributeEnd();
    RiTransformBegin TransformBegin();
    RiTransformEnd TransformEnd();
    RiSolidBegin SolidBegin(operation: Token);
    RiSolidEnd SolidEnd();
    RiMotionEnd MotionEnd();
    RiObjectEnd ObjectEnd();
    RiObjectInstance ObjectInstance(handle: Handle);
    RiArchiveBeginV ArchiveBegin(name: Token) + ONE;
    RiArchiveEnd ArchiveEnd();
    RiIfBeginV IfBegin(condition: Token) + ONE;
    RiElseIfV ElseIf(condition: Token) + ONE;
    RiElse Else();
    RiIfEnd IfEnd();
    RiResourceBegin ResourceBegin();
    RiResourceEnd ResourceEnd();
    RiResourceV Resource(name: Token, kind: Token) + ONE;

    RiFormat Format(width: i32, height: i32, pixel_aspect: f32);
    RiFrameAspectRatio FrameAspectRatio(ratio: f32);
    RiScreenWindow ScreenWindow(left: f32, right: f32, bottom: f32, top: f32);
    RiCropWindow CropWindow(left: f32, right: f32, top: f32, bottom: f32);
    RiClipping Clipping(hither: f32, yon: f32);
    RiClippingPlane ClippingPlane(x: f32, y: f32, z: f32, nx: f32, ny: f32, nz: f32);
    RiShutter Shutter(open: f32, close: f32);
    RiCameraV Camera(name: Token) + ONE;
    RiPixelVariance PixelVariance(variance: f32);
    RiPixelSamples PixelSamples(across: f32, down: f32);
    RiExposure Exposure(gain: f32, gamma: f32);
    RiImagerV Imager(name: Token) + ONE;
    RiQuantize Quantize(kind: Token, one: i32, least: i32, most: i32, dither: f32);
    RiDisplayV Display(name: Token, driver: Token, mode: Token) + ONE;
    RiDisplayChannelV DisplayChannel(channel: Token) + ONE;
    RiHiderV Hider(name: Token) + ONE;
    RiRelativeDetail RelativeDetail(factor: f32);
    RiOptionV Option(name: Token) + ONE;
    RiIntegratorV Integrator(kind: Token, name: Token) + ONE;

    RiAttributeV Attribute(name: Token) + ONE;
    RiColor Color(color: Color);
    RiOpacity Opacity(color: Color);
    RiTextureCoordinates TextureCoordinates(s1: f32, t1: f32, s2: f32, t2: f32, s3: f32, t3: f32, s4: f32,
        t4: f32);
    RiIlluminate Illuminate(light: Handle, on: Boolean);
    RiSurfaceV Surface(name: Token) + ONE;
    RiDisplacementV Displacement(name: Token) + ONE;
    RiAtmosphereV Atmosphere(name: Token) + ONE;
    RiInteriorV Interior(name: Token) + ONE;
    RiExteriorV Exterior(name: Token) + ONE;
    RiBxdfV Bxdf(kind: Token, name: Token) + ONE;
    RiPatternV Pattern(kind: Token, name: Token) + ONE;
    RiLightV Light(kind: Token, name: Token) + ONE;
    RiShadingRate ShadingRate(area: f32);
    RiShadingInterpolation ShadingInterpolation(kind: Token);
    RiMatte Matte(on: Boolean);
    RiBound Bound(bound: Floats<6>);
    RiDetail Detail(bound: Floats<6>);
    RiDetailRange DetailRange(least: f32, lower: f32, upper: f32, most: f32);
    RiGeometricApproximation GeometricApproximation(kind: Token, value: f32);
    RiOrientation Orientation(orientation: Token);
    RiReverseOrientation ReverseOrientation();
    RiSides Sides(sides: i32);
    RiBasis Basis(u_basis: Basis, u_step: i32, v_basis: Basis, v_step: i32);

    RiIdentity Identity();
    RiTransform Transform(matrix: Floats<16>);
    RiConcatTransform ConcatTransform(matrix: Floats<16>);
    RiPerspective Perspective(fov: f32);
    RiTranslate Translate(x: f32, y: f32, z: f32);
    RiRotate Rotate(angle: f32, x: f32, y: f32, z: f32);
    RiScale Scale(x: f32, y: f32, z: f32);
    RiSkew Skew(angle: f32, x1: f32, y1: f32, z1: f32, x2: f32, y2: f32, z2: f32);
    RiDeformationV Deformation(name: Token) + ONE;
    RiCoordinateSystem CoordinateSystem(name: Token);
    RiScopedCoordinateSystem ScopedCoordinateSystem(name: Token);
    RiCoordSysTransform CoordSysTransform(name: Token);

    RiSphereV Sphere(radius: f32, z_min: f32, z_max: f32, sweep: f32) + QUADRIC;
    RiConeV Cone(height: f32, radius: f32, sweep: f32) + QUADRIC;
    RiCylinderV Cylinder(radius: f32, z_min: f32, z_max: f32, sweep: f32) + QUADRIC;
    RiHyperboloidV Hyperboloid(start: Floats<3>, end: Floats<3>, sweep: f32) + QUADRIC;
    RiParaboloidV Paraboloid(radius: f32, z_min: f32, z_max: f32, sweep: f32) + QUADRIC;
    RiDiskV Disk(height: f32, radius: f32, sweep: f32) + QUADRIC;
    RiTorusV Torus(major_radius: f32, minor_radius: f32, phi_min: f32, phi_max: f32, sweep: f32) + QUADRIC;
    RiGeometryV Geometry(name: Token) + ONE;

    RiMakeTextureV MakeTexture(picture: Token, map: Token, s_wrap: Token, t_wrap: Token, filter: Filter,
        width: f32, height: f32) + ONE;
    RiMakeBumpV MakeBump(picture: Token, map: Token, s_wrap: Token, t_wrap: Token, filter: Filter, width: f32,
        height: f32) + ONE;
    RiMakeLatLongEnvironmentV MakeLatLongEnvironment(picture: Token, map: Token, filter: Filter, width: f32,
        height: f32) + ONE;
    RiMakeCubeFaceEnvironmentV MakeCubeFaceEnvironment(px: Token, nx: Token, py: Token, ny: Token, pz: Token,
        nz: Token, map: Token, fov: f32, filter: Filter, width: f32, height: f32) + ONE;
    RiMakeShadowV MakeShadow(picture: Token, map: Token) + ONE;
}

listed! {
    RiProjectionV Projection(name: Token) |values| {
        values.add(Some(name).filter(|name| !name.0.is_null()))?;
        ONE
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RiReadArchiveV(
    name: Token,
    callback: *const c_void,
    n: i32,
    tokens: *const Token,
    data: *const *const c_void,
) {
    with_stream(|stream| {
        if !callback.is_null() {
            let warning =
                Diagnostic::new(Severity::Warning, "RiReadArchive does not pass comments to a callback");
            stream.faults.push(Fault(Code::Incapable, warning));
        }
        unsafe {
            stream.send(RequestKind::ReadArchive, List(n, tokens, data), |values| {
                values.add(name).map(|()| ONE)
            })
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn RiDepthOfField(f_stop: f32, focal_length: f32, focal_distance: f32) {
    let [f_stop, focal_length, focal_distance] =
        [f_stop, focal_length, focal_distance].map(|number| (f_stop < 1e38).then_some(number));
    with_stream(|stream| stream.request(Request::DepthOfField { f_stop, focal_length, focal_distance }));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RiPixelFilter(filter: Filter, width: f32, height: f32) {
    with_stream(|stream| match (filter.name(), filter.0, &stream.output) {
        (None, Some(function), Output::Renderer(..)) => {
            stream.request(Request::PixelFilter { name: "box".into(), width, height })?;
            if let Output::Renderer(session, _) = &mut stream.output {
                session.context().set_filter_function(function);
            }
            Ok(())
        }
        _ => unsafe {
            stream.send(RequestKind::PixelFilter, List::EMPTY, |values| {
                values.add(filter).and(values.add(width)).and(values.add(height)).map(|()| ONE)
            })
        },
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RiColorSamples(samples: i32, to_rgb: *const f32, from_rgb: *const f32) {
    unsafe {
        send(RequestKind::ColorSamples, List::EMPTY, |values| {
            values.floats(to_rgb, 3 * count(samples)?)?;
            values.floats(from_rgb, 3 * count(samples)?).map(|()| ONE)
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RiMotionBeginV(keys: i32, times: *const f32) {
    unsafe {
        send(RequestKind::MotionBegin, List::EMPTY, |values| values.floats(times, count(keys)?).map(|()| ONE))
    }
}

#[unsafe(no_mangle)]
extern "C" fn RiObjectBegin() -> Handle {
    let begun = with_stream(|stream| {
        let number = stream.new_handle();
        stream.request(Request::ObjectBegin { handle: ri::Handle::Number(number as i32) }).map(|()| number)
    });
    begun.into()
}

unsafe fn light(kind: RequestKind, name: Token, list: List) -> Handle {
    let made = with_stream(|stream| {
        let number = stream.new_handle();
        unsafe {
            stream.send(kind, list, |values| values.add(name).and(values.add(number as i32)).map(|()| ONE))
        }?;
        Ok(number)
    });
    made.into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RiLightSourceV(
    name: Token,
    n: i32,
    tokens: *const Token,
    data: *const *const c_void,
) -> Handle {
    unsafe { light(RequestKind::LightSource, name, List(n, tokens, data)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RiAreaLightSourceV(
    name: Token,
    n: i32,
    tokens: *const Token,
    data: *const *const c_void,
) -> Handle {
    unsafe { light(RequestKind::AreaLightSource, name, List(n, tokens, data)) }
}

/// The token that is returned lasts as long as the program.
#[unsafe(no_mangle)]
unsafe extern "C" fn RiDeclare(name: Token, declaration: Token) -> Token {
    static TOKENS: Mutex<BTreeSet<CString>> = Mutex::new(BTreeSet::new());
    if !declaration.0.is_null() {
        let (name, declaration) = unsafe { (name.text(), declaration.text()) };
        if with_stream(|stream| stream.request(Request::Declare { name, declaration })).is_none() {
            return Token(std::ptr::null());
        }
    }
    let name = CString::new(unsafe { name.bytes() }).unwrap_or_default();
    let mut tokens = lock(&TOKENS);
    tokens.insert(name.clone());
    Token(tokens.get(&name).map_or(std::ptr::null(), |kept| kept.as_ptr()))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RiTransformPoints(
    from: Token,
    to: Token,
    length: i32,
    points: *mut [f32; 3],
) -> *mut [f32; 3] {
    let done = with_stream(|stream| {
        let Output::Renderer(session, _) = &mut stream.output else {
            let error = Diagnostic::error("RiTransformPoints works only when rendering, outside procedurals");
            return Err(Fault(Code::Incapable, error));
        };
        let matrix = unsafe { session.context().between(&from.text(), &to.text()) };
        let matrix = matrix.map_err(|error| Fault(Code::BadToken, error))?;
        if !matrix.is_finite() {
            return Err(Fault(
                Code::Range,
                Diagnostic::error("RiTransformPoints: the transform has no inverse"),
            ));
        }
        for index in 0..unsafe { array(points, count(length)?) }?.len() {
            let point = unsafe { &mut *points.add(index) };
            *point = matrix.project_point3(Vec3::from(*point).as_dvec3()).as_vec3().into();
        }
        Ok(points)
    });
    done.unwrap_or(std::ptr::null_mut())
}

/// Only a RIB stream keeps records.
#[unsafe(no_mangle)]
unsafe extern "C" fn TomalesArchiveRecord(kind: Token, text: Token) {
    let (kind, text) = unsafe { (kind.bytes(), text.bytes()) };
    with_stream(|stream| {
        let comment = |mark: &[u8]| -> Vec<u8> {
            let lines = text.strip_suffix(b"\n").unwrap_or(text).split(|byte| b"\n\r".contains(byte));
            lines.flat_map(|line| [mark, line, b"\n"].concat()).collect()
        };
        let record = match kind {
            b"comment" => comment(b"#"),
            b"structure" => comment(b"##"),
            b"verbatim" => text.into(),
            _ => {
                return Err(Fault(
                    Code::BadToken,
                    Diagnostic::error("RiArchiveRecord: unknown type of record"),
                ));
            }
        };
        let Output::Rib(writer) = &mut stream.output else { return Ok(()) };
        writer.verbatim(&record).map_err(unwritable)
    });
}

#[unsafe(no_mangle)]
extern "C" fn TomalesScratch(bytes: usize) -> *mut c_void {
    thread_local! {
        static SCRATCH: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) };
    }
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.resize(bytes.div_ceil(size_of::<f32>()), 0.0);
        scratch.as_mut_ptr().cast()
    })
}
