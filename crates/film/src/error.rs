//! Why a frame cannot be made.

use tomales_image::Filter;

use crate::FilmSpec;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("an image of {0}x{1} pixels is outside the image size limit of 1 to {max} a side", max = FilmSpec::MAX_RESOLUTION)]
    Resolution(u32, u32),
    #[error("{0}x{1} samples are outside the pixel samples limit of 1 to {max} a side", max = FilmSpec::MAX_SAMPLES)]
    Samples(u32, u32),
    #[error("a filter of {0}x{1} pixels is outside the filter width limit: above 0 and at most {max}", max = Filter::MAX_WIDTH)]
    FilterWidth(f32, f32),
    #[error("the crop window holds no pixel")]
    EmptyCrop,
    #[error("the frame is not rendered, since none of its displays can be written")]
    NoDisplay,
    #[error("the parts of a frame lack one of its channels")]
    OtherChannels,
    #[error(transparent)]
    File(#[from] tomales_image::Error),
}
