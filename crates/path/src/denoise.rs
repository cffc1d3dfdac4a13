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
        pub struct Denoiser {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Denoiser {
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

impl Denoiser {
    pub fn load() -> Result<Self, Error> {
        let mut causes = Vec::new();
        for file in candidates() {
            // SAFETY: the user's environment names the library, never a scene.
            match unsafe { Library::new(&file) }.and_then(Self::of) {
                Ok(denoiser) => return Ok(denoiser),
                Err(cause) => causes.push(cause.to_string()),
            }
        }
        Err(Error::NoDenoiser(causes.join("; ")))
    }

    /// `planes` are colour, alpha, albedo and normal, in rows of `width`. The colour is replaced.
    pub fn run(&self, planes: &mut [Vec<f32>], width: usize) -> Result<(), Error> {
        let pixels = planes[0].len();
        let interleave = |first: usize| {
            (0..pixels).flat_map(|pixel| [0, 1, 2].map(|at| planes[first + at][pixel])).collect()
        };
        let mut images: [Vec<f32>; 4] = [0, ALBEDO, NORMAL, 0].map(interleave);
        let mut message = std::ptr::null();
        // SAFETY: each image holds `pixels` triples and outlives the filter. The library takes null
        // handles as errors, and its message stays valid until the device's next call.
        let failure = unsafe {
            let device = (self.new_device)(CPU_DEVICE);
            if !device.is_null() {
                (self.set_device_int)(device, c"numThreads".as_ptr(), rayon::current_num_threads() as c_int);
                (self.set_device_int)(device, c"setAffinity".as_ptr(), 0);
                (self.commit_device)(device);
                let filter = (self.new_filter)(device, c"RT".as_ptr());
                for (name, image) in [c"color", c"albedo", c"normal", c"output"].into_iter().zip(&mut images)
                {
                    (self.set_image)(
                        filter,
                        name.as_ptr(),
                        image.as_mut_ptr().cast(),
                        THREE_FLOATS,
                        width,
                        pixels / width,
                        0,
                        0,
                        0,
                    );
                }
                (self.set_bool)(filter, c"hdr".as_ptr(), true);
                (self.commit_filter)(filter);
                (self.execute_filter)(filter);
                (self.release_filter)(filter);
            }
            let has_failed = (self.take_error)(device, &raw mut message) != 0 || device.is_null();
            let text = if message.is_null() { c"it has no device" } else { CStr::from_ptr(message) };
            let failure = has_failed.then(|| text.to_string_lossy().into_owned());
            if !device.is_null() {
                (self.release_device)(device);
            }
            failure
        };
        failure.map_or(Ok(()), |cause| Err(Error::Denoise(cause)))?;
        for (channel, plane) in planes[..3].iter_mut().enumerate() {
            *plane = images[3].iter().skip(channel).step_by(3).copied().collect();
        }
        Ok(())
    }
}
