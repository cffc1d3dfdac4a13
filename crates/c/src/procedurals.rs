//! Procedurals that are C functions: a program's own, and those of `DynamicLoad` libraries.
//!
//! Such code is rarely ready for threads, so only one function runs at a time. Its calls are kept, and
//! the graphics state carries them out afterwards.

use std::collections::HashMap;
use std::ffi::{CString, c_void};
use std::path::Path;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Arc, Mutex};

use libloading::Library;
use tomales_diagnostics::lock;
use tomales_render::{Diagnostic, Log};
use tomales_scene::ri::{Request, RequestKind};
use tomales_scene::{Call, Conventions, Generator};

use crate::arguments::{Floats, Token, array};
use crate::errors::{Code, Fault};
use crate::parameters::{List, ONE};
use crate::stream::{CURRENT, Heritage, Output, Stream, send, with_stream};

type Subdivide = unsafe extern "C" fn(*mut c_void, f32);
type Free = unsafe extern "C" fn(*mut c_void);

const RI_INFINITY: f32 = 1e38;
const EVERYWHERE: [f32; 6] =
    [-RI_INFINITY, RI_INFINITY, -RI_INFINITY, RI_INFINITY, -RI_INFINITY, RI_INFINITY];
const DEEPEST_NESTING: usize = 64;

/// The procedurals that RIB can name, and how many strings the data of each has.
const STANDARD: [(Subdivide, &str, usize); 3] = [
    (RiProcDelayedReadArchive, "DelayedReadArchive", 1),
    (RiProcRunProgram, "RunProgram", 2),
    (RiProcDynamicLoad, "DynamicLoad", 2),
];

static FOREIGN_CODE: Mutex<()> = Mutex::new(());

struct Callback {
    data: AtomicPtr<c_void>,
    subdivide: Subdivide,
    free: Mutex<Option<Free>>,
    heritage: Heritage,
    /// A library's data may point into the string that it was made from.
    _source: Option<CString>,
    /// By the bits of the detail.
    replies: Mutex<HashMap<u32, Arc<[Call]>>>,
}

impl Callback {
    fn new(
        data: *mut c_void,
        subdivide: Subdivide,
        free: Option<Free>,
        heritage: Heritage,
        _source: Option<CString>,
    ) -> Arc<Self> {
        Arc::new(Self {
            data: data.into(),
            subdivide,
            free: free.into(),
            heritage,
            _source,
            replies: Mutex::default(),
        })
    }

    fn free(&self) {
        let mut free = lock(&self.free);
        if let Some(free) = free.take() {
            let _turn = lock(&FOREIGN_CODE);
            unsafe { free(self.data.load(Ordering::Relaxed)) }
        }
    }
}

impl Drop for Callback {
    fn drop(&mut self) {
        // The data of those inside may point into this one's.
        lock(&self.replies).clear();
        self.free();
    }
}

impl Generator for Callback {
    fn calls(&self, detail: f32, log: &Log) -> Arc<[Call]> {
        let ask = || {
            let reply = Stream::new(Output::Reply(Vec::new()), self.heritage.clone());
            let outer = CURRENT.replace(Some(reply.clone()));
            let turn = lock(&FOREIGN_CODE);
            unsafe { (self.subdivide)(self.data.load(Ordering::Relaxed), detail) };
            drop(turn);
            CURRENT.set(outer);
            let stream = &mut *lock(&reply);
            stream.faults.drain(..).for_each(|fault| log.report(fault.1));
            let Output::Reply(calls) = &mut stream.output else { return Arc::default() };
            std::mem::take(calls).into()
        };
        lock(&self.replies).entry(detail.to_bits()).or_insert_with(ask).clone()
    }
}

/// The procedurals of a world or a stream. A scene is freed in the background, but a program may count
/// on its data being freed when `RiWorldEnd` or `RiEnd` returns. The default holds none, and leaves
/// each to be freed with its scene.
#[derive(Clone, Default)]
pub struct Brood(Option<Arc<Mutex<Vec<Arc<Callback>>>>>);

impl Brood {
    pub fn holding() -> Self {
        Self(Some(Arc::default()))
    }

    pub fn free(&self) {
        let members = self.0.as_deref().map(|members| std::mem::take(&mut *lock(members)));
        members.iter().flatten().rev().for_each(|callback| callback.free());
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RiProcedural(
    data: *mut c_void,
    bound: Floats<6>,
    subdivide: Option<Subdivide>,
    free: Option<Free>,
) {
    let checked = with_stream(|stream| {
        let missing = || Fault(Code::MissingData, Diagnostic::error("RiProcedural needs a function"));
        let bound: [f32; 6] = unsafe { array(bound.0, 6) }?.try_into().unwrap_or_default();
        Ok((subdivide.ok_or_else(missing)?, bound, matches!(stream.output, Output::Rib(_))))
    });
    if let Some((subdivide, bound, writes_rib)) = checked {
        match STANDARD.iter().position(|standard| std::ptr::fn_addr_eq(standard.0, subdivide)) {
            Some(index) => unsafe { standard(index, data, bound) },
            None if writes_rib => unsafe { expand_now(data, subdivide) },
            None => return keep(data, subdivide, free, bound),
        }
    }
    free.inspect(|free| unsafe { free(data) });
}

fn keep(data: *mut c_void, subdivide: Subdivide, free: Option<Free>, bound: [f32; 6]) {
    with_stream(|stream| {
        let callback = Callback::new(data, subdivide, free, stream.heritage.clone(), None);
        stream.heritage.brood.0.as_deref().inspect(|members| lock(members).push(callback.clone()));
        match &mut stream.output {
            Output::Renderer(session, _) => {
                let outcome = session.procedural(callback, bound);
                stream.collect(Code::Consistency, outcome);
            }
            Output::Reply(calls) => calls.push(Call::Procedural(callback, bound)),
            Output::Rib(_) => {}
        }
        Ok(())
    });
}

/// RIB cannot hold a function, so its calls are written in its place.
unsafe fn expand_now(data: *mut c_void, subdivide: Subdivide) {
    let entered = with_stream(|stream| {
        if stream.is_runaway {
            return Ok(false);
        }
        if stream.depth == DEEPEST_NESTING {
            stream.is_runaway = true;
            let error =
                Diagnostic::error(format!("procedurals nest deeper than the limit of {DEEPEST_NESTING}"));
            return Err(Fault(
                Code::Limit,
                error.with_note("when RIB is written, the detail is RI_INFINITY"),
            ));
        }
        stream.depth += 1;
        stream.request(Request::AttributeBegin).map(|()| true)
    });
    if entered == Some(true) {
        unsafe { subdivide(data, RI_INFINITY) };
        with_stream(|stream| {
            stream.depth = stream.depth.saturating_sub(1);
            stream.is_runaway &= stream.depth > 0;
            stream.request(Request::AttributeEnd)
        });
    }
}

unsafe fn standard(index: usize, data: *mut c_void, bound: [f32; 6]) {
    let (_, name, strings) = STANDARD[index];
    unsafe {
        send(RequestKind::Procedural, List::EMPTY, |values| {
            values.list.push_back(name.into());
            values.strings(data.cast(), strings)?;
            values.list.push_back(bound.into());
            Ok(ONE)
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RiProcDelayedReadArchive(data: *mut c_void, _detail: f32) {
    unsafe { standard(0, data, EVERYWHERE) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RiProcRunProgram(data: *mut c_void, _detail: f32) {
    unsafe { standard(1, data, EVERYWHERE) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RiProcDynamicLoad(data: *mut c_void, _detail: f32) {
    unsafe { standard(2, data, EVERYWHERE) }
}

/// The [`Loader`](tomales_scene::Loader) for `DynamicLoad`. The library finds the Ri functions among the
/// symbols that the program exports.
pub fn load(path: &Path, data: &str, conventions: Conventions) -> Result<Arc<dyn Generator>, Diagnostic> {
    let failed = |cause: &dyn std::fmt::Display| {
        Diagnostic::error(format!("cannot load `{}`: {cause}", path.display()))
    };
    // Without a folder in its name, a library would be looked for on the system's paths.
    let in_full = std::path::absolute(path).map_err(|cause| failed(&cause))?;
    let text = CString::new(data).map_err(|cause| failed(&cause))?;
    // SAFETY: the user has allowed the scene to run code, and the specification fixes the three signatures.
    // The library is never closed, so its functions stay valid.
    unsafe {
        let library = std::mem::ManuallyDrop::new(open(&in_full).map_err(|cause| failed(&cause))?);
        let functions = || {
            Ok::<_, libloading::Error>((
                *library.get::<unsafe extern "C" fn(Token) -> *mut c_void>(b"ConvertParameters")?,
                *library.get::<Subdivide>(b"Subdivide")?,
                *library.get::<Free>(b"Free")?,
            ))
        };
        let (convert, subdivide, free) = functions().map_err(|cause| failed(&cause))?;
        let turn = lock(&FOREIGN_CODE);
        let data = convert(Token(text.as_ptr()));
        drop(turn);
        // The handles must not hide the scene's own.
        let heritage = Heritage { conventions, handles: 1 << 30, ..Heritage::default() };
        Ok(Callback::new(data, subdivide, Some(free), heritage, Some(text)))
    }
}

/// Binds all symbols now, so that a missing one is an error here and not the end of the process later.
#[cfg(unix)]
unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    use libloading::os::unix;
    unsafe { unix::Library::open(Some(path), unix::RTLD_NOW | unix::RTLD_LOCAL) }.map(Into::into)
}

#[cfg(not(unix))]
unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    unsafe { Library::new(path) }
}
