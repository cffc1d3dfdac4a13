//! Every request, with its arguments in the order of the RenderMan Interface Specification 3.2.
//!
//! The one table below makes the enum, its names, and the conversions from and to a list of values,
//! so that a reader and a writer cannot disagree.

use std::collections::VecDeque;

use super::arguments::{
    Argument, ArgumentError, Arguments, BasisChoice, Handle, Numbers, Tags, not_a_number,
};
use super::value::{Parameters, Value};

macro_rules! requests {
    ($($name:ident $({ $($field:ident: $type:ty),* })?)*) => {
        /// One call of the RenderMan Interface. Angles are in degrees and matrices in the interface's order.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Request {
            $($name $({ $($field: $type),* })?),*
        }

        /// A request without its arguments.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum RequestKind {
            $($name),*
        }

        impl RequestKind {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name)),*
                }
            }

            pub fn named(name: &[u8]) -> Option<Self> {
                $(if name == stringify!($name).as_bytes() {
                    return Some(Self::$name);
                })*
                None
            }

            /// The names of the arguments, in order.
            pub fn fields(self) -> &'static [&'static str] {
                match self {
                    $(Self::$name => &[$($(stringify!($field)),*)?]),*
                }
            }
        }

        impl Request {
            pub fn kind(&self) -> RequestKind {
                match self {
                    $(Self::$name { .. } => RequestKind::$name),*
                }
            }

            /// Makes a request from the front of `values`, and leaves there those that it has no use for.
            pub fn from_values(kind: RequestKind, values: &mut VecDeque<Value>) -> Result<Self, ArgumentError> {
                let mut arguments = Arguments::new(values);
                let request = match kind {
                    $(RequestKind::$name => Self::$name $({ $($field: arguments.take(stringify!($field))?),* })?),*
                };
                arguments.close_array();
                Ok(request)
            }

            /// Refuses NaN, and turns infinities into the largest floats, as a file's `1e39` is read.
            pub(crate) fn make_finite(&mut self) -> Result<(), ArgumentError> {
                match self {
                    $(Self::$name $({ $($field),* })? => {
                        $($(if !$field.make_finite() {
                            return Err(not_a_number(stringify!($field)));
                        })*)?
                    })*
                }
                Ok(())
            }

            /// Appends the arguments to `values`.
            pub fn into_values(self, values: &mut Vec<Value>) {
                match self {
                    $(Self::$name $({ $($field),* })? => { $($($field.give(values);)*)? })*
                }
            }
        }
    };
}

requests! {
    // Blocks
    FrameBegin { number: Option<i32> }
    FrameEnd
    WorldBegin
    WorldEnd
    AttributeBegin
    AttributeEnd
    TransformBegin
    TransformEnd
    SolidBegin { operation: String }
    SolidEnd
    MotionBegin { times: Numbers }
    MotionEnd
    ObjectBegin { handle: Handle }
    ObjectEnd
    ObjectInstance { handle: Handle }
    ArchiveBegin { name: String, parameters: Parameters }
    ArchiveEnd
    ResourceBegin
    ResourceEnd
    Resource { name: String, kind: String, parameters: Parameters }
    IfBegin { condition: String, parameters: Parameters }
    ElseIf { condition: String, parameters: Parameters }
    Else
    IfEnd

    // Camera
    Format { width: f32, height: f32, pixel_aspect: Option<f32> }
    FrameAspectRatio { ratio: f32 }
    ScreenWindow { window: [f32; 4] }
    CropWindow { window: [f32; 4] }
    Projection { name: Option<String>, parameters: Parameters }
    Clipping { near: f32, far: f32 }
    ClippingPlane { point: [f32; 3], normal: [f32; 3] }
    DepthOfField { f_stop: Option<f32>, focal_length: Option<f32>, focal_distance: Option<f32> }
    Shutter { open: f32, close: f32 }
    Camera { name: String, parameters: Parameters }

    // Other options
    PixelVariance { variance: f32 }
    PixelSamples { x: f32, y: f32 }
    PixelFilter { name: String, width: f32, height: f32 }
    Exposure { gain: f32, gamma: f32 }
    Imager { name: String, parameters: Parameters }
    Quantize { kind: String, one: f32, min: f32, max: f32, dither: f32 }
    Display { name: String, driver: String, mode: String, parameters: Parameters }
    DisplayChannel { channel: String, parameters: Parameters }
    Hider { name: String, parameters: Parameters }
    ColorSamples { to_rgb: Vec<f32>, from_rgb: Vec<f32> }
    RelativeDetail { factor: f32 }
    Option { name: String, parameters: Parameters }

    // Attributes
    Attribute { name: String, parameters: Parameters }
    Color { color: Numbers }
    Opacity { color: Numbers }
    TextureCoordinates { corners: [f32; 8] }
    LightSource { name: String, handle_and_parameters: (Handle, Parameters) }
    AreaLightSource { name: String, handle_and_parameters: (Handle, Parameters) }
    Illuminate { handle: Handle, on: bool }
    Surface { name: String, parameters: Parameters }
    Displacement { name: String, parameters: Parameters }
    Atmosphere { name: String, parameters: Parameters }
    Interior { name: String, parameters: Parameters }
    Exterior { name: String, parameters: Parameters }
    ShadingRate { area: f32 }
    ShadingInterpolation { kind: String }
    Matte { on: bool }
    Bound { bound: [f32; 6] }
    Detail { bound: [f32; 6] }
    DetailRange { range: [f32; 4] }
    GeometricApproximation { kind: String, value: f32 }
    Orientation { orientation: String }
    ReverseOrientation
    Sides { sides: i32 }
    Basis { u_basis: BasisChoice, u_step: u32, v_basis: BasisChoice, v_step: u32 }
    TrimCurve {
        curve_counts: Vec<u32>, orders: Vec<u32>, knots: Vec<f32>, min: Vec<f32>, max: Vec<f32>,
        point_counts: Vec<u32>, u: Vec<f32>, v: Vec<f32>, w: Vec<f32>
    }

    // Transforms
    Identity
    Transform { matrix: [f32; 16] }
    ConcatTransform { matrix: [f32; 16] }
    Perspective { field_of_view: f32 }
    Translate { offset: [f32; 3] }
    Rotate { angle: f32, axis: [f32; 3] }
    Scale { factors: [f32; 3] }
    Skew { angle: f32, from: [f32; 3], along: [f32; 3] }
    Deformation { name: String, parameters: Parameters }
    CoordinateSystem { name: String }
    ScopedCoordinateSystem { name: String }
    CoordSysTransform { name: String }

    // Primitives
    Polygon { parameters: Parameters }
    GeneralPolygon { vertex_counts: Vec<u32>, parameters: Parameters }
    PointsPolygons { vertex_counts: Vec<u32>, vertices: Vec<u32>, parameters: Parameters }
    PointsGeneralPolygons {
        loop_counts: Vec<u32>, vertex_counts: Vec<u32>, vertices: Vec<u32>, parameters: Parameters
    }
    Patch { kind: String, parameters: Parameters }
    PatchMesh { kind: String, u_count: u32, u_wrap: String, v_count: u32, v_wrap: String, parameters: Parameters }
    NuPatch {
        u_count: u32, u_order: u32, u_knots: Vec<f32>, u_min: f32, u_max: f32,
        v_count: u32, v_order: u32, v_knots: Vec<f32>, v_min: f32, v_max: f32, parameters: Parameters
    }
    SubdivisionMesh {
        scheme: String, vertex_counts: Vec<u32>, vertices: Vec<u32>, tags: Tags, parameters: Parameters
    }
    HierarchicalSubdivisionMesh {
        scheme: String, vertex_counts: Vec<u32>, vertices: Vec<u32>, tags: Tags, parameters: Parameters
    }
    Sphere { radius: f32, z_min: f32, z_max: f32, sweep: f32, parameters: Parameters }
    Cone { height: f32, radius: f32, sweep: f32, parameters: Parameters }
    Cylinder { radius: f32, z_min: f32, z_max: f32, sweep: f32, parameters: Parameters }
    Hyperboloid { start: [f32; 3], end: [f32; 3], sweep: f32, parameters: Parameters }
    Paraboloid { radius: f32, z_min: f32, z_max: f32, sweep: f32, parameters: Parameters }
    Disk { height: f32, radius: f32, sweep: f32, parameters: Parameters }
    Torus { major_radius: f32, minor_radius: f32, phi_min: f32, phi_max: f32, sweep: f32, parameters: Parameters }
    Points { parameters: Parameters }
    Curves { kind: String, vertex_counts: Vec<u32>, wrap: String, parameters: Parameters }
    Blobby { leaf_count: u32, code: Vec<u32>, floats: Vec<f32>, strings: Vec<String>, parameters: Parameters }
    Geometry { name: String, parameters: Parameters }
    Procedural { name: String, arguments: Vec<String>, bound: [f32; 6], parameters: Parameters }
    Procedural2 { name: String, bounder: String, parameters: Parameters }

    // Files and the stream itself
    Declare { name: String, declaration: String }
    ErrorHandler { name: String }
    ReadArchive { name: String, parameters: Parameters }
    System { command: String }
    MakeTexture {
        picture: String, texture: String, s_wrap: String, t_wrap: String,
        filter: String, widths: [f32; 2], parameters: Parameters
    }
    MakeBump {
        picture: String, texture: String, s_wrap: String, t_wrap: String,
        filter: String, widths: [f32; 2], parameters: Parameters
    }
    MakeLatLongEnvironment {
        picture: String, texture: String, filter: String, widths: [f32; 2], parameters: Parameters
    }
    MakeCubeFaceEnvironment {
        px: String, nx: String, py: String, ny: String, pz: String, nz: String,
        texture: String, field_of_view: f32, filter: String, widths: [f32; 2], parameters: Parameters
    }
    MakeShadow { picture: String, texture: String, parameters: Parameters }

    // Path tracing
    Integrator { kind: String, name: String, parameters: Parameters }
    Bxdf { kind: String, name: String, parameters: Parameters }
    Pattern { kind: String, name: String, parameters: Parameters }
    Light { kind: String, name: String, parameters: Parameters }

    // Later requests that describe another kind of renderer
    LightFilter { arguments: Vec<Value> }
    EnableLightFilter { arguments: Vec<Value> }
    Displace { arguments: Vec<Value> }
    DisplayFilter { arguments: Vec<Value> }
    SampleFilter { arguments: Vec<Value> }
    PixelSampleImager { arguments: Vec<Value> }
    Shader { arguments: Vec<Value> }
    ShaderLayer { arguments: Vec<Value> }
    ConnectShaderLayers { arguments: Vec<Value> }
    VPSurface { arguments: Vec<Value> }
    VPAtmosphere { arguments: Vec<Value> }
    VPInterior { arguments: Vec<Value> }
    Volume { arguments: Vec<Value> }
    MakeBrickMap { arguments: Vec<Value> }
    MakeOcclusion { arguments: Vec<Value> }
}
