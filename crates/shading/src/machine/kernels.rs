//! The SIMD kernels: each does one operation on all the active blocks of a batch.

use fearless_simd::{dispatch, f32x16, i32x16, mask32x16, prelude::*};
use fearless_simd_macros::simd;
use tomales_math::transcendental::{self, Floats};
use tomales_math::{MAX_LANES, hash, noise};

use super::registers::{Lanes, Place, Registers};
use crate::program::{Lane, Register};

/// Beyond this many choices, looking each point up beats comparing with every index.
const MOST_COMPARED: usize = 24;

/// One instruction's view of the registers.
struct Call<'a> {
    lanes: Lanes<'a>,
    inputs: &'a [Register],
    outputs: &'a [Register],
}

impl Call<'_> {
    /// Applies `kernel` to vectors of the inputs. If all are uniform, so are the outputs.
    #[inline(always)]
    fn map<S: Simd, V: Floats<S>, const N: usize, const M: usize>(
        &mut self,
        simd: S,
        kernel: impl Fn([V; N]) -> [V; M],
    ) {
        let Lanes { blocks, places, active } = &mut self.lanes;
        let blocks = &mut **blocks;
        let (mut from, mut to, mut varying) = ([Place::default(); N], [0; M], 0);
        for (place, &register) in from.iter_mut().zip(&self.inputs[..N]) {
            *place = places[register as usize];
            varying |= place.varying;
        }
        for (first, &register) in to.iter_mut().zip(&self.outputs[..M]) {
            places[register as usize].varying = varying;
            *first = places[register as usize].first;
        }
        for &block in if varying == 0 { &[0] } else { *active } {
            for part in 0..MAX_LANES / V::LEN {
                let lanes = part * V::LEN..(part + 1) * V::LEN;
                let mut operands = [V::splat(simd, 0.0); N];
                for index in 0..N {
                    operands[index] = V::from_slice(simd, &blocks[from[index].block(block)][lanes.clone()]);
                }
                let results = kernel(operands);
                for index in 0..M {
                    results[index].store_slice(&mut blocks[(to[index] + block) as usize][lanes.clone()]);
                }
            }
        }
    }

    fn place(&self, input: usize) -> Place {
        self.lanes.places[self.inputs[input] as usize]
    }
}

/// `kernel!(call, simd, Vector, |operands| results)`: a kernel that is sure to be inlined.
macro_rules! kernel {
    ($call:ident, $simd:ident, $vector:ty, |$($operand:ident),+| $($result:expr),+) => {
        $call.map::<_, $vector, _, _>($simd, #[inline(always)] |[$($operand),+]| [$($result),+])
    };
}

pub fn apply(lane: Lane, inputs: &[Register], outputs: &[Register], registers: &mut Registers) {
    let level = registers.level;
    let call = &mut Call { lanes: registers.lanes(), inputs, outputs };
    let mut lane = lane;
    if matches!(lane, Lane::Select | Lane::Choose) && call.place(0).varying == 0 {
        let key = call.lanes.blocks[call.place(0).block(0)][0];
        let chosen = if lane == Lane::Select { usize::from(key.to_bits() == 0) } else { key as usize };
        (lane, call.inputs) = (Lane::Copy, &inputs[chosen.min(inputs.len() - 2) + 1..]);
    }
    match lane {
        Lane::Choose if inputs.len() > MOST_COMPARED => gather(call),
        Lane::Choose => dispatch!(level, simd => choose(simd, call)),
        Lane::Sin | Lane::Cos | Lane::Exp | Lane::Log | Lane::Pow | Lane::Atan2 => {
            dispatch!(level, simd => elementary(simd, lane, call));
        }
        Lane::Random | Lane::Noise(_) | Lane::PeriodicNoise(_) | Lane::CellNoise(_) => {
            dispatch!(level, simd => hashed(simd, lane, call));
        }
        _ => dispatch!(level, simd => arithmetic(simd, lane, call)),
    }
}

/// Does one operation on plain numbers.
pub fn evaluate(lane: Lane, operands: &[f32], results: &mut [f32], scratch: &mut Registers) {
    let count = operands.len() + results.len();
    let registers: smallvec::SmallVec<[Register; 16]> = (0..count as Register).collect();
    let (inputs, outputs) = registers.split_at(operands.len());
    scratch.reset(1, 0, count);
    inputs.iter().zip(operands).for_each(|(&register, &value)| scratch.set_uniform(register, value));
    apply(lane, inputs, outputs, scratch);
    results.iter_mut().zip(outputs).for_each(|(result, &register)| *result = scratch.plane(register).at(0));
}

#[inline(always)]
fn as_mask<S: Simd>(value: f32x16<S>) -> mask32x16<S> {
    mask32x16::from_vector(value.bitcast::<i32x16<S>>())
}

#[inline(always)]
fn as_value<S: Simd>(mask: mask32x16<S>) -> f32x16<S> {
    mask.to_vector().bitcast()
}

#[inline(always)]
fn smoothstep<S: Simd>(low: f32x16<S>, high: f32x16<S>, x: f32x16<S>) -> f32x16<S> {
    let t = (x - low) / (high - low);
    let inside = x.simd_ge(high).select(f32x16::splat(x.simd, 1.0), t * t * t.mul_add(-2.0, 3.0));
    x.simd_lt(low).select(f32x16::splat(x.simd, 0.0), inside)
}

#[inline(always)]
fn normalize<S: Simd>([x, y, z]: [f32x16<S>; 3]) -> [f32x16<S>; 3] {
    let square = x.mul_add(x, y.mul_add(y, z * z));
    let scale = square.simd_gt(0.0).select(square.sqrt().recip(), f32x16::splat(x.simd, 0.0));
    [x * scale, y * scale, z * scale]
}

#[simd]
fn arithmetic<S: Simd>(simd: S, lane: Lane, call: &mut Call<'_>) {
    macro_rules! each {
        ($($kernel:tt)+) => { kernel!(call, simd, f32x16<S>, $($kernel)+) };
    }
    match lane {
        Lane::Add => each!(|a, b| a + b),
        Lane::Subtract => each!(|a, b| a - b),
        Lane::Multiply => each!(|a, b| a * b),
        Lane::Divide => each!(|a, b| a / b),
        Lane::Negate => each!(|a| -a),
        Lane::Abs => each!(|a| a.abs()),
        Lane::Floor => each!(|a| a.floor()),
        Lane::Sqrt => each!(|a| a.max(0.0).sqrt()),
        Lane::Min => each!(|a, b| a.min(b)),
        Lane::Max => each!(|a, b| a.max(b)),
        Lane::Mod => each!(|a, b| b.simd_eq(0.0).select(b, a - (a / b).floor() * b)),
        Lane::Mix => each!(|a, b, t| a * (-t + 1.0) + b * t),
        Lane::Smoothstep => each!(|low, high, x| smoothstep(low, high, x)),
        Lane::Less => each!(|a, b| as_value(a.simd_lt(b))),
        Lane::LessOrEqual => each!(|a, b| as_value(a.simd_le(b))),
        Lane::Equal => each!(|a, b| as_value(a.simd_eq(b))),
        Lane::And => each!(|a, b| f32x16::from_bits(a.to_bits() & b.to_bits())),
        Lane::Or => each!(|a, b| f32x16::from_bits(a.to_bits() | b.to_bits())),
        Lane::Not => each!(|a| f32x16::from_bits(!a.to_bits())),
        Lane::Select => each!(|mask, yes, no| as_mask(mask).select(yes, no)),
        Lane::MultiplyAdd => each!(|a, b, c| a * b + c),
        Lane::MultiplyAddWhere => each!(|mask, a, b, c| as_mask(mask).select(a * b + c, c)),
        Lane::Dot => each!(|x, y, z, a, b, c| x * a + y * b + z * c),
        Lane::Normalize => call.map(
            simd,
            #[inline(always)]
            |vector| normalize(vector),
        ),
        _ => each!(|a| a),
    }
}

#[simd]
fn elementary<S: Simd>(simd: S, lane: Lane, call: &mut Call<'_>) {
    match lane {
        Lane::Sin => kernel!(call, simd, f32x16<S>, |angle| transcendental::sin_cos(angle).0),
        Lane::Cos => kernel!(call, simd, f32x16<S>, |angle| transcendental::sin_cos(angle).1),
        Lane::Exp => kernel!(call, simd, f32x16<S>, |x| transcendental::exp(x)),
        Lane::Log => kernel!(call, simd, f32x16<S>, |x| transcendental::log(x)),
        Lane::Pow => kernel!(call, simd, f32x16<S>, |base, exponent| transcendental::pow(base, exponent)),
        _ => kernel!(call, simd, S::f32s, |y, x| transcendental::atan2(y, x)),
    }
}

#[simd]
fn hashed<S: Simd>(simd: S, lane: Lane, call: &mut Call<'_>) {
    macro_rules! each {
        ($($kernel:tt)+) => { kernel!(call, simd, S::f32s, $($kernel)+) };
    }
    use noise::{cell, gradient};
    match (lane, call.inputs.len()) {
        (Lane::Noise(channel), 1) => each!(|x| gradient(simd, [x], None, channel.into())),
        (Lane::Noise(channel), 2) => each!(|x, y| gradient(simd, [x, y], None, channel.into())),
        (Lane::Noise(channel), 3) => each!(|x, y, z| gradient(simd, [x, y, z], None, channel.into())),
        (Lane::Noise(channel), _) => each!(|x, y, z, w| gradient(simd, [x, y, z, w], None, channel.into())),
        (Lane::PeriodicNoise(channel), 2) => each!(|x, a| gradient(simd, [x], Some([a]), channel.into())),
        (Lane::PeriodicNoise(channel), 4) => {
            each!(|x, y, a, b| gradient(simd, [x, y], Some([a, b]), channel.into()))
        }
        (Lane::PeriodicNoise(channel), 6) => {
            each!(|x, y, z, a, b, c| gradient(simd, [x, y, z], Some([a, b, c]), channel.into()));
        }
        (Lane::PeriodicNoise(channel), _) => {
            each!(|x, y, z, w, a, b, c, d| gradient(simd, [x, y, z, w], Some([a, b, c, d]), channel.into()));
        }
        (Lane::CellNoise(channel), 1) => each!(|x| cell(simd, [x], channel.into())),
        (Lane::CellNoise(channel), 2) => each!(|x, y| cell(simd, [x, y], channel.into())),
        (Lane::CellNoise(channel), 3) => each!(|x, y, z| cell(simd, [x, y, z], channel.into())),
        (Lane::CellNoise(channel), _) => each!(|x, y, z, w| cell(simd, [x, y, z, w], channel.into())),
        _ => each!(|seed, count| noise::unit::<S>(hash::mix_lanes(
            seed.to_bits() ^ hash::mix_lanes(count.to_bits())
        ))),
    }
}

/// [`Lane::Choose`] among a few values by a varying index.
#[simd]
fn choose<S: Simd>(simd: S, call: &mut Call<'_>) {
    let output = &mut call.lanes.places[call.outputs[0] as usize];
    output.varying = !0;
    let output = *output;
    for &block in call.lanes.active {
        let index = f32x16::from_slice(simd, &call.lanes.blocks[call.place(0).block(block)]);
        let mut chosen = f32x16::from_slice(simd, &call.lanes.blocks[call.place(1).block(block)]);
        for input in 2..call.inputs.len() {
            let choice = f32x16::from_slice(simd, &call.lanes.blocks[call.place(input).block(block)]);
            chosen = index.simd_ge((input - 1) as f32).select(choice, chosen);
        }
        chosen.store_slice(&mut call.lanes.blocks[output.block(block)]);
    }
}

/// [`Lane::Choose`] among many.
fn gather(call: &mut Call<'_>) {
    let output = &mut call.lanes.places[call.outputs[0] as usize];
    output.varying = !0;
    let output = *output;
    for &block in call.lanes.active {
        let indices = call.lanes.blocks[call.place(0).block(block)];
        call.lanes.blocks[output.block(block)] = std::array::from_fn(|lane| {
            let choice = call.place((indices[lane] as usize).min(call.inputs.len() - 2) + 1);
            call.lanes.blocks[choice.block(block)][lane]
        });
    }
}
