//! Sampled spectra as linear sRGB.

use glam::{DMat3, DVec3, Vec3};

/// Pairs of a wavelength in nanometres and a value, joined by straight lines.
pub struct Spectrum(Vec<[f64; 2]>);

impl Spectrum {
    pub fn new(numbers: &[f64]) -> Result<Self, String> {
        match numbers.as_chunks::<2>() {
            (pairs, []) if pairs.len() > 1 && pairs.is_sorted_by(|a, b| a[0] < b[0]) => {
                Ok(Self(pairs.into()))
            }
            _ => Err("a spectrum needs pairs of a wavelength and a value, in rising order".into()),
        }
    }

    /// The colour of light with this spectrum. A value of 1 throughout has a luminance of 1.
    pub fn emission(&self) -> Vec3 {
        let luminance: f64 = wavelengths().map(|wavelength| observer(wavelength).y).sum();
        (seen(|wavelength| self.at(wavelength)) / luminance).max(DVec3::ZERO).as_vec3()
    }

    /// The colour of a surface with this spectrum in daylight, taken as a black body of 6504 K.
    pub fn reflectance(&self) -> Vec3 {
        let daylight = |wavelength: f64| wavelength.powi(-5) / (1.4388e7 / (wavelength * 6504.0)).exp_m1();
        (seen(|wavelength| self.at(wavelength) * daylight(wavelength)) / seen(daylight))
            .max(DVec3::ZERO)
            .as_vec3()
    }

    fn at(&self, wavelength: f64) -> f64 {
        let after = self.0.partition_point(|pair| pair[0] < wavelength).max(1);
        match self.0.get(after - 1..=after) {
            Some(&[[start, low], [end, high]]) if start <= wavelength => {
                low + (high - low) * (wavelength - start) / (end - start)
            }
            _ => 0.0,
        }
    }
}

fn wavelengths() -> impl Iterator<Item = f64> {
    (360..=830).map(f64::from)
}

fn seen(power: impl Fn(f64) -> f64) -> DVec3 {
    let rows = [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]];
    DMat3::from_cols_array_2d(&rows).transpose()
        * wavelengths().map(|wavelength| observer(wavelength) * power(wavelength)).sum::<DVec3>()
}

/// The CIE 1931 observer, as fitted by Wyman, Sloan and Shirley (2013).
fn observer(wavelength: f64) -> DVec3 {
    let lobe = |peak: f64, below: f64, above: f64| {
        (-0.5 * ((wavelength - peak) / if wavelength < peak { below } else { above }).powi(2)).exp()
    };
    DVec3::new(
        1.056 * lobe(599.8, 37.9, 31.0) + 0.362 * lobe(442.0, 16.0, 26.7) - 0.065 * lobe(501.1, 20.4, 26.2),
        0.821 * lobe(568.8, 46.9, 40.5) + 0.286 * lobe(530.9, 16.3, 31.1),
        1.217 * lobe(437.0, 11.8, 36.0) + 0.681 * lobe(459.0, 26.0, 13.8),
    )
}
