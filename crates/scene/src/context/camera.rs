//! The requests that set the camera's options.

use glam::{DMat4, DVec2, Vec2, Vec3};
use tomales_diagnostics::Diagnostic;

use super::dispatch::Claim;
use super::view::{DEFAULT_RESOLUTION, ViewOptions};
use super::{Context, Outcome, require, unknown};
use crate::ri::{Parameters, Request};
use crate::transform::Transform;

impl Context<'_> {
    pub(super) fn set_view(&mut self, request: Box<Request>) -> Claim {
        let name = request.kind().name();
        let needs = |holds: bool, what: &str| require(holds, || format!("`{name}` needs {what}"));
        Ok(match *request {
            Request::Format { width, height, pixel_aspect } => self.format([width, height], pixel_aspect),
            Request::FrameAspectRatio { ratio } => {
                self.change_view(name, |view| view.frame_aspect = (ratio > 0.0).then_some(ratio))
            }
            Request::ScreenWindow { window } => {
                needs(window[0] != window[1] && window[2] != window[3], "an area")
                    .and_then(|()| self.change_view(name, |view| view.screen_window = Some(window)))
            }
            Request::CropWindow { window } => {
                needs(window[0] < window[1] && window[2] < window[3], "xmin < xmax and ymin < ymax")
                    .and_then(|()| self.change_view(name, |view| view.crop = window))
            }
            Request::Clipping { near, far } => needs(near < far, "a near plane before its far plane")
                .and_then(|()| self.change_view(name, |view| view.clipping = [near, far])),
            Request::Shutter { open, close } => needs(open <= close, "to open before it closes")
                .and_then(|()| self.change_view(name, |view| view.shutter = [open, close])),
            Request::RelativeDetail { factor } => needs(factor >= 0.0, "a factor that is not negative")
                .map(|()| self.options().view.relative_detail = factor),
            Request::DepthOfField { f_stop, focal_length, focal_distance } => {
                // Exporters turn the lens off with zeros as well as with an infinite f-stop.
                let lens = [f_stop, focal_length, focal_distance].map(|number| number.unwrap_or(0.0));
                let lens =
                    if lens.iter().all(|&number| number > 0.0) { lens } else { ViewOptions::default().lens };
                self.change_view(name, |view| view.lens = lens)
            }
            Request::ClippingPlane { point, normal } => self.clipping_plane(point.into(), normal.into()),
            Request::Projection { name, parameters } => self.projection(name.as_deref(), &parameters),
            _ => return Err(request),
        })
    }

    fn change_view(&mut self, request: &str, change: impl FnOnce(&mut ViewOptions)) -> Outcome {
        if self.world.as_ref().is_some_and(|world| world.stage.is_some()) {
            return Err(Diagnostic::warning(format!(
                "`{request}` comes after the first primitive and is passed over"
            ))
            .with_note("move it before `WorldBegin`"));
        }
        change(&mut self.options().view);
        Ok(())
    }

    /// Sizes beyond the limit are refused with the frame, since the command line may yet replace them.
    fn format(&mut self, size: [f32; 2], pixel_aspect: Option<f32>) -> Outcome {
        self.change_view("Format", |view| {
            let side =
                |axis: usize| if size[axis] >= 1.0 { size[axis] as u32 } else { DEFAULT_RESOLUTION[axis] };
            view.resolution = [side(0), side(1)];
            view.pixel_aspect = pixel_aspect.filter(|&aspect| aspect > 0.0).unwrap_or(1.0);
        })
    }

    fn clipping_plane(&mut self, point: Vec3, normal: Vec3) -> Outcome {
        let plane = self.to_camera().inverse().transpose() * normal.extend(-normal.dot(point)).as_dvec4();
        let plane = plane / plane.truncate().length();
        require(plane.is_finite(), || {
            "`ClippingPlane` needs a point, and then a normal that has a length".into()
        })?;
        self.options().view.clipping_planes.push(plane);
        Ok(())
    }

    fn projection(&mut self, name: Option<&str>, parameters: &Parameters) -> Outcome {
        if self.world.is_none() {
            let fit = parameters.get("fit").and_then(|fit| fit.floats().first_chunk().copied());
            let fit = fit.map(|fit| Vec2::from(fit).abs().as_dvec2());
            self.options().view.fit = fit.filter(|fit| fit.is_finite() && *fit != DVec2::ZERO);
        }
        match name {
            Some(name @ ("perspective" | "PxrPerspective" | "PxrCamera")) => {
                self.project(Some(parameters.float("fov").unwrap_or(90.0)))?;
                // Pixar's cameras have many parameters of their own.
                let stray = parameters
                    .0
                    .iter()
                    .find(|given| name == "perspective" && !["fov", "fit"].contains(&given.name()));
                stray.map_or(Ok(()), |stray| {
                    Err(Diagnostic::warning(format!(
                        "the projection parameter `{}` has no effect",
                        stray.name()
                    ))
                    .with_note("a perspective projection takes only `fov` and `fit`"))
                })
            }
            Some("orthographic" | "PxrOrthographic") => self.project(None),
            // A `Perspective` request has done this one's work already.
            None | Some("null" | "")
                if self.options.view.field_of_view.is_some() && self.to_camera() == DMat4::IDENTITY =>
            {
                Ok(())
            }
            None | Some("null" | "") => self.project(None),
            Some(name) => Err(unknown("projection", name, ["perspective", "orthographic"])),
        }
    }

    /// Marks camera space. The transform so far becomes the screen transform, which follows the projection.
    pub(super) fn project(&mut self, field_of_view: Option<f32>) -> Outcome {
        if self.world.is_some() {
            return Err(Diagnostic::warning("`Projection` inside the world is passed over"));
        }
        require(field_of_view.is_none_or(|angle| angle > 0.0 && angle < 180.0), || {
            "a field of view must lie between 0 and 180 degrees".into()
        })?;
        let screen = std::mem::take::<Transform>(self.state.space.transform_mut());
        let screen = self.at_shutter_open(&screen);
        let [x, y, w] = [0, 1, 3].map(|row| screen.row(row));
        let is_plain =
            [x.y, x.z, y.x, y.z, w.x, w.y].iter().all(|term| term.abs() < 1e-6) && x.x * y.y != 0.0;
        let holds_perspective = field_of_view.is_none() && w.w == 0.0 && w.z > 0.0;
        let view = &mut self.options().view;
        view.field_of_view = field_of_view;
        if holds_perspective {
            view.field_of_view = Some(90.0);
            view.screen = [DVec2::new(x.x, y.y) / w.z, DVec2::new(x.z, y.z) / w.z];
        } else if is_plain && w.z == 0.0 && w.w != 0.0 {
            view.screen = [DVec2::new(x.x, y.y) / w.w, DVec2::new(x.w, y.w) / w.w];
        } else {
            view.screen = ViewOptions::default().screen;
            return Err(Diagnostic::warning(
                "a transform before `Projection` does more than scale and shift, and is passed over",
            )
            .with_note("to place the camera, move it after `Projection`"));
        }
        Ok(())
    }
}
