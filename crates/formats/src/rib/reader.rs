//! Groups tokens into requests and hands them to a sink. After a fault it resumes at the next request.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use tomales_diagnostics::{Diagnostic, Location, Log, nearest};
use tomales_scene::ri::{Flow, Origin, Reader, Request, RequestKind, Sink, Source, Value};

use super::lexer::{Fault, Lexer, Token};
use super::window::Window;

/// A file with this many faults is not RIB, and is read no further.
const MOST_FAULTS: usize = 10_000;
const MOST_ARGUMENTS: usize = 1 << 16;

/// Reads RIB in text or binary, compressed with gzip or not.
#[derive(Clone, Copy, Debug, Default)]
pub struct RibReader;

impl Reader for RibReader {
    fn read(&self, source: Source<'_>, sink: &mut dyn Sink, log: &Log) -> Flow {
        let Source { bytes, name, folder, parallel } = source;
        let unreadable = |error| log.report(Diagnostic::error(format!("cannot read `{name}`: {error}")));
        let stream = match decompressed(bytes) {
            Ok(stream) => stream,
            Err(error) => {
                unreadable(error);
                return sink.damaged();
            }
        };
        let lexer = Lexer::new(Window::new(stream, name.clone()), parallel);
        let mut parser =
            Parser { lexer, folder, log, state: State::Between, values: VecDeque::new(), faults: 0 };
        parser.run(sink)?;
        parser.lexer.window.take_failure().map_or(Flow::Continue(()), |error| {
            unreadable(error);
            sink.damaged()
        })
    }
}

fn decompressed<'a>(mut bytes: Box<dyn Read + Send + 'a>) -> io::Result<Box<dyn Read + Send + 'a>> {
    let mut head = Vec::new();
    bytes.by_ref().take(2).read_to_end(&mut head)?;
    let is_gzip = head == [0x1f, 0x8b];
    let whole = Cursor::new(head).chain(bytes);
    Ok(if is_gzip { Box::new(MultiGzDecoder::new(whole)) } else { Box::new(whole) })
}

enum State {
    Between,
    Gathering(RequestKind),
    Skipping,
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    folder: Option<Arc<Path>>,
    log: &'a Log,
    state: State,
    values: VecDeque<Value>,
    faults: usize,
}

impl Origin for Parser<'_> {
    fn location(&self) -> Option<Location> {
        Some(self.lexer.window.request_location())
    }

    fn folder(&self) -> Option<Arc<Path>> {
        self.folder.clone()
    }
}

impl Parser<'_> {
    fn run(&mut self, sink: &mut dyn Sink) -> Flow {
        while self.faults < MOST_FAULTS {
            match self.lexer.token() {
                Ok(Token::Value(value)) => self.gather(value, sink)?,
                Ok(Token::Request(kind)) => {
                    self.finish_request(sink)?;
                    self.lexer.window.begin_request();
                    self.state = State::Gathering(kind);
                    // A program at the other end of a pipe may wait for this frame.
                    if kind == RequestKind::WorldEnd {
                        self.finish_request(sink)?;
                    }
                }
                Ok(Token::Version) => {
                    self.finish_request(sink)?;
                    self.state = State::Skipping;
                }
                Ok(Token::Unknown(name)) => self.unknown(&name, sink)?,
                Ok(Token::OpenBracket | Token::CloseBracket) => {
                    self.fail(Fault::new("`]` closes no array"), sink)?
                }
                Ok(Token::End) => return self.finish_request(sink),
                Err(fault) => self.fail(fault, sink)?,
            }
        }
        let message = format!("reading stopped at the limit of {MOST_FAULTS} syntax errors in one file");
        self.log.report(Diagnostic::error(message).at(self.lexer.window.token_location()));
        Flow::Continue(())
    }

    fn gather(&mut self, value: Value, sink: &mut dyn Sink) -> Flow {
        match self.state {
            State::Gathering(_) if self.values.len() < MOST_ARGUMENTS => self.values.push_back(value),
            State::Gathering(_) => {
                self.fail(
                    Fault::new(format!("a request has more than the limit of {MOST_ARGUMENTS} arguments")),
                    sink,
                )?;
            }
            State::Between => self.fail(Fault::new("a value stands where a request should be"), sink)?,
            State::Skipping => {}
        }
        Flow::Continue(())
    }

    fn finish_request(&mut self, sink: &mut dyn Sink) -> Flow {
        let State::Gathering(kind) = std::mem::replace(&mut self.state, State::Between) else {
            return Flow::Continue(());
        };
        let request = Request::from_values(kind, &mut self.values);
        let spare = !self.values.is_empty();
        self.values.clear();
        let name = kind.name();
        let report = |diagnostic: Diagnostic| {
            let fields = kind.fields().join(", ").replace('_', " ");
            let usage =
                format!("`{name}` takes {}", if fields.is_empty() { "no arguments" } else { &fields });
            self.log.report(diagnostic.at(self.lexer.window.request_location()).with_note(usage));
        };
        match request {
            Ok(request) => {
                if spare {
                    report(Diagnostic::warning(format!("`{name}` has more arguments than it uses")));
                }
                sink.request(request, self)
            }
            Err(error) => {
                report(Diagnostic::error(format!("`{name}` {error}")));
                sink.damaged()
            }
        }
    }

    fn unknown(&mut self, name: &str, sink: &mut dyn Sink) -> Flow {
        self.finish_request(sink)?;
        let mut error = Diagnostic::error(format!("unknown request `{name}`"));
        if let Some(meant) = nearest(name, RequestKind::ALL.iter().map(|kind| kind.name())) {
            error = error.with_note(format!("did you mean `{meant}`?"));
        } else if !name.starts_with(char::is_uppercase) {
            error = error.with_note("strings need double quotes, and comments start with `#`");
        }
        self.skip(error, sink)
    }

    /// Reports the first fault of a request. Those after it are mostly its echoes.
    fn fail(&mut self, fault: Fault, sink: &mut dyn Sink) -> Flow {
        let mut error = Diagnostic::error(fault.message);
        error.notes.extend(fault.note.map(String::from));
        match self.state {
            State::Skipping => return Flow::Continue(()),
            // Nothing that follows a request without arguments can belong to it.
            State::Gathering(kind) if kind.fields().is_empty() => self.finish_request(sink)?,
            State::Gathering(kind) => {
                let line = self.lexer.window.request_location().line;
                error.notes.push(format!("the `{}` on line {line} is left out", kind.name()));
            }
            State::Between => {}
        }
        self.skip(error, sink)
    }

    fn skip(&mut self, error: Diagnostic, sink: &mut dyn Sink) -> Flow {
        self.log.report(error.at(self.lexer.window.token_location()));
        self.faults += 1;
        self.state = State::Skipping;
        self.values.clear();
        sink.damaged()
    }
}
