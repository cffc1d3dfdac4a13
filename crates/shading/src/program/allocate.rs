//! Gives each value a register, by linear scan. The register freed last is used first, so that a
//! batch's working set stays small and in the cache.

use super::{Action, Id, Lane, Preset, Program, Register};

const UNSET: Register = Register::MAX;

/// Replaces the node numbers in `program`, which are below `values`, with registers.
pub(super) fn allocate(program: &mut Program, presets: &[(Id, Preset)], values: usize) {
    let mut expiring = vec![Vec::new(); program.instructions.len()];
    let mut registers = vec![UNSET; values];
    for (register, (id, preset)) in presets.iter().enumerate() {
        registers[id.index()] = register as Register;
        program.presets.push(*preset);
    }
    for (value, last) in last_uses(program, values).into_iter().enumerate() {
        if let Some(last) = last.filter(|_| registers[value] == UNSET) {
            expiring[last].push(value);
        }
    }

    let mut free = Vec::new();
    program.register_count = presets.len();
    for (instruction, expiring) in program.instructions.iter().zip(&mut expiring) {
        let outputs = &program.operands[instruction.outputs.clone()];
        // A kernel reads a block of all its operands before it writes that block of a result.
        if matches!(instruction.action, Action::Lane(lane) if lane != Lane::Choose) {
            free.extend(
                expiring.extract_if(.., |value| registers[*value] != UNSET).map(|value| registers[value]),
            );
        }
        for &output in outputs {
            if registers[output as usize] == UNSET {
                // A batch fills all the planes of an input in one piece.
                let reused = if matches!(instruction.action, Action::Fetch(_)) { None } else { free.pop() };
                registers[output as usize] = reused.unwrap_or_else(|| {
                    program.register_count += 1;
                    program.register_count as Register - 1
                });
            }
        }
        free.extend(expiring.iter().map(|&value| registers[value]));
    }
    for operand in program.operands.iter_mut().chain(&mut program.results) {
        *operand = registers[*operand as usize];
    }
}

/// The last instruction that needs each value; `None` for the results, which must outlast all.
fn last_uses(program: &Program, values: usize) -> Vec<Option<usize>> {
    let mut loop_ends = vec![None; program.instructions.len()];
    for (position, instruction) in program.instructions.iter().enumerate() {
        if let Action::Repeat { start, .. } = instruction.action {
            loop_ends[start] = Some(position);
        }
    }
    let (mut first, mut last) = (vec![None; values], vec![None; values]);
    let mut open = Vec::new();
    for (position, instruction) in program.instructions.iter().enumerate() {
        open.retain(|&(_, end)| end >= position);
        open.extend(loop_ends[position].map(|end| (position, end)));
        for &value in &program.operands[instruction.inputs.start..instruction.outputs.end] {
            let made = *first[value as usize].get_or_insert(position);
            // A value from before a loop is needed again in the next iteration.
            let entered = open.iter().find(|&&(start, _)| start > made);
            last[value as usize] = last[value as usize].max(Some(entered.map_or(position, |&(_, end)| end)));
        }
    }
    for &result in &program.results {
        last[result as usize] = None;
    }
    last
}
