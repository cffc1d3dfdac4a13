//! Whom the server answers, and what it refuses.

use serde_json::json;

use crate::client::studio;

const SCENE: [(&str, &str); 1] = [("scene.rib", "Format 8 8 1 WorldBegin WorldEnd")];

#[test]
fn only_the_page_itself_is_answered() {
    let (client, _studio, _folder) = studio(&SCENE);
    let (host, token) = (&client.host, &client.token);
    assert!(host.starts_with("127.0.0.1:") && token.len() == 32);
    let status =
        |path: &str, headers: &str| client.send(&format!("GET {path} HTTP/1.1\r\n{headers}"), "").status;
    let (own, page, state) = (format!("Host: {host}"), format!("/{token}/"), format!("/{token}/state"));

    for path in [
        "/",
        "/main.js",
        "//state",
        &format!("/{}/", &token[1..]),
        &format!("/{token}0/"),
        &format!("/?{token}"),
    ] {
        assert_eq!(status(path, &own), 403, "{path}");
    }
    for headers in [
        "Accept: */*".into(),
        "Host: example.test".into(),
        "Host: 127.0.0.1.example.test:80".into(),
        "Host: localhost:80@example.test".into(),
        format!("{own}\r\nOrigin: http://example.test"),
        format!("{own}\r\nOrigin: http://127.0.0.1:1"),
        format!("{own}\r\nOrigin: null"),
        format!("{own}\r\nSec-Fetch-Site: same-site\r\nSec-Fetch-Dest: image"),
        format!("{own}\r\nSec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: iframe"),
    ] {
        assert_eq!([status(&page, &headers), status(&state, &headers)], [403; 2], "{headers}");
    }
    let link = format!("{own}\r\nSec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: document");
    assert_eq!([status(&page, &link), status(&state, &link)], [200, 403]);
    // As through a tunnel.
    assert_eq!(status(&state, "Host: localhost:9000\r\nOrigin: http://localhost:9000"), 200);
    assert_eq!(status(&format!("/{token}"), &own), 303);
}

#[test]
fn only_built_in_files_are_served() {
    let (client, _studio, folder) = studio(&SCENE);
    assert!(client.get("").head.contains("Content-Security-Policy: default-src 'none'"));
    let in_full = folder.path().join("scene.rib");
    for path in [
        "scene.rib",
        "Cargo.toml",
        "../Cargo.toml",
        "%2e%2e/Cargo.toml",
        "assets/main.js",
        "image.png/../x",
        in_full.to_str().unwrap(),
    ] {
        assert_eq!(client.get(path).status, 404, "{path}");
    }
}

#[test]
fn a_bad_order_is_refused_and_the_viewer_goes_on() {
    let (client, _studio, _folder) = studio(&SCENE);
    for order in [
        json!({"choices": {"samples": 1e9}}),
        json!({"choices": {"output": "a.png"}}),
        json!({"camera": {"movement": vec![0; 16], "zoom": 1}}),
        json!({"tweaks": {"1": {"Kd": ["text"]}}}),
    ] {
        assert_eq!(client.post("render", order).status, 400);
    }
    assert_eq!(client.post("draft", json!({"rate": 0})).status, 400);
    client.wait_for(|state| state["phase"] == "done" && state["stages"] == 1);
    assert_eq!(client.post("pick", json!({"x": 1e300, "y": -1})).json()["object"], json!(null));
    assert_eq!(client.get("pixel?x=-1&y=2147483647").json(), json!(null));
    assert_eq!(client.get("rows?display=9").status, 204);
    assert_eq!(client.get("rows?channel=9").status, 200);
}
