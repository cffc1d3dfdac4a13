//! `tomales texture`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tomales_diagnostics::Diagnostic;
use tomales_image::{Error, Filter, Kernel, MapKind, MapRequest, TextureSystem, Wrap, WritePolicy, make_map};

use crate::console::{Console, Verbosity};
use crate::{Status, values};

#[derive(clap::Args)]
pub struct Arguments {
    /// A picture; a depth file, which makes a shadow map; or six cube faces: +x, -x, +y, -y, +z, -z
    #[arg(required = true, value_name = "IN")]
    pictures: Vec<String>,
    #[arg(value_name = "OUT")]
    output: PathBuf,

    /// What lies outside the texture: one mode, or one for s and one for t
    #[arg(long, value_name = "MODE", value_delimiter = ',', default_value = "periodic", value_parser = named(Wrap::NAMED))]
    wrap: Vec<Wrap>,
    /// Make a latitude-longitude environment map
    #[arg(long, conflicts_with = "wrap")]
    latlong: bool,
    /// The field of view of each cube face
    #[arg(long, value_name = "DEGREES", default_value_t = 90.0)]
    fov: f32,
    /// Makes each level from the one before
    #[arg(long, value_name = "NAME", default_value = "box", value_parser = named(Kernel::NAMED))]
    filter: Kernel,
    /// In texels of the smaller level [default: 1 for box, else 2]
    #[arg(long, value_name = "W", value_parser = values::positive)]
    filter_width: Option<f32>,
}

fn named<T: Copy + Send + Sync + 'static, const N: usize>(
    table: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    let value = move |name: String| {
        table.iter().find(|entry| entry.0 == name).map(|entry| entry.1).ok_or("unknown name")
    };
    PossibleValuesParser::new(table.map(|entry| entry.0)).try_map(value)
}

pub fn run(arguments: Arguments) -> Status {
    Console::attend(Verbosity::Normal, |_, _| {
        make(arguments).map(|()| Status::Complete).map_err(|error| Diagnostic::error(error.to_string()))
    })
}

fn make(arguments: Arguments) -> Result<(), Error> {
    let Arguments { pictures, output, wrap, latlong, fov, filter, filter_width } = arguments;
    let kind = if pictures.len() > 1 {
        MapKind::Cube { fov }
    } else if latlong {
        MapKind::LatLong
    } else if TextureSystem::new(Vec::new(), 0).open(&pictures[0])?.info().kind == MapKind::Shadow {
        MapKind::Shadow
    } else {
        MapKind::Texture { wrap: [wrap[0], wrap[wrap.len() - 1]] }
    };
    let width = filter_width.unwrap_or(if filter == Kernel::Box { 1.0 } else { 2.0 });
    let mut policy = WritePolicy::default();
    policy.allow(&output);
    make_map(
        &MapRequest { kind, pictures, output, filter: Filter { kernel: filter, width: [width; 2] } },
        &[],
        &policy,
    )
}
