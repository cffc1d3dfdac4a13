//! Lists of vectors that are kept as three planes, one for each component, so that kernels can load them.

use glam::Vec3;

#[inline]
pub fn vectors([x, y, z]: &[Vec<f32>; 3]) -> impl Iterator<Item = Vec3> {
    x.iter().zip(y).zip(z).map(|((&x, &y), &z)| Vec3::new(x, y, z))
}

#[inline]
pub fn vector_at([x, y, z]: &[Vec<f32>; 3], index: usize) -> Vec3 {
    Vec3::new(x[index], y[index], z[index])
}

#[inline]
pub fn set_vector([x, y, z]: &mut [Vec<f32>; 3], index: usize, value: Vec3) {
    [x[index], y[index], z[index]] = value.to_array();
}

#[inline]
pub fn extend_planes([x, y, z]: &mut [Vec<f32>; 3], vectors: &[Vec3]) {
    x.extend(vectors.iter().map(|vector| vector.x));
    y.extend(vectors.iter().map(|vector| vector.y));
    z.extend(vectors.iter().map(|vector| vector.z));
}
