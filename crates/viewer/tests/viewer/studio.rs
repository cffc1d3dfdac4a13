//! A studio and a monitor, as the page sees them.

use std::fs;

use glam::{DMat4, DVec3};
use serde_json::{Value, json};
use tomales_render::{Destination, Input, Log, Renderer, Settings};
use tomales_viewer::Monitor;

use crate::client::{Client, studio};

const SCENE: &str = r#"Display "FOLDER/ball.png" "file" "rgba" Format 64 32 1 Translate 0 0 5
    WorldBegin
    Attribute "identifier" "name" "left" Translate -1 0 0 Surface "flat" Sphere 0.9 -1 1 360
    Attribute "identifier" "name" "right" Translate 2 0 0 Surface "flat" Sphere 0.9 -1 1 360
    WorldEnd"#;
const FILES: [(&str, &str); 3] = [
    ("two balls.rib", SCENE),
    ("flat.sl", "#include \"tint.h\"\nsurface flat(float gain = 0.5)\n{ Ci = gain * TINT; Oi = 1; }"),
    ("tint.h", "#define TINT color(1, 0, 0)"),
];

/// In hundredths, at the middle of each ball.
fn colors(client: &Client) -> [Vec<i32>; 2] {
    let hundredths = |text: &Value| (100.0 * text.as_str().unwrap().parse::<f32>().unwrap()).round() as i32;
    [16, 48].map(|x| {
        client.get(&format!("pixel?x={x}&y=16")).json().as_array().unwrap()[..3]
            .iter()
            .map(hundredths)
            .collect()
    })
}

fn done_after(client: &Client, earlier: &Value) -> Value {
    client.wait_for(|state| state["phase"] == "done" && state["rows"].as_u64() > earlier["rows"].as_u64())
}

fn order(client: &Client, order: Value) -> Value {
    let reply = client.post("render", order).json();
    client.wait_for(|state| state["phase"] == "done" && state["order"] == reply["number"]);
    reply
}

#[test]
fn saving_renders_again_and_an_error_keeps_the_last_picture() {
    let (client, _studio, folder) = studio(&FILES);
    let first = done_after(&client, &Value::Null);
    assert_eq!(colors(&client)[0], [50, 0, 0]);
    fs::write(folder.path().join("tint.h"), "#define TINT color(0, 0.5, 0)").unwrap();
    let second = done_after(&client, &first);
    assert_eq!(colors(&client)[0], [0, 25, 0]);

    fs::write(folder.path().join("flat.sl"), "surface flat()\n{\n  Ci = Cz;\n}").unwrap();
    let held = client.wait_for(|state| state["phase"] == "held");
    let place = &held["messages"][0]["place"];
    assert_eq!((&place["line"], &place["quote"]), (&json!(3), &json!(["  Ci = ", "Cz", ";"])));
    assert_eq!(colors(&client)[0], [0, 25, 0]);

    fs::write(folder.path().join("flat.sl"), "surface flat() { Ci = 1; Oi = 1; }").unwrap();
    assert_eq!(done_after(&client, &second)["messages"], json!([]));
    assert_eq!(colors(&client)[0], [100; 3]);
    assert!(!folder.path().join("ball.png").exists());
}

#[test]
fn orders_change_the_camera_the_settings_and_one_objects_shader() {
    let (client, _studio, _folder) = studio(&FILES);
    client.wait_for(|state| state["stages"] == 1);
    let picked = client.post("pick", json!({"x": 0.75, "y": 0.5})).json();
    let shader = &picked["object"]["shaders"][0];
    assert_eq!(
        (&picked["object"]["name"], &shader["parameters"][0]["numbers"]),
        (&json!("right"), &json!([0.5]))
    );
    assert!((picked["depth"].as_f64().unwrap() - 4.1).abs() < 0.05);

    let tweaks = json!({shader["label"].to_string(): {"gain": [0.25]}});
    let reply = order(&client, json!({"tweaks": tweaks, "choices": {"brightness": 2, "samples": 9}}));
    assert_eq!(colors(&client), [[100, 0, 0], [50, 0, 0]]);
    assert_eq!(reply["command"], "tomales 'two balls.rib' --brightness 2 --samples 9");

    let camera = json!({"movement": DMat4::from_translation(-2.0 * DVec3::X).to_cols_array(), "zoom": 1});
    order(&client, json!({"tweaks": tweaks, "camera": camera}));
    assert_eq!(colors(&client), [[25, 0, 0], [0, 0, 0]]);
    let saved = image::load_from_memory(&client.get("image.png").body).unwrap().into_rgba8();
    assert!(saved.dimensions() == (64, 32) && saved[(16, 16)][0].abs_diff(64) <= 1);
    let draft = image::load_from_memory(&client.post("draft", json!({"camera": camera, "rate": 1})).body)
        .unwrap()
        .into_rgb8();
    assert!(draft[(16, 16)][0] > 50 && draft[(48, 16)][0] < 10);
}

#[test]
fn passes_are_made_once_and_later_frames_never() {
    let frame = |number, display: &str, surface: &str| {
        format!(
            "FrameBegin {number} Format 16 16 1 Display {display} WorldBegin {surface} Translate 0 0 3 Sphere 1 -1 1 360 WorldEnd FrameEnd\n"
        )
    };
    let scene = [
        frame(1, r#""FOLDER/pass.tif" "file" "rgb""#, ""),
        frame(2, r#""FOLDER/a.tif" "file" "rgb""#, r#"Surface "paintedplastic" "texturename" "pass.tif""#),
        frame(3, r#""FOLDER/late.shd" "shadow" "z""#, ""),
    ];
    let (client, _studio, folder) = studio(&[("scene.rib", &scene.concat())]);
    let state = done_after(&client, &Value::Null);
    assert_eq!((&state["scene"]["frame"], &state["messages"]), (&json!(2), &json!([])));
    let written = || folder.path().join("pass.tif").metadata().unwrap().modified().unwrap();
    let first = written();
    order(&client, json!({"choices": {"samples": 1}}));
    assert_eq!((written(), fs::read_dir(folder.path()).unwrap().count()), (first, 2));
}

#[test]
fn a_monitor_shows_a_render_and_takes_no_orders() {
    let log = Log::default();
    let monitor = Monitor::start("ball", 0, &log).unwrap();
    let renderer =
        Renderer::new(Settings { destination: Destination::Memory, ..Settings::default() }, log).unwrap();
    let scene = "Format 64 32 1 WorldBegin Surface \"constant\" Color 0 0 1 Translate -1 0 5 Sphere 0.9 -1 1 360 WorldEnd";
    renderer.render(&Input::Bytes(scene.into()), &monitor);
    let client = Client::of(&monitor.server.address());
    assert_eq!(client.get("state").json()["phase"], "done");
    let rows = image::load_from_memory(&client.get("rows").body).unwrap().into_rgba8();
    assert_eq!([rows[(16, 16)].0, rows[(48, 16)].0], [[0, 0, 255, 255], [0, 0, 0, 255]]);
    assert_eq!(client.post("render", json!({})).status, 404);
}
