//! The SIMD kernels: each does one operation on all the active blocks of a batch.

use std::cell::Cell;

use fearless_simd::{dispatch, f32x16, i32x16, mask32x16, prelude::*};
use fearless_simd_macros::simd;
use tomales_math::transcendental::{self, Floats};
use tomales_math::{MAX_LANES, hash, noise};

use super::cone::Cone;
use super::registers::{Lanes, Place, Registers};
use crate::program::{Action, Instruction, Lane, Register};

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
        let Lanes { blocks, places, active, count } = &mut self.lanes;
        let (blocks, count) = (Cell::from_mut(&mut **blocks).as_slice_of_cells(), *count);
        let (inputs, outputs) = (&self.inputs[..N], &self.outputs[..M]);
        // Planes of one length need no bounds checks in the loop. The memory has room for a whole
        // plane after the first block of any register.
        let (mut from, mut to) = ([&blocks[..count]; N], [&blocks[..count]; M]);
        let (mut firsts, mut varies, mut any_varies) = ([V::splat(simd, 0.0); N], [false; N], false);
        for index in 0..N {
            let place = places[inputs[index] as usize];
            from[index] = &blocks[place.first as usize..][..count];
            firsts[index] = V::from_slice(simd, &from[index][0].get()[..V::LEN]);
            varies[index] = place.varying;
            any_varies |= place.varying;
        }
        for index in 0..M {
            let place = &mut places[outputs[index] as usize];
            place.varying = any_varies;
            to[index] = &blocks[place.first as usize..][..count];
        }
        for &block in if any_varies { *active } else { &[0] } {
            let block = block as usize;
            assert!(block < count);
            let mut stored = [[0.0; MAX_LANES]; M];
            for part in 0..MAX_LANES / V::LEN {
                let (start, end) = (part * V::LEN, (part + 1) * V::LEN);
                let mut operands = firsts;
                for index in 0..N {
                    if varies[index] {
                        operands[index] = V::from_slice(simd, &from[index][block].get()[start..end]);
                    }
                }
                let results = kernel(operands);
                for index in 0..M {
                    results[index].store_slice(&mut stored[index][start..end]);
                }
            }
            for index in 0..M {
                to[index][block].set(stored[index]);
            }
        }
    }

    #[inline(always)]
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

/// Does the lane operations at the start of `instructions`, and tells how many there were.
pub fn run(instructions: &[Instruction], operands: &[Register], registers: &mut Registers) -> usize {
    let level = registers.level;
    dispatch!(level, simd => run_with(simd, instructions, operands, registers.lanes()))
}

#[simd]
fn run_with<S: Simd>(
    simd: S,
    instructions: &[Instruction],
    operands: &[Register],
    lanes: Lanes<'_>,
) -> usize {
    let mut done = 0;
    while let Some(Instruction { action: Action::Lane(lane), inputs, outputs }) = instructions.get(done) {
        let mut call = Call {
            lanes: Lanes { blocks: lanes.blocks, places: lanes.places, ..lanes },
            inputs: &operands[inputs.start..inputs.end],
            outputs: &operands[outputs.start..outputs.end],
        };
        let mut lane = *lane;
        if matches!(lane, Lane::Select | Lane::Choose) && !call.place(0).varying {
            let key = call.lanes.blocks[call.place(0).block(0)][0];
            let chosen =
                if matches!(lane, Lane::Select) { usize::from(key.to_bits() == 0) } else { key as usize };
            (lane, call.inputs) = (Lane::Copy, &call.inputs[chosen.min(call.inputs.len() - 2) + 1..]);
        }
        apply(simd, lane, call);
        done += 1;
    }
    done
}

/// Does one operation on plain numbers.
pub fn evaluate(lane: Lane, operands: &[f32], results: &mut [f32], scratch: &mut Registers) {
    let count = operands.len() + results.len();
    let registers: smallvec::SmallVec<[Register; 16]> = (0..count as Register).collect();
    let (inputs, outputs) = registers.split_at(operands.len());
    scratch.reset(1, 0, count);
    inputs.iter().zip(operands).for_each(|(&register, &value)| scratch.set_uniform(register, value));
    let instruction =
        Instruction { action: Action::Lane(lane), inputs: 0..inputs.len(), outputs: inputs.len()..count };
    run(&[instruction], &registers, scratch);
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

/// The first and second powers are exact, as they are when the exponent is a constant.
#[inline(always)]
fn pow<S: Simd>(base: f32x16<S>, exponent: f32x16<S>) -> f32x16<S> {
    let power = exponent.simd_eq(1.0).select(base, transcendental::pow(base, exponent));
    exponent.simd_eq(2.0).select(base * base, power)
}

#[inline(always)]
fn normalize<S: Simd>([x, y, z]: [f32x16<S>; 3]) -> [f32x16<S>; 3] {
    let square = x.mul_add(x, y.mul_add(y, z * z));
    let scale =
        square.simd_gt(0.0).select(f32x16::splat(x.simd, 1.0) / square.sqrt(), f32x16::splat(x.simd, 0.0));
    [x * scale, y * scale, z * scale]
}

/// Shaders write 1e30 for "far away", whose square no float can hold, so the direction is scaled first.
#[inline(always)]
fn aim<S: Simd>([x, y, z, a, b, c]: [f32x16<S>; 6]) -> [f32x16<S>; 4] {
    let (size, one) = (x.abs().max(y.abs()).max(z.abs()), f32x16::splat(x.simd, 1.0));
    let shrink = one / size;
    let [x, y, z] = [x * shrink, y * shrink, z * shrink];
    let length = x.mul_add(x, y.mul_add(y, z * z)).sqrt();
    let is_ray = length.simd_gt(0.5) & (a + b + c + length).abs().simd_le(f32::MAX);
    let scale = one / length;
    [x * scale, y * scale, z * scale, is_ray.select(size * length, f32x16::splat(x.simd, 0.0))]
}

/// Cheap operations are inlined here, so that a small batch pays little for each.
#[inline(always)]
fn apply<S: Simd>(simd: S, lane: Lane, mut call: Call<'_>) {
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
        Lane::Clamp => each!(|x, low, high| x.simd_ge(low).select(x.min(high), low)),
        Lane::Mod => each!(|a, b| b.simd_eq(0.0).select(b, a - (a / b).floor() * b)),
        Lane::Mix => each!(|a, b, t| a * (-t + 1.0) + b * t),
        Lane::Smoothstep => each!(|low, high, x| smoothstep(low, high, x)),
        Lane::Less => each!(|a, b| as_value(a.simd_lt(b))),
        Lane::LessOrEqual => each!(|a, b| as_value(a.simd_le(b))),
        Lane::Equal => each!(|a, b| as_value(a.simd_eq(b))),
        Lane::And => each!(|a, b| f32x16::with_bits(a.bits() & b.bits())),
        Lane::Or => each!(|a, b| f32x16::with_bits(a.bits() | b.bits())),
        Lane::Not => each!(|a| f32x16::with_bits(!a.bits())),
        Lane::Select => each!(|mask, yes, no| as_mask(mask).select(yes, no)),
        Lane::MultiplyAdd => each!(|a, b, c| a * b + c),
        Lane::MultiplyAddWhere => each!(|mask, a, b, c| as_mask(mask).select(a * b + c, c)),
        Lane::Dot => each!(|x, y, z, a, b, c| x * a + y * b + z * c),
        Lane::Normalize => call.map(
            simd,
            #[inline(always)]
            |vector| normalize(vector),
        ),
        Lane::Aim => call.map(
            simd,
            #[inline(always)]
            |ray| aim(ray),
        ),
        Lane::Copy => each!(|a| a),
        Lane::Choose if call.inputs.len() > MOST_COMPARED => gather(call),
        Lane::Choose => choose(simd, call),
        Lane::Sin | Lane::Cos | Lane::Exp | Lane::Log | Lane::Pow | Lane::Atan2 => {
            elementary(simd, lane, call)
        }
        Lane::Random | Lane::Noise(_) | Lane::PeriodicNoise(_) | Lane::CellNoise(_) => {
            hashed(simd, lane, call)
        }
        Lane::Scatter => scatter(simd, call),
    }
}

#[simd]
#[inline(never)]
fn scatter<S: Simd>(simd: S, mut call: Call<'_>) {
    call.map::<_, S::f32s, _, _>(
        simd,
        #[inline(always)]
        |[x, y, z, angle, by_cosine, seed, index, count]| {
            Cone::new(simd, [x, y, z, angle, by_cosine, seed]).direction(index, count)
        },
    );
}

#[simd]
#[inline(never)]
fn elementary<S: Simd>(simd: S, lane: Lane, mut call: Call<'_>) {
    match lane {
        Lane::Sin => kernel!(call, simd, f32x16<S>, |angle| transcendental::sin_cos(angle).0),
        Lane::Cos => kernel!(call, simd, f32x16<S>, |angle| transcendental::sin_cos(angle).1),
        Lane::Exp => kernel!(call, simd, f32x16<S>, |x| transcendental::exp(x)),
        Lane::Log => kernel!(call, simd, f32x16<S>, |x| transcendental::log(x)),
        Lane::Pow => kernel!(call, simd, f32x16<S>, |base, exponent| pow(base, exponent)),
        _ => kernel!(call, simd, S::f32s, |y, x| transcendental::atan2(y, x)),
    }
}

#[simd]
#[inline(never)]
fn hashed<S: Simd>(simd: S, lane: Lane, mut call: Call<'_>) {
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
            seed.bits() ^ hash::mix_lanes(count.bits())
        ))),
    }
}

/// [`Lane::Choose`] among a few values by a varying index.
#[simd]
#[inline(never)]
fn choose<S: Simd>(simd: S, call: Call<'_>) {
    let output = &mut call.lanes.places[call.outputs[0] as usize];
    output.varying = true;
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
fn gather(call: Call<'_>) {
    let output = &mut call.lanes.places[call.outputs[0] as usize];
    output.varying = true;
    let output = *output;
    for &block in call.lanes.active {
        let indices = call.lanes.blocks[call.place(0).block(block)];
        call.lanes.blocks[output.block(block)] = std::array::from_fn(|lane| {
            let choice = call.place((indices[lane] as usize).min(call.inputs.len() - 2) + 1);
            call.lanes.blocks[choice.block(block)][lane]
        });
    }
}
