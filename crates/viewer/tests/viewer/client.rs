//! A studio in a folder of its own, and the least HTTP client that can talk to it.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;
use tomales_render::Settings;
use tomales_viewer::{Studio, Subject};

pub struct Client {
    pub host: String,
    pub token: String,
}

pub struct Answer {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Client {
    pub fn of(address: &str) -> Self {
        let parts: Vec<&str> = address.split('/').collect();
        Self { host: parts[2].into(), token: parts[3].into() }
    }

    /// `head` is the request's line and headers.
    pub fn send(&self, head: &str, body: &str) -> Answer {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        write!(stream, "{head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len())
            .unwrap();
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let body = bytes.split_off(bytes.windows(4).position(|four| four == b"\r\n\r\n").unwrap() + 4);
        let head = String::from_utf8(bytes).unwrap();
        Answer { status: head[9..12].parse().unwrap(), head, body }
    }

    pub fn get(&self, address: &str) -> Answer {
        self.send(&format!("GET /{}/{address} HTTP/1.1\r\nHost: {}", self.token, self.host), "")
    }

    pub fn post(&self, address: &str, body: Value) -> Answer {
        self.send(
            &format!("POST /{}/{address} HTTP/1.1\r\nHost: {}", self.token, self.host),
            &body.to_string(),
        )
    }

    /// The first state that passes a test.
    pub fn wait_for(&self, test: impl Fn(&Value) -> bool) -> Value {
        let (start, mut state) = (Instant::now(), self.get("state").json());
        while !test(&state) {
            assert!(start.elapsed() < Duration::from_secs(60), "still waiting at {state}");
            state = self.get(&format!("state?since={}", state["version"])).json();
        }
        state
    }
}

impl Answer {
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", String::from_utf8_lossy(&self.body));
        serde_json::from_slice(&self.body).unwrap()
    }
}

/// Views the first of the files.
pub fn studio(files: &[(&str, &str)]) -> (Client, Studio, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text.replace("FOLDER", &folder.path().to_string_lossy()))
            .unwrap();
    }
    let command = ["tomales", files[0].0, "--samples", "2"].map(String::from).into();
    let subject = Subject { scene: folder.path().join(files[0].0), settings: Settings::default(), command };
    let studio = Studio::start(subject, 0).unwrap();
    (Client::of(&studio.server.address()), studio, folder)
}
