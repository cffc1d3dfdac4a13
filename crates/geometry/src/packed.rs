//! A point's colour or normal in 24 bits, which one float holds exactly as a whole number.

use std::sync::LazyLock;

use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

/// Half the steps along each side of the octahedral map.
const HALF: f32 = 2047.0;

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| linear(byte as f32 / 255.0)));
/// The byte nearest to the square of each of these steps.
static ENCODED: LazyLock<[u8; 4096]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        let value = (step as f32 / 4095.0).powi(2);
        LINEAR.array_windows().take_while(|[low, high]| low + high < 2.0 * value).count() as u8
    })
});

/// Decodes one channel of sRGB.
pub fn linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// Packs the bytes of an sRGB colour.
#[inline]
pub fn from_srgb([red, green, blue]: [u8; 3]) -> f32 {
    i32::from_be_bytes([0, red, green, blue]) as f32
}

/// Packs a linear colour.
#[inline]
pub fn from_color(color: Vec3) -> f32 {
    let table = &*ENCODED;
    from_srgb(color.to_array().map(|value| table[((value.sqrt() * 4095.0 + 0.5) as usize).min(4095)]))
}

#[inline]
pub fn color(packed: f32) -> Vec3 {
    let ([_, red, green, blue], table) = ((packed as i32).to_be_bytes(), &*LINEAR);
    Vec3::new(table[usize::from(red)], table[usize::from(green)], table[usize::from(blue)])
}

/// Packs a direction to within a tenth of a degree, by the octahedral map (Cigolle et al. 2014).
#[inline]
pub fn from_normal(normal: Vec3) -> f32 {
    let flat = normal.xy() / normal.abs().element_sum().max(f32::MIN_POSITIVE);
    let flat = if normal.z < 0.0 { folded(flat) } else { flat };
    let steps = (flat * HALF + (HALF + 0.5)).as_ivec2();
    (steps.x << 12 | steps.y) as f32
}

#[inline]
pub fn normal(packed: f32) -> Vec3 {
    let bits = packed as i32;
    let flat = Vec2::new((bits >> 12) as f32, (bits & 0xfff) as f32) * (1.0 / HALF) - 1.0;
    let z = 1.0 - flat.abs().element_sum();
    (if z < 0.0 { folded(flat) } else { flat }).extend(z).normalize()
}

#[inline]
fn folded(flat: Vec2) -> Vec2 {
    (1.0 - flat.yx().abs()).copysign(flat)
}

#[cfg(test)]
mod tests {
    use tomales_math::hash::Stream;

    use super::*;

    #[test]
    fn colours_and_normals_come_back() {
        for byte in 0..=255 {
            let packed = from_srgb([byte, 255 - byte, 188]);
            assert_eq!(from_color(color(packed)), packed);
            assert!((color(packed).z - 0.5029).abs() < 1e-4);
        }
        let mut random = Stream::new(1);
        let directions = (0..1000).map(|_| Vec3::ZERO.map(|_| random.between(-1.0, 1.0)).normalize());
        for direction in directions.chain([Vec3::NEG_Z, Vec3::Z, Vec3::NEG_X]) {
            assert!(normal(from_normal(direction)).distance(direction) < 0.1_f32.to_radians());
        }
    }
}
