//! Reconstruction filters, for pixels and for the levels of a mip-map.
//!
//! The first five kernels are the standard ones of the RenderMan Interface Specification 3.2, with the
//! triangle ending at the filter's edge and the sinc crossing zero at whole pixels.

use std::f32::consts::PI;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(unpredictable_function_pointer_comparisons, reason = "equal kernels only share work")]
pub enum Kernel {
    Box,
    Triangle,
    Gaussian,
    /// Radial and two pixels in radius, whatever the width, which only cuts it off.
    CatmullRom,
    Sinc,
    SeparableCatmullRom,
    Mitchell,
    BSpline,
    BlackmanHarris,
    Lanczos,
    Bessel,
    Disk,
    /// A program's own, of the place and the width.
    Function(extern "C" fn(f32, f32, f32, f32) -> f32),
}

impl Kernel {
    pub const NAMED: [(&str, Self); 12] = [
        ("box", Self::Box),
        ("triangle", Self::Triangle),
        ("gaussian", Self::Gaussian),
        ("catmull-rom", Self::CatmullRom),
        ("sinc", Self::Sinc),
        ("separable-catmull-rom", Self::SeparableCatmullRom),
        ("mitchell", Self::Mitchell),
        ("b-spline", Self::BSpline),
        ("blackman-harris", Self::BlackmanHarris),
        ("lanczos", Self::Lanczos),
        ("bessel", Self::Bessel),
        ("disk", Self::Disk),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|(known, _)| *known == name).map(|&(_, kernel)| kernel)
    }
}

/// A kernel and the size of its support in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Filter {
    pub kernel: Kernel,
    pub width: [f32; 2],
}

impl Default for Filter {
    fn default() -> Self {
        Self { kernel: Kernel::Gaussian, width: [2.0; 2] }
    }
}

impl Filter {
    pub const MAX_WIDTH: f32 = 32.0;
    pub const UNIT_BOX: Self = Self { kernel: Kernel::Box, width: [1.0; 2] };

    pub fn has_valid_width(&self) -> bool {
        self.width.iter().all(|&width| width > 0.0 && width <= Self::MAX_WIDTH)
    }

    /// The weight, not normalised, of a sample that lies `x` and `y` pixels from the centre.
    pub fn weight(&self, x: f32, y: f32) -> f32 {
        let (signed, x, y) = ([x, y], x.abs(), y.abs());
        // These run from 0 at the centre to 1 at the edge of the support.
        let (u, v) = (2.0 * x / self.width[0], 2.0 * y / self.width[1]);
        if u > 1.0 || v > 1.0 {
            return 0.0;
        }
        match self.kernel {
            Kernel::Box => 1.0,
            Kernel::Triangle => (1.0 - u) * (1.0 - v),
            Kernel::Gaussian => (-2.0 * (u * u + v * v)).exp(),
            Kernel::CatmullRom => cubic(x.hypot(y), 0.0, 0.5),
            Kernel::Sinc => sinc(x) * sinc(y),
            Kernel::SeparableCatmullRom => cubic(x, 0.0, 0.5) * cubic(y, 0.0, 0.5),
            Kernel::Mitchell => cubic(2.0 * u, THIRD, THIRD) * cubic(2.0 * v, THIRD, THIRD),
            Kernel::BSpline => cubic(2.0 * u, 1.0, 0.0) * cubic(2.0 * v, 1.0, 0.0),
            Kernel::BlackmanHarris => blackman_harris(u) * blackman_harris(v),
            Kernel::Lanczos => sinc(x) * sinc(u) * sinc(y) * sinc(v),
            Kernel::Bessel | Kernel::Disk if u.hypot(v) > 1.0 => 0.0,
            Kernel::Bessel => jinc(x.hypot(y)) * (0.5 * PI * u.hypot(v)).cos(),
            Kernel::Disk => 1.0,
            Kernel::Function(function) => function(signed[0], signed[1], self.width[0], self.width[1]),
        }
    }
}

const THIRD: f32 = 1.0 / 3.0;

/// The family of cubics of Mitchell and Netravali (1988), which end at `x = 2`.
fn cubic(x: f32, b: f32, c: f32) -> f32 {
    let coefficients = if x < 1.0 {
        [12.0 - 9.0 * b - 6.0 * c, -18.0 + 12.0 * b + 6.0 * c, 0.0, 6.0 - 2.0 * b]
    } else if x < 2.0 {
        [-b - 6.0 * c, 6.0 * b + 30.0 * c, -12.0 * b - 48.0 * c, 8.0 * b + 24.0 * c]
    } else {
        return 0.0;
    };
    coefficients.iter().fold(0.0, |sum, coefficient| sum * x + coefficient) / 6.0
}

fn sinc(x: f32) -> f32 {
    if x < 1e-4 { 1.0 } else { (PI * x).sin() / (PI * x) }
}

/// The round counterpart of [`sinc`], `2 J1(pi r) / (pi r)`, by the midpoint rule on Poisson's integral.
fn jinc(radius: f32) -> f32 {
    const STEPS: usize = 64;
    let term = |step: usize| {
        let (sine, cosine) = (PI * (step as f32 + 0.5) / STEPS as f32).sin_cos();
        sine * sine * (PI * radius * cosine).cos()
    };
    2.0 * (0..STEPS).map(term).sum::<f32>() / STEPS as f32
}

fn blackman_harris(u: f32) -> f32 {
    0.35875 + 0.48829 * (PI * u).cos() + 0.14128 * (2.0 * PI * u).cos() + 0.01168 * (3.0 * PI * u).cos()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_peak_in_the_middle_and_end_at_their_width() {
        for (name, kernel) in Kernel::NAMED {
            let filter = Filter { kernel, width: [4.0, 3.0] };
            assert!(filter.weight(0.0, 0.0) >= filter.weight(0.4, -0.3), "{name}");
            assert!(filter.weight(0.4, -0.3) > 0.0, "{name}");
            assert_eq!((filter.weight(2.01, 0.0), filter.weight(0.0, -1.51)), (0.0, 0.0), "{name}");
        }
    }

    #[test]
    fn interpolating_kernels_vanish_at_their_known_zeros() {
        for zero in [cubic(1.0, 0.0, 0.5), sinc(1.0), sinc(2.0), jinc(1.219_67), blackman_harris(1.0)] {
            assert!(zero.abs() < 1e-4, "{zero}");
        }
    }
}
