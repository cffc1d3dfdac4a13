//! `spline()`. Each segment becomes a cubic polynomial, whose coefficients are constants if the
//! knots are, so a point only chooses four numbers and applies Horner's rule.

use smallvec::smallvec;

use super::Lowering;
use crate::program::{Id, Ids, Lane};

struct Basis {
    /// A row for each power, highest first.
    matrix: [[f32; 4]; 4],
    divisor: f32,
    /// Knots from one segment to the next.
    step: usize,
}

const CATMULL_ROM: Basis = Basis {
    matrix: [[-1., 3., -3., 1.], [2., -5., 4., -1.], [-1., 0., 1., 0.], [0., 2., 0., 0.]],
    divisor: 2.,
    step: 1,
};
const B_SPLINE: Basis = Basis {
    matrix: [[-1., 3., -3., 1.], [3., -6., 3., 0.], [-3., 0., 3., 0.], [1., 4., 1., 0.]],
    divisor: 6.,
    step: 1,
};
const BEZIER: Basis = Basis {
    matrix: [[-1., 3., -3., 1.], [3., -6., 3., 0.], [-3., 3., 0., 0.], [1., 0., 0., 0.]],
    divisor: 1.,
    step: 3,
};
const HERMITE: Basis = Basis {
    matrix: [[2., 1., -2., 1.], [-3., -2., 3., -1.], [0., 1., 0., 0.], [1., 0., 0., 0.]],
    divisor: 1.,
    step: 2,
};
const POWER: Basis = Basis {
    matrix: [[1., 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 1., 0.], [0., 0., 0., 1.]],
    divisor: 1.,
    step: 4,
};
const LINEAR: Basis =
    Basis { matrix: [[0.; 4], [0.; 4], [0., -1., 1., 0.], [0., 1., 0., 0.]], divisor: 1., step: 1 };

const BASES: [(&str, &Basis); 9] = [
    ("", &CATMULL_ROM),
    ("catmull-rom", &CATMULL_ROM),
    ("catrom", &CATMULL_ROM),
    ("bspline", &B_SPLINE),
    ("b-spline", &B_SPLINE),
    ("bezier", &BEZIER),
    ("hermite", &HERMITE),
    ("power", &POWER),
    ("linear", &LINEAR),
];

impl Lowering<'_> {
    /// `knots` holds values of `width` components.
    pub(super) fn spline(&mut self, name: Id, at: Id, knots: &[Id], width: usize) -> Ids {
        let mut result: Ids = smallvec![Id::ZERO; width];
        if knots.len() < 4 * width {
            self.complain(self.place.error("a spline needs at least four knots"), Id::TRUE);
            return result;
        }
        let bases = self.matching(name, BASES);
        self.require_match(name, &bases, "spline basis");
        for (mask, basis) in bases {
            let segments = (knots.len() / width - 4) / basis.step + 1;
            let (segment, offset) = self.locate(at, segments);
            for (part, result) in result.iter_mut().enumerate() {
                let mut sum = Id::ZERO;
                for row in basis.matrix {
                    let weights = row.map(|weight| self.graph.constant(weight / basis.divisor));
                    let coefficient = |segment: usize| {
                        let four = knots[segment * basis.step * width + part..].iter().step_by(width);
                        self.graph.sum_of_products(weights.into_iter().zip(four.copied()))
                    };
                    let coefficients: Ids = (0..segments).map(coefficient).collect();
                    let coefficient = self.choose(segment, coefficients.into_iter());
                    sum = self.graph.sum_of_products([(sum, offset), (coefficient, Id::ONE)]);
                }
                *result = self.graph.select(mask, sum, *result);
            }
        }
        result
    }

    /// The segment that a parameter falls in, and how far along it.
    fn locate(&mut self, at: Id, segments: usize) -> (Id, Id) {
        let graph = &mut self.graph;
        let [count, last] = [segments, segments - 1].map(|count| graph.constant(count as f32));
        let at = graph.lane(Lane::Clamp, &[at, Id::ZERO, Id::ONE]);
        let scaled = graph.lane(Lane::Multiply, &[at, count]);
        let whole = graph.lane(Lane::Floor, &[scaled]);
        let segment = graph.lane(Lane::Min, &[whole, last]);
        (segment, graph.lane(Lane::Subtract, &[scaled, segment]))
    }
}
