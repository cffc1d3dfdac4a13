//! The hiders, tested through whole scenes whose right image follows from mathematics.

mod blur;
mod displacement;
mod furnaces;
#[path = "../../../formats/tests/rib/glb.rs"]
mod glb;
mod layers;
mod levels;
mod library;
mod lighting;
mod matrix;
mod models;
mod occlusion;
mod paths;
mod points;
mod ray_shaders;
mod rays;
mod repeatable;
mod sheets;
mod stage;
mod stand_ins;
mod visibility;
mod watertight;
