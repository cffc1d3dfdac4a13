//! Text to tokens. Nothing but an unclosed comment is an error here, because a group that the
//! preprocessor skips may hold anything.

use std::sync::Arc;

use logos::Logos;

use super::{Fault, Span};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    #[regex(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?f?")]
    Number,
    /// With its quotes and escapes.
    #[regex(r#""([^"\\\r\n]|\\[^\r]|\\\r\n?)*""#)]
    Text,
    #[regex(r"[-+*/<>=!]=|&&|\|\||##|\.\.\.|<<|>>|[-+*/<>=!&|#.,;:?^%~(){}\[\]]")]
    Mark,
    #[regex(r"[\r\n]")]
    LineEnd,
    #[regex(r"[ \t\x0b\x0c\x1a\u{feff}]+|\\[ \t]*(\r\n?|\n)")]
    #[regex(r"//[^\r\n]*", allow_greedy = true)]
    Space,
    #[token("/*")]
    CommentStart,
    /// A character that the language has no use for.
    Stray,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Arc<str>,
    pub span: Span,
    pub starts_line: bool,
    pub follows_space: bool,
    /// A macro's name met within its own expansion, which is never expanded again.
    pub spent: bool,
}

impl Token {
    pub fn new(kind: TokenKind, text: &str, span: Span) -> Self {
        Self { kind, text: text.into(), span, starts_line: false, follows_space: true, spent: false }
    }

    pub fn is(&self, text: &str) -> bool {
        &*self.text == text
    }

    /// The contents of a string token.
    pub fn unquoted(&self) -> String {
        let mut letters = self.text[1..self.text.len() - 1].chars().filter(|&letter| letter != '\r');
        let mut text = String::new();
        while let Some(letter) = letters.next() {
            match if letter == '\\' { letters.next().map(|next| (true, next)) } else { Some((false, letter)) }
            {
                Some((true, 'n')) => text.push('\n'),
                Some((true, 't')) => text.push('\t'),
                Some((true, 'r')) => text.push('\r'),
                Some((true, '\n')) | None => {}
                Some((true, plain @ ('"' | '\\')) | (false, plain)) => text.push(plain),
                Some((true, other)) => text.extend(['\\', other]),
            }
        }
        text
    }
}

pub fn lex(text: &str, file: u32) -> Result<Vec<Token>, Fault> {
    let mut lexer = TokenKind::lexer(text);
    let mut tokens = Vec::new();
    let (mut starts_line, mut follows_space) = (true, false);
    while let Some(kind) = lexer.next() {
        let span = Span { file, start: lexer.span().start as u32, end: lexer.span().end as u32 };
        match kind.unwrap_or(TokenKind::Stray) {
            TokenKind::LineEnd => (starts_line, follows_space) = (true, true),
            TokenKind::Space => follows_space = true,
            TokenKind::CommentStart => {
                let length =
                    lexer.remainder().find("*/").ok_or_else(|| span.error("this comment never ends"))?;
                lexer.bump(length + 2);
                follows_space = true;
            }
            kind => {
                tokens.push(Token { starts_line, follows_space, ..Token::new(kind, lexer.slice(), span) });
                (starts_line, follows_space) = (false, false);
            }
        }
    }
    Ok(tokens)
}

/// Tokens as text, with a space wherever there was any.
pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text
}
