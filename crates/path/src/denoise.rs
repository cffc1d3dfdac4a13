//! Open Image Denoise 2, which is loaded when asked for and so need not be installed otherwise.

#![allow(unsafe_code)]

use std::ffi::{CStr, OsString, c_char, c_int, c_void};
use std::path::PathBuf;

use libloading::Library;

use crate::Error;
use crate::plate::{ALBEDO, NORMAL};

/// Names the library's file, if it is in none of the usual places.
const VARIABLE: &str = "TOMALES_OIDN";
const FILE: &str = if cfg!(windows) {
    "OpenImageDenoise.dll"
} else if cfg!(target_os = "macos") {
    "libOpenImageDenoise.2.dylib"
} else {
    "libOpenImageDenoise.so.2"
};
const CPU_DEVICE: c_int = 1;
const THREE_FLOATS: c_int = 3;

type Handle = *mut c_void;
type Name = *const c_char;

macro_rules! interface {
    ($($field:ident = $symbol:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        struct Interface {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Interface {
            fn of(library: Library) -> Result<Self, libloading::Error> {
                // Its threads outlive its devices, so it is never unloaded.
                let library = std::mem::ManuallyDrop::new(library);
                // SAFETY: the signatures are those of `oidn.h` in version 2.
                Ok(Self { $($field: *unsafe { library.get(stringify!($symbol).as_bytes()) }?,)* })
            }
        }
    };
}

interface! {
    new_device = oidnNewDevice(c_int) -> Handle;
    set_device_int = oidnSetDeviceInt(Handle, Name, c_int);
    commit_device = oidnCommitDevice(Handle);
    take_error = oidnGetDeviceError(Handle, *mut Name) -> c_int;
    release_device = oidnReleaseDevice(Handle);
    new_filter = oidnNewFilter(Handle, Name) -> Handle;
    set_image = oidnSetSharedFilterImage(Handle, Name, *mut c_void, c_int, usize, usize, usize, usize, usize);
    set_bool = oidnSetFilterBool(Handle, Name, bool);
    commit_filter = oidnCommitFilter(Handle);
    execute_filter = oidnExecuteFilter(Handle);
    release_filter = oidnReleaseFilter(Handle);
}

fn candidates() -> Vec<OsString> {
    if let Some(file) = std::env::var_os(VARIABLE) {
        return vec![file];
    }
    let folder = if cfg!(windows) { "Library/bin" } else { "lib" };
    let in_conda =
        std::env::var_os("CONDA_PREFIX").map(|prefix| PathBuf::from(prefix).join(folder).join(FILE).into());
    in_conda.into_iter().chain([FILE.into()]).collect()
}

impl Interface {
    fn load() -> Result<Self, String> {
        let mut causes = Vec::new();
        for file in candidates() {
            // SAFETY: the user's environment names the library, never a scene.
            match unsafe { Library::new(&file) }.and_then(Self::of) {
                Ok(interface) => return Ok(interface),
                Err(cause) => causes.push(cause.to_string()),
            }
        }
        Err(causes.join("; "))
    }
}

pub struct Denoiser {
    library: Interface,
    /// Null only while `load` fails.
    device: Handle,
}

impl Denoiser {
    /// Starts the device too. It is in a further library, whose failure must not wait until the frame is done.
    pub fn load() -> Result<Self, Error> {
        let library = Interface::load().map_err(Error::NoDenoiser)?;
        // SAFETY: any kind of device may be asked for, and only one that exists is used.
        let device = unsafe {
            let device = (library.new_device)(CPU_DEVICE);
            if !device.is_null() {
                (library.set_device_int)(
                    device,
                    c"numThreads".as_ptr(),
                    rayon::current_num_threads() as c_int,
                );
                (library.set_device_int)(device, c"setAffinity".as_ptr(), 0);
                (library.commit_device)(device);
            }
            device
        };
        let denoiser = Self { library, device };
        denoiser.check().map_err(Error::NoDenoiser)?;
        Ok(denoiser)
    }

    /// Takes the error of the calls so far, if there was one.
    fn check(&self) -> Result<(), String> {
        let mut message = std::ptr::null();
        // SAFETY: a null device gives the thread's own error. The message stays valid until the next call.
        unsafe {
            if (self.library.take_error)(self.device, &raw mut message) == 0 && !self.device.is_null() {
                return Ok(());
            }
            let text = if message.is_null() { c"it has no device" } else { CStr::from_ptr(message) };
            Err(text.to_string_lossy().into_owned())
        }
    }

    /// `planes` are colour, alpha, albedo and normal, in rows of `width`. The colour is replaced.
    pub fn run(&self, planes: &mut [Vec<f32>], width: usize) -> Result<(), Error> {
        let (library, pixels) = (&self.library, planes[0].len());
        let interleave = |first: usize| {
            (0..pixels).flat_map(|pixel| [0, 1, 2].map(|at| planes[first + at][pixel])).collect()
        };
        let mut images: [Vec<f32>; 4] = [0, ALBEDO, NORMAL, 0].map(interleave);
        // SAFETY: each image holds `pixels` triples and outlives the filter. The library takes a null
        // filter as an error.
        unsafe {
            let filter = (library.new_filter)(self.device, c"RT".as_ptr());
            for (name, image) in [c"color", c"albedo", c"normal", c"output"].into_iter().zip(&mut images) {
                let (name, floats) = (name.as_ptr(), image.as_mut_ptr().cast());
                (library.set_image)(filter, name, floats, THREE_FLOATS, width, pixels / width, 0, 0, 0);
            }
            (library.set_bool)(filter, c"hdr".as_ptr(), true);
            (library.commit_filter)(filter);
            (library.execute_filter)(filter);
            (library.release_filter)(filter);
        }
        self.check().map_err(Error::Denoise)?;
        for (channel, plane) in planes[..3].iter_mut().enumerate() {
            *plane = images[3].iter().skip(channel).step_by(3).copied().collect();
        }
        Ok(())
    }
}

impl Drop for Denoiser {
    fn drop(&mut self) {
        if !self.device.is_null() {
            // SAFETY: the device is this denoiser's alone, and its filters have been released.
            unsafe { (self.library.release_device)(self.device) }
        }
    }
}
