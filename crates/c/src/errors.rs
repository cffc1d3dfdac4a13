//! Error codes and handlers.

use std::ffi::CString;
use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicI32, Ordering};

use tomales_diagnostics::lock;
use tomales_render::{Diagnostic, Severity};
use tomales_scene::ri::RequestKind;

use crate::arguments::Token;

/// The `RIE_` codes that are used.
#[derive(Clone, Copy)]
pub enum Code {
    System = 2,
    NoFile = 3,
    Incapable = 11,
    Limit = 13,
    NotStarted = 23,
    Nesting = 24,
    BadMotion = 29,
    BadSolid = 30,
    BadToken = 41,
    Range = 42,
    Consistency = 43,
    BadHandle = 44,
    NoShader = 45,
    MissingData = 46,
    Syntax = 47,
}

impl Code {
    /// The renderer's messages carry no code, so the call that led to one stands for its cause.
    pub fn of(kind: RequestKind) -> Self {
        use RequestKind::*;
        match kind {
            WorldEnd => Self::System,
            ReadArchive | Procedural => Self::NoFile,
            MotionBegin | MotionEnd => Self::BadMotion,
            SolidBegin | SolidEnd => Self::BadSolid,
            Illuminate | ObjectInstance => Self::BadHandle,
            Declare => Self::Syntax,
            Surface | Displacement | Atmosphere | Interior | Exterior | Imager | LightSource
            | AreaLightSource => Self::NoShader,
            _ if kind.name().starts_with("Make") => Self::NoFile,
            _ if kind.name().ends_with("Begin") || kind.name().ends_with("End") => Self::Nesting,
            _ => Self::Consistency,
        }
    }
}

pub struct Fault(pub Code, pub Diagnostic);

type Handler = unsafe extern "C" fn(i32, i32, Token);

const RIE_ERROR: i32 = 2;

static HANDLER: Mutex<Handler> = Mutex::new(RiErrorPrint);

#[unsafe(no_mangle)]
static RiLastError: AtomicI32 = AtomicI32::new(0);

impl Fault {
    /// The handler may make Ri calls, so no stream may be borrowed now.
    pub fn raise(self) {
        let Self(code, diagnostic) = self;
        let (code, severity) = match diagnostic.severity {
            Severity::Note => (0, 0),
            Severity::Warning => (code as i32, 1),
            Severity::Error => (code as i32, RIE_ERROR),
        };
        if code != 0 {
            RiLastError.store(code, Ordering::Relaxed);
        }
        // A diagnostic shows no control characters, and so no zero.
        let message = CString::new(diagnostic.to_string()).unwrap_or_default();
        let handler = *lock(&HANDLER);
        unsafe { handler(code, severity, Token(message.as_ptr())) }
    }
}

#[unsafe(no_mangle)]
extern "C" fn RiErrorHandler(handler: Option<Handler>) {
    *lock(&HANDLER) = handler.unwrap_or(RiErrorIgnore);
}

#[unsafe(no_mangle)]
extern "C" fn RiErrorIgnore(_code: i32, _severity: i32, _message: Token) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn RiErrorPrint(_code: i32, _severity: i32, message: Token) {
    // With standard error closed, there is no one left to tell.
    drop(writeln!(std::io::stderr(), "{}", unsafe { message.text() }));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RiErrorAbort(code: i32, severity: i32, message: Token) {
    unsafe { RiErrorPrint(code, severity, message) };
    if severity >= RIE_ERROR {
        std::process::exit(1);
    }
}
