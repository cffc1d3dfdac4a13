//! From linear colours to bytes for the screen.

use tomales_shading::Plane;

const TONES: usize = 4096;

/// A table by the square root of a value, which leaves no steps in the shadows.
pub struct Palette {
    gain: f32,
    bytes: Box<[u8; TONES]>,
}

impl Default for Palette {
    fn default() -> Self {
        Self::new(1.0, |value| value)
    }
}

impl Palette {
    /// `curve` takes a linear value after the gain to the screen's, both from 0 to 1.
    pub fn new(gain: f32, curve: impl Fn(f32) -> f32) -> Self {
        let byte = |index: usize| (255.0 * curve((index as f32 / (TONES - 1) as f32).powi(2))).round() as u8;
        Self { gain, bytes: Box::new(std::array::from_fn(byte)) }
    }

    /// In the low bits, where adding 2 ^ 23 leaves the nearest whole number.
    #[inline(always)]
    fn place(&self, value: f32) -> u32 {
        let lit = if value > 0.0 { value * self.gain } else { 0.0 };
        ((if lit < 1.0 { lit } else { 1.0 }).sqrt() * (TONES - 1) as f32 + 8_388_608.0).to_bits()
    }

    #[inline]
    pub fn byte(&self, value: f32) -> u8 {
        self.bytes[self.place(value) as usize % TONES]
    }

    /// Fills `out` with opaque colours.
    pub(crate) fn develop(&self, planes: [Plane; 3], out: &mut [[u8; 4]]) {
        const RUN: usize = 64;
        for (run, out) in out.chunks_mut(RUN).enumerate() {
            // Places are found apart from looking them up, which cannot be done in vectors.
            let mut places = [[0; RUN]; 3];
            for (places, plane) in places.iter_mut().zip(planes) {
                match plane {
                    Plane::Uniform(value) => places.fill(self.place(value)),
                    Plane::Varying(values) => {
                        places
                            .iter_mut()
                            .zip(&values[run * RUN..])
                            .for_each(|(place, &value)| *place = self.place(value));
                    }
                }
            }
            let byte = |place: u32| self.bytes[place as usize % TONES];
            for (((out, red), green), blue) in out.iter_mut().zip(places[0]).zip(places[1]).zip(places[2]) {
                *out = [byte(red), byte(green), byte(blue), 255];
            }
        }
    }
}
