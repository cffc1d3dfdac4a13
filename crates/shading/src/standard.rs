//! The shaders that scenes expect to exist. They are compiled on use, like any other.

macro_rules! shaders {
    ($($name:ident)*) => {
        &[$((stringify!($name), include_str!(concat!("../standard/", stringify!($name), ".sl")))),*]
    };
}

const SHADERS: &[(&str, &str)] = shaders!(
    constant matte metal shinymetal plastic paintedplastic defaultsurface null model
    glass mirror checkerboard
    ambientlight distantlight pointlight spotlight shadowspot shadowdistant shadowpoint arealight
    depthcue fog bumpy background clamptoalpha
    standin albedolight lightmeter
);

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    SHADERS.iter().map(|(name, _)| *name)
}

pub fn source(name: &str) -> Option<&'static str> {
    SHADERS.iter().find(|(known, _)| *known == name).map(|(_, source)| *source)
}
