//! The interpreter's memory: for each register, a plane of blocks of [`MAX_LANES`] floats.
//!
//! A register is uniform or varying as the program runs. A uniform one uses only its first block,
//! which a kernel loads once, so one kernel serves all mixtures.
//! The padding of a plane repeats the last point, so no test has to leave it out.

use fearless_simd::Level;
use tomales_math::MAX_LANES;

use crate::Plane;
use crate::program::Register;

pub type Block = [f32; MAX_LANES];

#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub first: u32,
    pub varying: bool,
}

impl Place {
    #[inline(always)]
    pub fn block(self, index: u32) -> usize {
        (self.first + if self.varying { index } else { 0 }) as usize
    }
}

#[derive(Debug)]
pub struct Registers {
    pub(super) level: Level,
    memory: Vec<f32>,
    /// Where the first aligned float of `memory` is.
    origin: usize,
    places: Vec<Place>,
    /// The blocks to work on, in order.
    active: Vec<u32>,
    len: usize,
}

impl Default for Registers {
    fn default() -> Self {
        Self {
            level: Level::new(),
            memory: Vec::new(),
            origin: 0,
            places: Vec::new(),
            active: Vec::new(),
            len: 0,
        }
    }
}

/// The parts of [`Registers`] that a kernel works on.
pub struct Lanes<'a> {
    pub blocks: &'a mut [Block],
    pub places: &'a mut [Place],
    pub active: &'a [u32],
    /// The blocks in a plane.
    pub count: usize,
}

impl Registers {
    /// Makes room for `count` registers of `len` points. The first `uniform` can never be varying.
    pub fn reset(&mut self, len: usize, uniform: usize, count: usize) {
        self.len = len;
        let blocks = self.block_count();
        let floats = (uniform + (count - uniform + 1) * blocks + 1) * MAX_LANES;
        if self.memory.len() < floats {
            self.memory = vec![0.0; floats];
            self.origin = self.memory.as_ptr().addr().wrapping_neg() % size_of::<Block>() / size_of::<f32>();
        }
        let firsts = (0..uniform).chain((0..count - uniform).map(|register| uniform + register * blocks));
        self.places.clear();
        self.places.extend(firsts.map(|first| Place { first: first as u32, varying: false }));
        self.guard(&[], 0);
    }

    pub fn points(&self) -> usize {
        self.len
    }

    #[inline]
    fn block_count(&self) -> usize {
        self.len.div_ceil(MAX_LANES)
    }

    #[inline]
    pub fn lanes(&mut self) -> Lanes<'_> {
        let count = self.block_count();
        let blocks = self.memory[self.origin..].as_chunks_mut().0;
        Lanes { blocks, places: &mut self.places, active: &self.active, count }
    }

    pub fn active(&self) -> &[u32] {
        &self.active
    }

    #[inline]
    fn start(&self, register: Register) -> usize {
        self.origin + self.places[register as usize].first as usize * MAX_LANES
    }

    #[inline]
    pub fn is_varying(&self, register: Register) -> bool {
        self.places[register as usize].varying
    }

    #[inline]
    pub fn plane(&self, register: Register) -> Plane<'_> {
        let values = &self.memory[self.start(register)..];
        if self.is_varying(register) {
            Plane::Varying(&values[..self.block_count() * MAX_LANES])
        } else {
            Plane::Uniform(values[0])
        }
    }

    /// The values of some points, or the one value of a uniform register.
    pub fn slice(&self, register: Register, points: std::ops::Range<usize>) -> &[f32] {
        &self.memory[self.start(register)..][if self.is_varying(register) { points } else { 0..1 }]
    }

    #[inline]
    pub fn set_uniform(&mut self, register: Register, value: f32) {
        self.places[register as usize].varying = false;
        let start = self.start(register);
        self.memory[start..start + MAX_LANES].fill(value);
    }

    /// Makes `count` registers from `first` on varying, and gives their planes to be written.
    #[inline]
    pub fn planes_mut(&mut self, first: Register, count: usize) -> &mut [f32] {
        self.places[first as usize..][..count].iter_mut().for_each(|place| place.varying = true);
        let (start, stride) = (self.start(first), self.block_count() * MAX_LANES);
        &mut self.memory[start..start + count * stride]
    }

    /// Copies one plane of `planes` to each register.
    pub fn set_planes(&mut self, registers: &[Register], planes: &[f32]) {
        for (&register, plane) in registers.iter().zip(planes.chunks_exact(self.block_count() * MAX_LANES)) {
            self.planes_mut(register, 1).copy_from_slice(plane);
            self.pad(register);
        }
    }

    /// Repeats the last point of a varying register through its padding.
    pub fn pad(&mut self, register: Register) {
        let len = self.len;
        let plane = self.planes_mut(register, 1);
        let last = plane[len - 1];
        plane[len..].fill(last);
    }

    /// Whether a mask holds at any point.
    pub fn any(&self, mask: Register) -> bool {
        self.slice(mask, 0..self.len).iter().fold(0, |any, value| any | value.to_bits()) != 0
    }

    /// Makes those blocks active that have a point where each mask holds (or, by its bit of
    /// `negated`, does not), and tells whether there are any.
    pub fn guard(&mut self, masks: &[Register], negated: u8) -> bool {
        let all = 0..self.block_count() as u32;
        let blocks: &[Block] = self.memory[self.origin..].as_chunks().0;
        let is_wanted = |&index: &u32| {
            let mut wanted = [!0u32; MAX_LANES];
            for (position, &mask) in masks.iter().enumerate() {
                let flip = u32::from(negated >> position & 1).wrapping_neg();
                let block = &blocks[self.places[mask as usize].block(index)];
                for lane in 0..MAX_LANES {
                    wanted[lane] &= block[lane].to_bits() ^ flip;
                }
            }
            wanted.iter().fold(0, |any, bits| any | bits) != 0
        };
        self.active.clear();
        if masks.iter().any(|&mask| self.places[mask as usize].varying) {
            self.active.extend(all.filter(is_wanted));
        } else if is_wanted(&0) {
            self.active.extend(all);
        }
        !self.active.is_empty()
    }
}
