//! Sends each request to the code that carries it out.

use glam::{DMat4, Mat4, Vec3};
use tomales_diagnostics::Diagnostic;
use tomales_shading::Kind;

use super::blocks::BlockKind;
use super::transforms::Change;
use super::{Context, Outcome, choose};
use crate::ri::{Origin, Request, RequestKind};
use crate::step::Step;

impl Context<'_> {
    /// Requests may be kept for later, or passed over, before they come to be carried out.
    pub(super) fn route(&mut self, mut request: Request, origin: &dyn Origin) -> Outcome {
        // A program can pass any bits. Shapes check their own numbers, which may be millions.
        if !request.kind().makes_shape() {
            let name = request.kind().name();
            request.make_finite().map_err(|error| Diagnostic::error(format!("`{name}` {error}")))?;
        }
        if self.records_verbatim(request.kind()) {
            return self.record(request, origin);
        }
        match request {
            Request::IfBegin { condition, .. } => self.begin_if(&condition),
            Request::ElseIf { condition, .. } => self.next_branch(Some(&condition)),
            Request::Else => self.next_branch(None),
            Request::IfEnd => self.end_if(),
            _ if !self.branch_is_taken() => Ok(()),
            Request::Declare { name, declaration } => self.declarations.declare(&name, &declaration),
            _ if self.skipping_frame && request.kind() != RequestKind::FrameBegin => {
                self.skipping_frame = request != Request::FrameEnd;
                Ok(())
            }
            Request::ObjectBegin { handle } => self.begin_object(handle),
            Request::ObjectEnd => self.end_object(),
            Request::ObjectInstance { handle } => self.instance(&handle),
            Request::ArchiveBegin { name, .. } => self.begin_archive(name),
            Request::ArchiveEnd => self.end_archive(),
            Request::ReadArchive { name, .. } => self.read_archive(&name, origin),
            Request::WorldEnd => self.end_block(BlockKind::World, origin),
            Request::FrameEnd => self.end_block(BlockKind::Frame, origin),
            _ if !self.recorders.is_empty() => self.record(request, origin),
            _ if self.repeats_still_request(request.kind()) => Ok(()),
            _ => self.carry_out(request, origin),
        }
    }

    /// Whether a primitive would become a shape now.
    pub(super) fn is_live(&self) -> bool {
        let passed_over = !self.branch_is_taken() || self.skipping_frame || self.stopped;
        self.recorders.is_empty() && !passed_over && !self.is_freezing_motion()
    }

    fn carry_out(&mut self, request: Request, origin: &dyn Origin) -> Outcome {
        use Request::*;
        let kind = request.kind();
        let vector = |numbers| Vec3::from_array(numbers).as_dvec3();
        let matrix = |numbers| Mat4::from_cols_array(&numbers).as_dmat4();
        let step = |step: std::option::Option<Step>, need: &str| {
            step.map(Change::Append)
                .ok_or_else(|| Diagnostic::error(format!("`{}` needs {need}", kind.name())))
        };
        let append = |matrix| Change::Append(Step::Matrix(matrix));
        match request {
            FrameBegin { number } => self.begin_frame(number.unwrap_or(0), origin),
            WorldBegin => self.begin_world(origin),
            AttributeBegin => self.begin_block(BlockKind::Attribute),
            AttributeEnd => self.end_block(BlockKind::Attribute, origin),
            TransformBegin => self.begin_block(BlockKind::Transform),
            TransformEnd => self.end_block(BlockKind::Transform, origin),
            SolidBegin { operation } => self.begin_solid(&operation),
            SolidEnd => self.end_block(BlockKind::Solid, origin),
            ResourceBegin => self.begin_block(BlockKind::Resource),
            ResourceEnd => self.end_block(BlockKind::Resource, origin),
            Resource { name, kind, parameters } => self.resource(name, &kind, &parameters),
            MotionBegin { times } => self.begin_motion(times.0, origin),
            MotionEnd => self.end_motion(origin),

            Identity => self.change_transform(Change::Replace(DMat4::IDENTITY)),
            Transform { matrix: numbers } => self.change_transform(Change::Replace(matrix(numbers))),
            ConcatTransform { matrix: numbers } => self.change_transform(append(matrix(numbers))),
            Translate { offset } => self.change_transform(append(DMat4::from_translation(vector(offset)))),
            Scale { factors } => self.change_transform(append(DMat4::from_scale(vector(factors)))),
            Rotate { angle, axis } => {
                self.change_transform(step(Step::rotation(angle, vector(axis)), "an axis that has a length")?)
            }
            Skew { angle, from, along } => {
                let skew = Step::skew(angle, vector(from), vector(along));
                self.change_transform(step(skew, "an angle less than that between its two vectors")?)
            }
            Perspective { field_of_view } if self.world.is_none() => self.project(Some(field_of_view)),
            Perspective { field_of_view } => {
                self.change_transform(step(Step::perspective(field_of_view), "an angle between 0 and 180")?)
            }
            CoordinateSystem { name } | Camera { name, .. } => self.name_space(name),
            ScopedCoordinateSystem { name } => self.name_scoped_space(name),
            CoordSysTransform { name } => self.go_to_space(&name),

            Surface { name, parameters } => self.set_shader(Kind::Surface, &name, parameters, origin),
            Displacement { name, parameters } => {
                self.set_shader(Kind::Displacement, &name, parameters, origin)
            }
            Atmosphere { name, parameters } => self.set_shader(Kind::Volume, &name, parameters, origin),
            Imager { name, parameters } => self.set_shader(Kind::Imager, &name, parameters, origin),
            Interior { name, parameters } | Exterior { name, parameters } => {
                self.set_volume(kind, &name, parameters, origin)
            }
            LightSource { name, handle_and_parameters } | AreaLightSource { name, handle_and_parameters } => {
                self.add_light(kind, &name, handle_and_parameters, origin)
            }
            Bxdf { kind, parameters, .. } => self.set_bxdf(&kind, &parameters, origin),
            Pattern { kind, name, parameters } => self.add_pattern(&kind, name, parameters, origin),
            Light { kind, parameters, .. } => self.light(&kind, &parameters, origin),
            Integrator { kind, parameters, .. } => self.integrator(&kind, &parameters, origin),
            Illuminate { handle, on } => self.illuminate(&handle, on),

            Procedural { name, arguments, bound, .. } => self.procedural(&name, arguments, bound, origin),
            Procedural2 { name, parameters, .. } => self.procedural2(&name, &parameters, origin),

            System { command } => self.system(&command),
            ErrorHandler { name } => {
                let handlers = [("abort", true), ("print", false), ("printonce", false), ("ignore", false)];
                choose("error handler", &name, &handlers).map(|aborts| self.aborts_on_error = aborts)
            }
            _ if kind.makes_shape() || kind == RequestKind::Blobby => self.primitive(request, origin),
            _ => self
                .set_attribute(request, origin)
                .or_else(|request| self.set_view(request))
                .or_else(|request| self.set_display(request))
                .or_else(|request| self.set_option(request, origin))
                .or_else(|request| self.make_map(request, origin))
                .unwrap_or_else(|_| pass_over(kind)),
        }
    }
}

/// The outcome of a request, or the request itself if it belongs to another group.
pub type Claim = Result<Outcome, Box<Request>>;

/// The requests that mean nothing to this renderer, by how much the picture misses them.
fn pass_over(kind: RequestKind) -> Outcome {
    use RequestKind::*;
    let name = kind.name();
    match kind {
        Bound | VPInterior => Ok(()),
        Displace | Shader | ShaderLayer | VPSurface | VPAtmosphere | Volume | Deformation => {
            Err(Diagnostic::error(format!("`{name}` is not supported, so the picture lacks its effect"))
                .with_note("the shaders that run are those of Surface, Displacement, LightSource, Atmosphere, Interior, Exterior and Imager"))
        }
        _ => Err(Diagnostic::warning(format!("`{name}` is not supported and is passed over"))),
    }
}
