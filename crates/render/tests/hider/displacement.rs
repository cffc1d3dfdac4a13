//! Displacement bounds that are right, wrong and missing.

use crate::stage::{Picture, assert_near, render};

fn shifted(bound: &str) -> Picture {
    let world = format!(
        "Attribute \"identifier\" \"name\" \"ball\" Displacement \"shift\" \"x\" 3 Translate -3 0 5 Scale .5 .5 .5 {bound} Sphere 1 -1 1 360"
    );
    render("Format 64 64 1", &world)
}

fn bound(radius: f32, space: &str) -> String {
    format!("Attribute \"displacementbound\" \"sphere\" {radius} \"coordinatesystem\" \"{space}\"")
}

#[test]
fn an_object_that_is_displaced_into_view_is_whole_whatever_its_bound() {
    for (declared, advice) in [
        (String::new(), Some("\"sphere\" [3] \"coordinatesystem\" [\"camera\"]")),
        (bound(0.1, "object"), Some("\"sphere\" [6] \"coordinatesystem\" [\"object\"]")),
        (bound(6.0, "object"), None),
        (bound(3.0, "world"), None),
    ] {
        let picture = shifted(&declared);
        assert_near(picture.area(), std::f32::consts::PI * 16.0 * 16.0, 8.0, &declared);
        let messages: Vec<String> = picture.log.entries().iter().map(|entry| entry.0.to_string()).collect();
        assert_eq!(messages.len(), usize::from(advice.is_some()), "{messages:?}");
        assert!(
            advice.is_none_or(|advice| messages[0].contains(advice) && messages[0].contains("\"ball\"")),
            "{messages:?}"
        );
        assert_eq!(picture.notes, [""; 0]);
    }
}

#[test]
fn the_statistics_name_a_bound_that_is_little_used() {
    let notes = shifted(&bound(30.0, "world")).notes;
    assert!(notes[0].starts_with("\"ball\" uses 10% ") && notes[0].contains("\"sphere\" [3]"), "{notes:?}");
}

#[test]
fn the_near_plane_hardly_changes_the_cost_of_a_displaced_ground_plane() {
    let world = "Displacement \"bumps\" \"height\" .5 \"frequency\" 1
        Patch \"bilinear\" \"P\" [-500 -.6 500  500 -.6 500  -500 -.6 -500  500 -.6 -500]";
    let grids = [1.0, 1e-2, 1e-5, 1e-10].map(|near| {
        let picture = render(
            &format!("Format 160 120 1 Clipping {near} 1000 Projection \"perspective\" \"fov\" 50"),
            world,
        );
        assert!(near == 1.0 || picture.pixels[70 * 160..].iter().all(|pixel| pixel[3] == 1.0));
        picture.counter("grids")
    });
    assert!(grids.iter().max().unwrap() < &(4 * grids.iter().min().unwrap()), "{grids:?}");
}

#[test]
fn a_sheet_or_a_tube_may_be_displaced_by_a_derivative_up_to_its_rim() {
    let sheet = "Patch \"bilinear\" \"P\" [-.25 -.25 1  .25 -.25 1  -.25 .25 1  .25 .25 1]";
    for shape in [sheet, "Translate 0 0 1 Rotate 90 1 0 0 Cylinder .25 -.25 .25 360"] {
        let picture = render("Format 64 64 1", &format!("Displacement \"steep\" {shape}"));
        assert_near(picture.area(), 256.0, 3.0, shape);
        assert_near(picture.offset(), 16.0, 0.1, shape);
    }
}
