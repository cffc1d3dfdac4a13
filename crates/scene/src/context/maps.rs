//! The `Make...` requests, which the target carries out in their turn among the frames.

use tomales_diagnostics::Diagnostic;
use tomales_image::{Filter, MapKind, MapRequest, Wrap};

use super::dispatch::Claim;
use super::displays::filter;
use super::{Context, Outcome, choose};
use crate::ri::{Origin, Request};
use crate::search::portable;

impl Context<'_> {
    pub(super) fn make_map(&mut self, request: Box<Request>, origin: &dyn Origin) -> Claim {
        let (kind, pictures, texture, filter) = match *request {
            Request::MakeTexture { picture, texture, s_wrap, t_wrap, filter: name, widths, .. }
            | Request::MakeBump { picture, texture, s_wrap, t_wrap, filter: name, widths, .. } => {
                let wrap = |name: &str| choose("wrap mode", name, &Wrap::NAMED);
                let kind = wrap(&s_wrap).and_then(|s| Ok(MapKind::Texture { wrap: [s, wrap(&t_wrap)?] }));
                (kind, vec![picture], texture, filter(&name, widths))
            }
            Request::MakeLatLongEnvironment { picture, texture, filter: name, widths, .. } => {
                (Ok(MapKind::LatLong), vec![picture], texture, filter(&name, widths))
            }
            Request::MakeCubeFaceEnvironment {
                px,
                nx,
                py,
                ny,
                pz,
                nz,
                texture,
                field_of_view,
                filter: name,
                widths,
                ..
            } => (
                Ok(MapKind::Cube { fov: field_of_view }),
                vec![px, nx, py, ny, pz, nz],
                texture,
                filter(&name, widths),
            ),
            Request::MakeShadow { picture, texture, .. } => {
                (Ok(MapKind::Shadow), vec![picture], texture, Ok(Filter::UNIT_BOX))
            }
            _ => return Err(request),
        };
        let pictures = pictures.iter().map(|picture| portable(picture)).collect();
        let output = portable(&texture).into();
        Ok(kind
            .and_then(|kind| self.hand_over(&MapRequest { kind, pictures, output, filter: filter? }, origin)))
    }

    fn hand_over(&mut self, request: &MapRequest, origin: &dyn Origin) -> Outcome {
        let folders = self.texture_folders(origin);
        let target =
            self.target.as_mut().ok_or_else(|| Diagnostic::error("a procedural cannot make a map"))?;
        target.make_map(request, &folders)
    }
}
