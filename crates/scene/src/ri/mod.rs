//! The RenderMan Interface: requests as data, and the trait that consumes them.

mod arguments;
mod request;
mod sink;
mod value;

pub use arguments::{ArgumentError, BasisChoice, Handle, Numbers, Tags};
pub use request::{Request, RequestKind};
pub use sink::{Flow, Nowhere, Origin, Reader, Sink, Source};
pub use value::{Parameter, Parameters, Value};
