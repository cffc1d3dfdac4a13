//! Splits a stream into names of requests and whole values. Text and binary tokens may be mixed.

use tomales_scene::ri::{RequestKind, Value};

use super::array::ArrayBuilder;
use super::binary::{self, Decoder};
use super::window::Window;
use super::{number, string};

pub const LONGEST_WORD: usize = 512;
pub const LONGEST_ARRAY: usize = 1 << 30;

pub enum Token {
    Request(RequestKind),
    /// The one request that concerns the stream and not the scene.
    Version,
    Unknown(String),
    Value(Value),
    OpenBracket,
    CloseBracket,
    End,
}

impl Token {
    pub fn named(name: &[u8]) -> Self {
        match RequestKind::named(name) {
            Some(kind) => Self::Request(kind),
            None if name == b"version" => Self::Version,
            None => Self::Unknown(String::from_utf8_lossy(name).into_owned()),
        }
    }
}

/// A syntax error at the current token.
pub struct Fault {
    pub message: String,
    pub note: Option<&'static str>,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), note: None }
    }

    pub fn with_note(self, note: &'static str) -> Self {
        Self { note: Some(note), ..self }
    }
}

pub fn array_too_long() -> Fault {
    Fault::new(format!("an array is longer than the limit of {LONGEST_ARRAY} elements"))
}

pub struct Lexer<'a> {
    pub window: Window<'a>,
    parallel: bool,
    decoder: Decoder,
    array: ArrayBuilder,
    /// A request that was read too early.
    pending: Option<Token>,
}

impl<'a> Lexer<'a> {
    pub fn new(mut window: Window<'a>, parallel: bool) -> Self {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
        if window.peek_at(2).is_some() && window.rest().starts_with(BYTE_ORDER_MARK) {
            window.advance(BYTE_ORDER_MARK.len());
        }
        Self { window, parallel, decoder: Decoder::default(), array: ArrayBuilder::default(), pending: None }
    }

    /// The next token, where an array is one value.
    pub fn token(&mut self) -> Result<Token, Fault> {
        match self.element()? {
            Token::OpenBracket => {
                let filled = self.fill_array();
                let array = self.array.finish();
                filled.map(|()| Token::Value(array))
            }
            token => Ok(token),
        }
    }

    pub fn put_back(&mut self, token: Token) {
        self.pending = Some(token);
    }

    fn fill_array(&mut self) -> Result<(), Fault> {
        while self.array.len() <= LONGEST_ARRAY {
            self.array.scan(&mut self.window, self.parallel);
            match self.element()? {
                Token::CloseBracket => return Ok(()),
                Token::Value(element) => {
                    if !self.array.push(element) {
                        return Err(Fault::new("an array mixes strings and numbers")
                            .with_note("a `]` may be missing before this"));
                    }
                }
                Token::Unknown(word) => return Err(not_a_number(word.as_bytes())),
                Token::End => return Err(Fault::new("the file ends inside an array")),
                token => {
                    self.put_back(token);
                    return Err(Fault::new("an array is not closed").with_note("add `]` before this"));
                }
            }
        }
        Err(array_too_long())
    }

    /// The next token, where brackets stand for themselves.
    fn element(&mut self) -> Result<Token, Fault> {
        if let Some(token) = self.pending.take() {
            return Ok(token);
        }
        loop {
            let Some(byte) = self.window.peek() else { return Ok(Token::End) };
            if byte <= b' ' {
                self.window.advance(1);
                continue;
            }
            self.window.begin_token();
            if is_in_word(byte) {
                return self.word();
            }
            self.window.advance(1);
            match byte {
                b'[' => return Ok(Token::OpenBracket),
                b']' => return Ok(Token::CloseBracket),
                b'"' => return string::read(&mut self.window).map(|text| Token::Value(Value::String(text))),
                b'#' => while self.window.next_byte().is_some_and(|byte| byte != b'\n' && byte != b'\r') {},
                code => {
                    if let Some(token) = self.decoder.token(code, &mut self.window)? {
                        return Ok(token);
                    }
                }
            }
        }
    }

    fn word(&mut self) -> Result<Token, Fault> {
        let length = self.window.span(0, LONGEST_WORD, is_in_word);
        let word = &self.window.rest()[..length];
        let is_name = word[0].is_ascii_alphabetic()
            && !["nan", "inf", "infinity"].iter().any(|name| word.eq_ignore_ascii_case(name.as_bytes()));
        let token = if length == LONGEST_WORD {
            Err(Fault::new(format!("a name or number is longer than the limit of {LONGEST_WORD} bytes")))
        } else if is_name {
            Ok(Token::named(word))
        } else {
            number::parse(word).map(Token::Value).ok_or_else(|| not_a_number(word))
        };
        self.window.advance(length);
        token
    }
}

#[inline]
fn is_in_word(byte: u8) -> bool {
    byte > b' ' && byte < binary::FIXED_POINT && !matches!(byte, b'"' | b'#' | b'[' | b']')
}

fn not_a_number(word: &[u8]) -> Fault {
    let fault = Fault::new(format!("`{}` is not a number", String::from_utf8_lossy(word)));
    if word.contains(&b',') {
        return fault.with_note("numbers are parted by spaces, and their decimal mark is a point");
    }
    fault
}
