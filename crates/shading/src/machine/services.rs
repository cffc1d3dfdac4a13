//! The operations that are done one point at a time: matrix inverses, strings and messages to the user.

use glam::Mat4;
use tomales_math::MAX_LANES;

use super::{Run, Workspace, describe_map, text};
use crate::program::{Register, Service};
use crate::strings::Strings;

/// Does a pure service at one point.
pub fn compute(service: Service, operands: &[f32], results: &mut [f32], strings: &Strings) {
    let text = |index: usize| strings.text(operands[index]);
    match service {
        Service::Invert => {
            let inverse = Mat4::from_cols_slice(operands).as_dmat4().try_inverse();
            inverse.map_or(Mat4::ZERO, |inverse| inverse.as_mat4()).write_cols_to_slice(results);
        }
        Service::Concat => results[0] = strings.number(&[text(0), text(1)].concat()),
        Service::Format => results[0] = strings.number(&text::format(operands, strings)),
        Service::Match => results[0] = strings.matches(operands[0], &text(1)).into(),
        Service::InCategory => results[0] = text::in_category(&text(0), &text(1)).into(),
        Service::Print | Service::Report(_) | Service::MapInfo => {}
    }
}

impl Run<'_> {
    /// Tells at how many points the service was done.
    pub(super) fn serve(
        &self,
        service: Service,
        inputs: &[Register],
        outputs: &[Register],
        workspace: &mut Workspace,
    ) -> usize {
        let Workspace { registers, scratch, .. } = workspace;
        scratch.clear();
        scratch.resize(inputs.len() + outputs.len(), 0.0);
        let (operands, results) = scratch.split_at_mut(inputs.len());
        if !inputs.iter().any(|&input| registers.is_varying(input)) {
            operands
                .iter_mut()
                .zip(inputs)
                .for_each(|(operand, &input)| *operand = registers.plane(input).at(0));
            self.serve_point(service, operands, results);
            outputs.iter().zip(results).for_each(|(&output, value)| registers.set_uniform(output, *value));
            return 1;
        }
        let (mut is_known, mut done) = (false, 0);
        for position in 0..registers.active().len() {
            let first = registers.active()[position] as usize * MAX_LANES;
            for point in first..registers.points().min(first + MAX_LANES) {
                for (operand, &input) in operands.iter_mut().zip(inputs) {
                    let value = registers.plane(input).at(point);
                    is_known &= std::mem::replace(operand, value).to_bits() == value.to_bits();
                }
                if !is_known {
                    self.serve_point(service, operands, results);
                    (is_known, done) = (service != Service::Print, done + 1);
                }
                for (&output, result) in outputs.iter().zip(&*results) {
                    registers.planes_mut(output, 1)[point] = *result;
                }
            }
        }
        outputs.iter().for_each(|&output| registers.pad(output));
        done
    }

    fn serve_point(&self, service: Service, operands: &[f32], results: &mut [f32]) {
        let (frame, strings) = (&self.linker.frame, &self.linker.strings);
        match service {
            Service::Print if operands[0].to_bits() == 0 => {}
            Service::Print => {
                frame.printer.iter().for_each(|print| print(&text::format(&operands[1..], strings)))
            }
            Service::MapInfo => describe_map(self.linker, operands[0], results),
            _ => compute(service, operands, results, strings),
        }
    }
}
