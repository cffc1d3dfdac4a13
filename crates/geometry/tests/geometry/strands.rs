//! Curves and points.

use glam::Vec3;
use tomales_geometry::{Class, CubicBasis, Form, Segment, Shape, Spline, Type, Variable};

use crate::faces::{points, scatter};

fn widths(name: &str, class: Class, count: usize) -> Variable {
    Variable::new(name, class, Type::Float, (1..=count).map(|width| width as f32).collect())
}

fn segments(shape: &Shape) -> Vec<Segment> {
    let Form::Curves(curves) = &shape.form else { panic!("not curves") };
    (0..curves.segment_count()).map(|index| curves.segment(index)).collect()
}

#[test]
fn segments_of_unequal_curves_join_within_each_curve() {
    let spline = Spline::Cubic(CubicBasis::named("catmull-rom", 1).unwrap());
    let control = scatter(30);
    let variables = [points(&control), vec![widths("width", Class::Varying, 6)]].concat();
    let shape = Shape::curves(spline, &[4, 6], false, variables).unwrap();
    let all = segments(&shape);
    let links: Vec<_> = all.iter().map(|segment| (segment.uniform, segment.previous, segment.next)).collect();
    assert_eq!(links, [(0, None, None), (1, None, Some(2)), (1, Some(1), Some(3)), (1, Some(2), None)]);
    assert_eq!((all[2].widths, all[2].vertices, all[3].v[1]), ([4.0, 5.0], [5, 6, 7, 8], 1.0));
    assert_eq!([all[1].control[3], all[2].control[0]], [Vec3::from_slice(&control[18..]); 2]);
    let Form::Curves(curves) = &shape.form else { panic!("not curves") };
    assert_eq!(curves.vertex_weights(0.5), [-0.0625, 0.5625, 0.5625, -0.0625]);
}

#[test]
fn periodic_curves_wrap() {
    let variables = [points(&scatter(18)), vec![widths("width", Class::Vertex, 6)]].concat();
    let last = segments(&Shape::curves(Spline::Linear, &[3, 3], true, variables).unwrap())[5];
    assert_eq!((last.varying, last.widths, last.next), ([5, 3], [6.0, 4.0], Some(3)));
}

#[test]
fn a_curve_needs_a_whole_segment() {
    let error =
        Shape::curves(Spline::Cubic(CubicBasis::BEZIER), &[3], false, points(&scatter(9))).unwrap_err();
    assert_eq!(error.to_string(), "one segment needs 4 control vertices, but there are 3");
}

#[test]
fn points_take_their_widths_out_of_the_variables() {
    let cases = [
        (vec![], 1.0),
        (vec![widths("constantwidth", Class::Constant, 1)], 1.0),
        (vec![widths("width", Class::Varying, 3)], 3.0),
    ];
    for (given, expected) in cases {
        let shape = Shape::points([points(&scatter(9)), given].concat(), Default::default()).unwrap();
        assert!(shape.variables.is_empty());
        assert!(matches!(shape.form, Form::Points(points) if points.width(2) == expected));
    }
}

#[test]
fn appended_curves_equal_one_request_for_them_all() {
    let control = scatter(48);
    let request = |counts: &[u32], control: &[f32], width: Variable| {
        let heights =
            Variable::new("k", Class::Vertex, Type::Float, control.iter().step_by(3).copied().collect());
        Shape::curves(Spline::Linear, counts, false, [points(control), vec![width, heights]].concat())
            .unwrap()
    };
    let constant = |width: f32| Variable::new("constantwidth", Class::Constant, Type::Float, vec![width]);
    let mut joined = request(&[3], &control[..9], constant(1.0));
    assert!(joined.append(&request(&[3], &control[9..18], constant(1.0))));
    assert!(joined.append(&request(&[2, 4], &control[18..36], constant(2.0))));
    assert!(joined.append(&request(&[4], &control[36..], constant(3.0))));
    assert!(!joined.append(&request(&[4], &control[36..], widths("width", Class::Varying, 4))));
    let each = Variable::new("width", Class::Uniform, Type::Float, vec![1.0, 1.0, 2.0, 2.0, 3.0]);
    let whole = request(&[3, 3, 2, 4, 4], &control, each);
    assert_eq!((segments(&joined), &joined.variables), (segments(&whole), &whole.variables));
}

#[test]
fn appended_points_keep_their_widths_and_what_is_uniform_must_agree() {
    let cloud = |width: Variable, shade: f32| {
        let shade = Variable::new("k", Class::Uniform, Type::Float, vec![shade]);
        Shape::points([points(&scatter(6)), vec![width, shade]].concat(), Default::default()).unwrap()
    };
    let constant = || widths("constantwidth", Class::Constant, 1);
    let mut joined = cloud(constant(), 5.0);
    assert!(!joined.append(&cloud(constant(), 6.0)));
    for width in [constant(), widths("width", Class::Varying, 2), constant()] {
        assert!(joined.append(&cloud(width, 5.0)));
    }
    let Form::Points(all) = &joined.form else { panic!("not points") };
    assert_eq!((0..8).map(|index| all.width(index)).collect::<Vec<_>>(), [1., 1., 1., 1., 1., 2., 1., 1.]);
    assert_eq!(joined.variables[0].floats, [5.0]);
}
