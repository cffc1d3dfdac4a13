//! What each address means. None of them names a file on disk.

use std::str::FromStr;
use std::sync::Arc;

use serde_json::Value;

use crate::board::Board;
use crate::studio::Workshop;

macro_rules! asset {
    ($name:literal, $kind:literal) => {
        ($name, concat!($kind, "; charset=utf-8"), include_str!(concat!("../assets/", $name)))
    };
}

const ASSETS: [(&str, &str, &str); 10] = [
    asset!("index.html", "text/html"),
    asset!("style.css", "text/css"),
    asset!("icon.svg", "image/svg+xml"),
    asset!("main.js", "text/javascript"),
    asset!("camera.js", "text/javascript"),
    asset!("flight.js", "text/javascript"),
    asset!("gestures.js", "text/javascript"),
    asset!("panel.js", "text/javascript"),
    asset!("picture.js", "text/javascript"),
    asset!("page.js", "text/javascript"),
];

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn new(kind: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, headers: vec![("Content-Type", kind.into())], body: body.into() }
    }

    pub fn json(value: &Value) -> Self {
        Self::new("application/json", value.to_string())
    }

    pub fn refusal(status: u16, reason: &str) -> Self {
        Self { status, ..Self::new("text/plain; charset=utf-8", reason) }
    }

    fn not_found() -> Self {
        Self::refusal(404, "There is no such thing here.")
    }

    pub fn with_header(mut self, name: &'static str, value: String) -> Self {
        self.headers.push((name, value));
        self
    }
}

#[derive(Clone)]
pub struct Site {
    pub board: Arc<Board>,
    /// Absent if the page only looks on.
    pub workshop: Option<Arc<Workshop>>,
}

/// The value of a parameter, if it is given and well formed.
fn parameter<T: FromStr>(query: &str, name: &str) -> Option<T> {
    query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?.parse().ok()
}

impl Site {
    /// `address` follows the token.
    pub fn get(&self, address: &str) -> Reply {
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        let (since, display) =
            (parameter(query, "since").unwrap_or(0), parameter(query, "display").unwrap_or(0));
        let reply = match path {
            "state" => Some(Reply::json(&self.board.state_after(since))),
            "order" => self.workshop.as_ref().map(|workshop| Reply::json(&workshop.describe_order())),
            "rows" => self.board.rows(display, parameter(query, "channel"), since),
            "pixel" => parameter(query, "x")
                .zip(parameter(query, "y"))
                .map(|(x, y)| Reply::json(&self.board.pixel(display, x, y))),
            "image.png" | "image.exr" | "image.tif" | "image.jpg" => self.board.file(display, path),
            _ => {
                let name = if path.is_empty() { "index.html" } else { path };
                ASSETS.iter().find(|asset| asset.0 == name).map(|(_, kind, text)| Reply::new(kind, *text))
            }
        };
        reply.unwrap_or_else(Reply::not_found)
    }

    pub fn post(&self, address: &str, body: &Value) -> Reply {
        let reply = match (address, &self.workshop) {
            ("render", Some(workshop)) => workshop.render(body),
            ("draft", Some(workshop)) => workshop.draft(body),
            ("pick", Some(workshop)) => workshop.pick(body),
            _ => return Reply::not_found(),
        };
        reply.unwrap_or_else(|fault| Reply::refusal(400, &fault))
    }
}
