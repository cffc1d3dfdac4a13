//! Groups tokens into requests, a batch at a time. After a fault it resumes at the next request.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use tomales_diagnostics::{Diagnostic, nearest};
use tomales_scene::ri::{Request, RequestKind, Value};

use super::lexer::{Fault, Lexer, Token};
use super::page::Page;

/// Enough to outweigh the cost of waking a thread, and few enough to stay in the cache.
const ITEMS_IN_A_BATCH: usize = 1024;
/// A file with this many faults is not RIB, and is read no further.
const MOST_FAULTS: usize = 10_000;
/// After this many faults, nobody is helped by the search for a likely spelling.
const MOST_SUGGESTIONS: usize = 100;
const MOST_ARGUMENTS: usize = 1 << 16;

#[derive(Default)]
pub struct Batch {
    pub items: Vec<Item>,
    /// These locate the marks of the requests.
    pub pages: Vec<Page>,
    pub ending: Ending,
}

pub enum Item {
    Request(Request, usize),
    Report(Diagnostic),
}

#[derive(Clone, Copy, Default)]
pub enum Ending {
    Full,
    /// Nothing is read ahead of a frame: the program at the other end of a pipe may be waiting for it.
    World,
    #[default]
    Stream,
}

enum State {
    Between,
    /// With the request's mark.
    Gathering(RequestKind, usize),
    Skipping,
}

pub struct Parser<'a> {
    lexer: Lexer<'a>,
    name: Arc<str>,
    state: State,
    values: VecDeque<Value>,
    items: Vec<Item>,
    faults: usize,
}

pub fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read `{name}`: {error}"))
}

impl<'a> Parser<'a> {
    pub fn new(lexer: Lexer<'a>, name: Arc<str>) -> Self {
        Self { lexer, name, state: State::Between, values: VecDeque::new(), items: Vec::new(), faults: 0 }
    }

    /// Parses the next requests into a batch whose items have been taken.
    pub fn fill(&mut self, batch: &mut Batch) {
        self.items = std::mem::take(&mut batch.items);
        batch.ending = self.parse();
        batch.pages = self.lexer.window.take_excerpts();
        batch.items = std::mem::take(&mut self.items);
    }

    fn parse(&mut self) -> Ending {
        while self.faults < MOST_FAULTS {
            match self.lexer.token() {
                Ok(Token::Value(value)) => self.gather(value),
                Ok(Token::Request(kind)) => {
                    self.finish_request();
                    if self.items.len() >= ITEMS_IN_A_BATCH || self.lexer.window.has_excerpts() {
                        self.lexer.put_back(Token::Request(kind));
                        return Ending::Full;
                    }
                    self.state = State::Gathering(kind, self.lexer.window.mark_request());
                    if kind == RequestKind::WorldEnd {
                        self.finish_request();
                        return Ending::World;
                    }
                }
                Ok(Token::Version) => {
                    self.finish_request();
                    self.state = State::Skipping;
                }
                Ok(Token::Unknown(name)) => self.unknown(&name),
                Ok(Token::OpenBracket | Token::CloseBracket) => self.fail(Fault::new("`]` closes no array")),
                Ok(Token::End) => {
                    self.finish_request();
                    let failure = self.lexer.window.take_failure();
                    self.items.extend(failure.map(|error| Item::Report(unreadable(&self.name, &error))));
                    return Ending::Stream;
                }
                Err(fault) => self.fail(fault),
            }
        }
        self.skip(Diagnostic::error(format!(
            "reading stopped at the limit of {MOST_FAULTS} syntax errors in one file"
        )));
        Ending::Stream
    }

    fn gather(&mut self, value: Value) {
        match self.state {
            State::Gathering(..) if self.values.len() < MOST_ARGUMENTS => self.values.push_back(value),
            State::Gathering(..) => {
                self.fail(Fault::new(format!(
                    "a request has more than the limit of {MOST_ARGUMENTS} arguments"
                )));
            }
            State::Between => self.fail(Fault::new("a value stands where a request should be")),
            State::Skipping => {}
        }
    }

    fn finish_request(&mut self) {
        let State::Gathering(kind, mark) = std::mem::replace(&mut self.state, State::Between) else { return };
        let name = kind.name();
        let mut complaint = match Request::from_values(kind, &mut self.values) {
            Ok(request) => {
                self.items.push(Item::Request(request, mark));
                if self.values.is_empty() {
                    return;
                }
                Diagnostic::warning(format!("`{name}` has more arguments than it uses"))
            }
            Err(error) => Diagnostic::error(format!("`{name}` {error}")),
        };
        self.values.clear();
        let fields = kind.fields().join(", ").replace('_', " ");
        complaint
            .notes
            .push(format!("`{name}` takes {}", if fields.is_empty() { "no arguments" } else { &fields }));
        complaint.location = self.lexer.window.find(mark).map(Box::new);
        self.items.push(Item::Report(complaint));
    }

    fn unknown(&mut self, name: &str) {
        self.finish_request();
        let mut error = Diagnostic::error(format!("unknown request `{name}`"));
        let names = RequestKind::ALL.iter().map(|kind| kind.name());
        if let Some(meant) = nearest(name, names.filter(|_| self.faults < MOST_SUGGESTIONS)) {
            error = error.with_note(format!("did you mean `{meant}`?"));
        } else if !name.starts_with(char::is_uppercase) {
            error = error.with_note("strings need double quotes, and comments start with `#`");
        }
        self.skip(error);
    }

    /// Reports the first fault of a request. Those after it are mostly its echoes.
    fn fail(&mut self, fault: Fault) {
        let mut error = Diagnostic::error(fault.message);
        error.notes.extend(fault.note.map(String::from));
        match self.state {
            State::Skipping => return,
            // Nothing that follows a request without arguments can belong to it.
            State::Gathering(kind, _) if kind.fields().is_empty() => self.finish_request(),
            State::Gathering(kind, mark) => {
                let start = self.lexer.window.find(mark);
                error.notes.extend(
                    start.map(|start| format!("the `{}` on line {} is left out", kind.name(), start.line)),
                );
            }
            State::Between => {}
        }
        self.skip(error);
    }

    fn skip(&mut self, error: Diagnostic) {
        self.items.push(Item::Report(error.at(self.lexer.window.token_location())));
        self.faults += 1;
        self.state = State::Skipping;
        self.values.clear();
    }
}
