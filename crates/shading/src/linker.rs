//! What the materials of one frame share: facts about the frame, and specialised programs.
//!
//! Materials that differ only in parameter values are a family. Its first few members get programs
//! with their values built in. After that, a value that has been seen to differ stays in a register,
//! so any number of further members share a few programs.

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use glam::Mat4;
use tomales_diagnostics::{Log, lock};
use tomales_image::{Texture, TextureSystem};

use crate::lower::{Linked, Role};
use crate::program::Program;
use crate::strings::Strings;
use crate::{Facts, Instance, Output, Variable, limits};

/// The members of a family that are specialised on all their values.
const FULLY_SPECIALISED: usize = 12;

/// Named coordinate systems, each as its matrix to camera space.
pub type Spaces = HashMap<String, Mat4>;

/// Where `printf` writes.
pub type Printer = Arc<dyn Fn(&str) + Send + Sync>;

/// What shaders may know about the frame.
#[derive(Clone, Default)]
pub struct Frame {
    pub world_to_camera: Mat4,
    pub camera_to_screen: Mat4,
    pub camera_to_ndc: Mat4,
    pub camera_to_raster: Mat4,
    /// Near and far.
    pub clipping: [f32; 2],
    /// Open and close.
    pub shutter: [f32; 2],
    pub options: Facts,
    /// The extra output channels of every material.
    pub outputs: Vec<Output>,
    pub log: Log,
    pub printer: Option<Printer>,
}

/// The shaders of an object, and what they are linked against.
#[derive(Clone, Debug)]
pub struct Look {
    pub surface: Arc<Instance>,
    pub displacement: Option<Arc<Instance>>,
    pub atmosphere: Option<Arc<Instance>>,
    /// The volumes that the surface's traced rays cross, against its normal and along it.
    pub interior: Option<Arc<Instance>>,
    pub exterior: Option<Arc<Instance>>,
    pub lights: Vec<Arc<Instance>>,
    /// The shape's primitive variables; [`crate::Input::Variable`] indexes this list.
    pub variables: Vec<Variable>,
    pub attributes: Arc<Facts>,
    pub spaces: Arc<Spaces>,
}

impl Look {
    pub fn new(surface: Arc<Instance>) -> Self {
        let (displacement, atmosphere, lights, variables, attributes, spaces) = Default::default();
        Self {
            surface,
            displacement,
            atmosphere,
            interior: None,
            exterior: None,
            lights,
            variables,
            attributes,
            spaces,
        }
    }

    /// The instances whose numbers a material holds, in their order there.
    fn own_instances(&self) -> impl Iterator<Item = (Role, &Instance)> {
        let all = [
            (Role::Surface, Some(&self.surface)),
            (Role::Displacement, self.displacement.as_ref()),
            (Role::Atmosphere, self.atmosphere.as_ref()),
            (Role::Interior, self.interior.as_ref()),
            (Role::Exterior, self.exterior.as_ref()),
        ];
        all.into_iter().filter_map(|(role, instance)| Some((role, &**instance?)))
    }
}

/// All that a set of programs is made from, and the programs once they are needed.
#[derive(Debug)]
pub(crate) struct Recipe {
    pub look: Look,
    /// For each of a material's numbers, its bits if it is built into the programs.
    pub pinned: Vec<Option<u32>>,
    pub linked: OnceLock<Linked>,
    pub opacity: OnceLock<Program>,
    pub answers: OnceLock<Box<Answers>>,
}

/// The program for one list of the outputs that `gather` asks for, and those for further lists.
#[derive(Debug)]
pub(crate) struct Answers {
    pub wanted: Vec<Output>,
    pub program: Program,
    pub next: OnceLock<Box<Answers>>,
}

impl Recipe {
    /// With all values built in.
    pub fn exact(look: Look, strings: &Strings) -> Self {
        let numbers = look.own_instances().flat_map(|(_, instance)| instance.numbers(strings));
        let pinned = numbers.map(|number| Some(number.to_bits())).collect();
        Self { look, pinned, linked: OnceLock::new(), opacity: OnceLock::new(), answers: OnceLock::new() }
    }

    pub fn instance(&self, role: Role) -> Option<&Instance> {
        match role {
            Role::Light(index) => Some(&self.look.lights[index]),
            _ => self.look.own_instances().find(|(own, _)| *own == role).map(|(_, instance)| instance),
        }
    }

    /// Where an instance's numbers start among a material's. A light's are not there.
    pub fn first_number(&self, role: Role) -> Option<usize> {
        let earlier = self.look.own_instances().take_while(|(own, _)| *own != role);
        (!matches!(role, Role::Light(_))).then(|| earlier.map(|(_, instance)| instance.number_count()).sum())
    }
}

/// Everything about a look but its numbers. Shared things are known by their addresses, which stay
/// valid because the family's first recipe holds on to them.
#[derive(PartialEq, Eq, Hash)]
struct FamilyKey {
    structure: Vec<usize>,
    variables: Vec<Variable>,
}

impl FamilyKey {
    fn new(look: &Look) -> Self {
        let mut structure = vec![Arc::as_ptr(&look.spaces).addr(), look.lights.len()];
        structure.extend(look.lights.iter().map(|light| Arc::as_ptr(light).addr()));
        structure.push(if look.attributes.is_empty() { 0 } else { Arc::as_ptr(&look.attributes).addr() });
        structure.extend([&look.interior, &look.exterior].map(|volume| usize::from(volume.is_some())));
        for (_, instance) in look.own_instances() {
            structure.extend([Arc::as_ptr(instance.shader()).addr(), instance.places().count()]);
            structure.extend(instance.places().flat_map(|(index, place)| [index, place.end]));
        }
        Self { structure, variables: look.variables.clone() }
    }
}

struct Family {
    /// The numbers that all members so far have in common.
    common: Vec<Option<u32>>,
    recipes: Vec<Arc<Recipe>>,
}

pub struct Linker {
    pub(crate) frame: Frame,
    pub(crate) camera_to_world: Mat4,
    pub(crate) strings: Strings,
    spaces: RwLock<Arc<Spaces>>,
    textures: OnceLock<Arc<TextureSystem>>,
    families: Mutex<HashMap<FamilyKey, Family>>,
    /// Whether a loop has passed its limit.
    runaway: AtomicBool,
}

impl Linker {
    pub fn new(frame: Frame) -> Arc<Self> {
        let camera_to_world = frame.world_to_camera.as_dmat4().try_inverse().unwrap_or_default().as_mat4();
        let strings = Strings::new(frame.log.clone());
        let (spaces, textures, families, runaway) = Default::default();
        Arc::new(Self { frame, camera_to_world, strings, spaces, textures, families, runaway })
    }

    /// The extra output channels of the frame.
    pub fn outputs(&self) -> &[Output] {
        &self.frame.outputs
    }

    /// Names a coordinate system for the materials whose own `spaces` lack the name.
    pub fn define_space(&self, name: &str, to_camera: Mat4) {
        let mut spaces = self.spaces.write().unwrap_or_else(PoisonError::into_inner);
        Arc::make_mut(&mut spaces).insert(name.into(), to_camera);
    }

    pub(crate) fn spaces(&self) -> Arc<Spaces> {
        self.spaces.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Says where textures come from. Only a call before the first look-up counts; without one they
    /// are looked for in the working directory.
    pub fn set_textures(&self, textures: Arc<TextureSystem>) {
        self.textures.get_or_init(|| textures);
    }

    pub fn textures(&self) -> &TextureSystem {
        const MEMORY: usize = 256 << 20;
        self.textures.get_or_init(|| Arc::new(TextureSystem::new(Vec::new(), MEMORY)))
    }

    pub(crate) fn open_texture(&self, name: &str) -> Result<Arc<Texture>, tomales_image::Error> {
        self.textures().open(name)
    }

    /// Whether so many passes through loops are too many for one batch.
    #[inline]
    pub(crate) fn has_run_away(&self, iterations: usize) -> bool {
        if iterations > limits::LOOP_ITERATIONS {
            self.runaway.store(true, Ordering::Relaxed);
        }
        iterations > limits::LATER_LOOP_ITERATIONS && self.runaway.load(Ordering::Relaxed)
    }

    /// How many sets of programs the materials so far need.
    pub fn program_count(&self) -> usize {
        lock(&self.families).values().map(|family| family.recipes.len()).sum()
    }

    /// The recipe that serves a look, and the numbers to run its programs with.
    pub(crate) fn enrol(&self, look: Look) -> (Arc<Recipe>, Vec<f32>) {
        let key = FamilyKey::new(&look);
        let mut recipe = Recipe::exact(look, &self.strings);
        let numbers = recipe.pinned.iter().flatten().map(|&bits| f32::from_bits(bits)).collect();
        let mut families = lock(&self.families);
        let family = families
            .entry(key)
            .or_insert_with(|| Family { common: recipe.pinned.clone(), recipes: Vec::new() });
        for (common, own) in family.common.iter_mut().zip(&recipe.pinned) {
            common.take_if(|common| Some(*common) != *own);
        }
        let is_crowded = family.recipes.len() >= FULLY_SPECIALISED;
        let serves = |known: &&Arc<Recipe>| {
            known.pinned == recipe.pinned || known.pinned == family.common && is_crowded
        };
        if let Some(known) = family.recipes.iter().find(serves) {
            return (known.clone(), numbers);
        }
        if is_crowded {
            recipe.pinned.clone_from(&family.common);
        }
        let recipe = Arc::new(recipe);
        family.recipes.push(recipe.clone());
        (recipe, numbers)
    }
}

impl fmt::Debug for Linker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Linker").finish_non_exhaustive()
    }
}
