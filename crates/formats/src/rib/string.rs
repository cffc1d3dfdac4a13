//! Quoted strings and their escapes.

use tomales_scene::ri::RequestKind;

use super::lexer::{Fault, LONGEST_WORD};
use super::window::Window;

pub const LONGEST_STRING: usize = 16 << 20;
const ESCAPES: [(u8, u8); 7] =
    [(b'n', b'\n'), (b'r', b'\r'), (b't', b'\t'), (b'b', 8), (b'f', 12), (b'\\', b'\\'), (b'"', b'"')];

pub fn too_long() -> Fault {
    Fault::new(format!("a string is longer than the limit of {LONGEST_STRING} bytes"))
}

/// Reads a string whose opening quote has been consumed.
pub fn read(window: &mut Window<'_>) -> Result<String, Fault> {
    let rest = window.rest();
    let plain = rest.iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | b'\n' | b'\r')).count();
    let mut bytes = rest[..plain].to_vec();
    window.advance(plain);
    let unclosed = || Fault::new("a string is not closed").with_note("add the closing `\"`");
    // A backslash that escapes nothing shows that this is a Windows path, written as it is.
    let mut raw = false;
    while bytes.len() <= LONGEST_STRING {
        match window.next_byte().ok_or_else(unclosed)? {
            b'"' => return Ok(text(bytes)),
            b'\n' | b'\r' if request_follows(window) => return Err(unclosed()),
            b'\\' if !raw => raw = !escape(window, &mut bytes),
            byte => bytes.push(byte),
        }
    }
    Err(too_long())
}

pub fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// Appends what follows a backslash, or else the backslash itself and returns false.
fn escape(window: &mut Window<'_>, bytes: &mut Vec<u8>) -> bool {
    let octal = window.span(0, 3, |byte| matches!(byte, b'0'..=b'7'));
    let letter = window.peek();
    if octal > 0 {
        bytes.push(window.rest()[..octal].iter().fold(0, |code, digit| code << 3 | (digit - b'0')));
        window.advance(octal);
    } else if let Some(&(_, meaning)) = ESCAPES.iter().find(|escape| Some(escape.0) == letter) {
        bytes.push(meaning);
        window.advance(1);
    } else if matches!(letter, Some(b'\n' | b'\r')) {
        let both = letter == Some(b'\r') && window.peek_at(1) == Some(b'\n');
        window.advance(1 + usize::from(both));
    } else {
        bytes.push(b'\\');
        return false;
    }
    true
}

/// A string may span lines, but one that runs into a request has lost its closing quote.
fn request_follows(window: &mut Window<'_>) -> bool {
    let start = window.span(0, LONGEST_WORD, |byte| byte == b' ' || byte == b'\t');
    let end = window.span(start, start + LONGEST_WORD, |byte| byte.is_ascii_alphanumeric());
    RequestKind::named(&window.rest()[start..end]).is_some()
}

pub fn write(text: &str, output: &mut Vec<u8>) {
    output.push(b'"');
    for byte in text.bytes() {
        match ESCAPES.iter().find(|escape| escape.1 == byte) {
            Some(&(letter, _)) => output.extend([b'\\', letter]),
            None if byte.is_ascii_control() => output.extend(format!("\\{byte:03o}").bytes()),
            None => output.push(byte),
        }
    }
    output.push(b'"');
}
