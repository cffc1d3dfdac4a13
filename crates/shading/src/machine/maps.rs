//! Hands look-ups in textures, environments and shadow maps to the texture system.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use tomales_diagnostics::Diagnostic;
use tomales_image::{Error, Footprints, Kernel, Lookup, MapKind, Texture};
use tomales_math::MAX_LANES;

use super::{Registers, Run, Workspace};
use crate::program::{Map, Register};
use crate::{Linker, stride};

/// What `textureinfo` can find: a name, whether it is a string, and its number of components.
/// [`describe_map`] gives each behind a 1 or a 0 that says whether the map has it.
pub const MAP_FACTS: [(&str, bool, usize); 6] = [
    ("exists", false, 1),
    ("resolution", false, 2),
    ("channels", false, 1),
    ("type", true, 1),
    ("viewingmatrix", false, 16),
    ("projectionmatrix", false, 16),
];

pub fn describe_map(linker: &Linker, name: f32, results: &mut [f32]) {
    let mut facts = Vec::with_capacity(results.len());
    let texture = linker.open_texture(&linker.strings.text(name));
    facts.extend([1.0, texture.is_ok().into()]);
    if let Ok(texture) = texture {
        let info = texture.info();
        let kind = match info.kind {
            MapKind::Texture { .. } => "texture",
            MapKind::LatLong | MapKind::Cube { .. } => "environment",
            MapKind::Shadow => "shadow",
        };
        facts.extend([1.0, info.resolution[0] as f32, info.resolution[1] as f32]);
        facts.extend([1.0, info.channels as f32, 1.0, linker.strings.number(kind)]);
        for matrix in info.view.iter().flat_map(|view| [view.world_to_camera, view.world_to_screen]) {
            facts.push(1.0);
            facts.extend((matrix * linker.camera_to_world).to_cols_array());
        }
    }
    facts.resize(results.len(), 0.0);
    results.copy_from_slice(&facts);
}

/// The operands of a look-up, in the order of the prelude's `__texture`.
struct Operands {
    mask: Register,
    /// Name, channel, fill, two widths, samples and filter: one call has one value of each.
    settings: [Register; 7],
    blur: [Register; 2],
    bias: Register,
    center: [Register; 3],
    edges: [[Register; 3]; 2],
}

impl Operands {
    fn new(inputs: &[Register]) -> Self {
        fn from<const N: usize>(inputs: &[Register], first: usize) -> [Register; N] {
            std::array::from_fn(|index| inputs[first + index])
        }
        Self {
            mask: inputs[0],
            settings: from(inputs, 1),
            blur: from(inputs, 8),
            bias: inputs[10],
            center: from(inputs, 11),
            edges: [from(inputs, 14), from(inputs, 17)],
        }
    }

    fn footprints<'a, const N: usize>(
        &self,
        registers: &'a Registers,
        points: &Range<usize>,
    ) -> Footprints<'a, N> {
        let slices =
            |triple: [Register; 3]| std::array::from_fn(|axis| registers.slice(triple[axis], points.clone()));
        Footprints { center: slices(self.center), edges: self.edges.map(slices) }
    }
}

/// One look-up instruction at work on one batch.
struct Job<'a> {
    map: Map,
    linker: &'a Linker,
    first_opened: &'a OnceLock<(u32, Option<Arc<Texture>>)>,
    operands: Operands,
    registers: &'a Registers,
}

impl Run<'_> {
    pub(super) fn look_up(
        &self,
        map: Map,
        first_opened: &OnceLock<(u32, Option<Arc<Texture>>)>,
        inputs: &[Register],
        outputs: &[Register],
        workspace: &mut Workspace,
    ) {
        let Workspace { registers, scratch, .. } = workspace;
        let (len, stride) = (registers.points(), stride(registers.points()));
        scratch.resize(3 * stride, 0.0);
        let job = Job { map, linker: self.linker, first_opened, operands: Operands::new(inputs), registers };
        let settings_vary = job.operands.settings.iter().any(|&register| registers.is_varying(register));
        for run in registers.active().chunk_by(|earlier, later| *later == earlier + 1) {
            let mut start = run[0] as usize * MAX_LANES;
            let end = len.min((run[run.len() - 1] as usize + 1) * MAX_LANES);
            while start < end {
                let differs = |&point: &usize| job.settings(point) != job.settings(start);
                let next = settings_vary.then(|| (start + 1..end).find(differs)).flatten().unwrap_or(end);
                let mut planes = scratch.chunks_exact_mut(stride).map(|plane| &mut plane[start..next]);
                let mut out: [_; 3] = std::array::from_fn(|_| planes.next().unwrap_or_default());
                job.run(start..next, &mut out[..outputs.len()]);
                start = next;
            }
        }
        registers.set_planes(outputs, scratch);
    }
}

impl Job<'_> {
    fn settings(&self, point: usize) -> [f32; 7] {
        self.operands.settings.map(|register| self.registers.plane(register).at(point))
    }

    /// Looks up points that have the same settings.
    fn run(&self, points: Range<usize>, out: &mut [&mut [f32]]) {
        let [name, channel, fill, s_width, t_width, samples, filter] = self.settings(points.start);
        let slice = |register| self.registers.slice(register, points.clone());
        let filter = (filter != 0.0).then(|| Kernel::named(&self.linker.strings.text(filter))).flatten();
        let lookup = Lookup {
            channel: (channel as u16).into(),
            blur: self.operands.blur.map(slice),
            width: [s_width, t_width],
            samples: samples as u32,
            bias: slice(self.operands.bias),
            fill,
            filter: filter.unwrap_or(Lookup::default().filter),
        };
        // Points that take another branch may hold any name, and must not be complained about.
        let is_reached = || slice(self.operands.mask).iter().any(|mask| mask.to_bits() != 0);
        let failure = match self.open(name) {
            Ok(texture) => self.filter(&texture, &lookup, &points, out).err().map(|error| error.to_string()),
            Err(failure) => {
                out.iter_mut().for_each(|plane| plane.fill(fill));
                failure
            }
        };
        if let Some(failure) = failure.filter(|_| is_reached()) {
            self.linker.frame.log.report_about(&self.linker.strings.text(name), Diagnostic::error(failure));
        }
    }

    /// The empty name stands for no map, which is no failure.
    fn open(&self, name: f32) -> Result<Cow<'_, Arc<Texture>>, Option<String>> {
        if name == 0.0 {
            return Err(None);
        }
        let open = || self.linker.open_texture(&self.linker.strings.text(name));
        match self.first_opened.get_or_init(|| (name.to_bits(), open().ok())) {
            (first, Some(texture)) if *first == name.to_bits() => Ok(Cow::Borrowed(texture)),
            _ => open().map(Cow::Owned).map_err(|error| Some(error.to_string())),
        }
    }

    fn filter(
        &self,
        texture: &Texture,
        lookup: &Lookup<'_>,
        points: &Range<usize>,
        out: &mut [&mut [f32]],
    ) -> Result<(), Error> {
        let Self { operands, registers, .. } = self;
        match self.map {
            Map::Texture => texture.texture(&operands.footprints(registers, points), lookup, out),
            Map::Environment => texture.environment(&operands.footprints(registers, points), lookup, out),
            Map::Shadow => texture.shadow(
                &operands.footprints(registers, points),
                &self.linker.camera_to_world,
                lookup,
                out,
            ),
        }
    }
}
