//! Beginning, switching and ending streams.

use std::ffi::{OsString, c_short, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, mpsc};

use tomales_diagnostics::lock;
use tomales_formats::{Encoding, RibWriter};
use tomales_render::{Cancel, Diagnostic, Log, Observer, Overrides, Renderer, Settings};

use crate::arguments::Token;
use crate::errors::{Code, Fault};
use crate::procedurals::Brood;
use crate::stream::{CURRENT, Heritage, Output, SharedStream, Stream, with_stream};

/// The streams between their `RiBegin` and `RiEnd`. The address of one is its handle.
static OPEN: Mutex<Vec<SharedStream>> = Mutex::new(Vec::new());
static ALLOW_EXEC: AtomicBool = AtomicBool::new(false);

fn open_streams() -> MutexGuard<'static, Vec<SharedStream>> {
    lock(&OPEN)
}

#[unsafe(no_mangle)]
extern "C" fn TomalesAllowExec(allow: c_short) {
    ALLOW_EXEC.store(allow != 0, Ordering::Relaxed);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RiBegin(name: Token) {
    let name = Some(OsString::from(unsafe { name.text() })).filter(|name| !name.is_empty());
    let name = name.or_else(|| std::env::var_os("TOMALES_RIB")).filter(|name| !name.is_empty());
    CURRENT.set(None);
    match name.map_or_else(renderer, writer) {
        Ok(output) => {
            let stream = Stream::new(output, Heritage { brood: Brood::holding(), ..Heritage::default() });
            open_streams().push(stream.clone());
            CURRENT.set(Some(stream));
        }
        Err(fault) => fault.raise(),
    }
}

fn renderer() -> Result<Output, Fault> {
    let (sender, messages) = mpsc::channel();
    let log = Log::with_listener(move |message| drop(sender.send(message.clone())));
    let overrides = Overrides {
        allow_exec: ALLOW_EXEC.load(Ordering::Relaxed),
        loader: Some(crate::load),
        printer: Some(Arc::new(|text| drop(io::stdout().write_all(text.as_bytes())))),
        ..Overrides::default()
    };
    let renderer = Renderer::new(Settings { overrides, ..Settings::default() }, log);
    let renderer = renderer.map_err(|error| Fault(Code::System, error))?;
    Ok(Output::Renderer(Box::new(renderer.begin(&() as &dyn Observer, &Cancel::default())), messages))
}

fn writer(name: OsString) -> Result<Output, Fault> {
    let output: Box<dyn Write + Send> = if name == "-" || name == "stdout" {
        Box::new(io::stdout())
    } else {
        Box::new(File::create(&name).map_err(|cause| {
            Fault(Code::NoFile, Diagnostic::error(format!("cannot write `{}`: {cause}", name.display())))
        })?)
    };
    Ok(Output::Rib(RibWriter::new(output, Encoding::Text)))
}

pub fn unwritable(cause: io::Error) -> Fault {
    Fault(Code::System, Diagnostic::error(format!("cannot write the RIB stream: {cause}")))
}

#[unsafe(no_mangle)]
extern "C" fn RiEnd() {
    let ended = with_stream(|stream| match stream.output {
        Output::Reply(_) => Err(Fault(Code::Nesting, Diagnostic::error("a procedural cannot call RiEnd"))),
        _ => Ok((
            std::mem::replace(&mut stream.output, Output::Reply(Vec::new())),
            [Some(stream.heritage.brood.clone()), stream.outer_brood.take()],
        )),
    });
    let (Some((output, broods)), Some(current)) = (ended, CURRENT.with_borrow(Clone::clone)) else { return };
    open_streams().retain(|stream| !Arc::ptr_eq(stream, &current));
    CURRENT.set(None);
    let faults: Vec<Fault> = match output {
        Output::Renderer(session, messages) => {
            session.finish();
            messages.try_iter().map(|message| Fault(Code::Nesting, message)).collect()
        }
        Output::Rib(writer) => writer.finish().err().map(unwritable).into_iter().collect(),
        Output::Reply(_) => Vec::new(),
    };
    broods.iter().flatten().for_each(Brood::free);
    faults.into_iter().for_each(Fault::raise);
}

#[unsafe(no_mangle)]
extern "C" fn RiGetContext() -> *const c_void {
    CURRENT
        .with_borrow(|current| current.as_ref().map_or(std::ptr::null(), |stream| Arc::as_ptr(stream).cast()))
}

#[unsafe(no_mangle)]
extern "C" fn RiContext(handle: *const c_void) {
    let found = open_streams().iter().find(|stream| Arc::as_ptr(stream).cast() == handle).cloned();
    if found.is_some() || handle.is_null() {
        CURRENT.set(found);
    } else {
        Fault(Code::BadHandle, Diagnostic::error("RiContext: there is no such context")).raise();
    }
}
