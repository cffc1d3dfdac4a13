//! Runs the target that `FUZZ_TARGET` names under libFuzzer, with its files in the working directory.
//!
//! A panic does not end the run: the shortest input for each place that panics is kept in `findings`.
//! A hang, a lack of memory or an overflow of the stack does, and leaves its input in `current`.

#![no_main]

use std::backtrace::Backtrace;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::panic::{self, AssertUnwindSafe};
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;
use std::{env, process, thread};

use cpu_time::ProcessTime;
use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};
use tomales_fuzz::scene::Generated;
use tomales_fuzz::{Target, Workshop};
use tomales_math::hash::Stream;

/// In processor time, so that a busy machine makes no false hangs.
const HANG: Duration = Duration::from_secs(10);

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    env::var("FUZZ_TARGET").ok().and_then(|name| Target::named(&name)).expect("FUZZ_TARGET names a target")
});
static WORKSHOP: LazyLock<Workshop> = LazyLock::new(Workshop::default);
static CURRENT: LazyLock<File> = LazyLock::new(|| File::create("current").unwrap());
static LENGTH: LazyLock<Option<Duration>> =
    LazyLock::new(|| env::var("FUZZ_SECONDS").ok()?.parse().map(Duration::from_secs).ok());
static COUNT: AtomicU64 = AtomicU64::new(0);
/// When the input in hand was begun.
static START: Mutex<Option<ProcessTime>> = Mutex::new(None);

fuzz_target!(init: prepare(), |bytes: &[u8]| -> Corpus {
    CURRENT.write_all_at(bytes, 0).and_then(|()| CURRENT.set_len(bytes.len() as u64)).unwrap();
    if env::var("FUZZ_SHOW").is_ok_and(|name| name == "scene") {
        println!("{}", Generated::new(&WORKSHOP, bytes).describe());
    }
    *START.lock().unwrap() = Some(ProcessTime::now());
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| (TARGET.run)(&WORKSHOP, bytes)));
    *START.lock().unwrap() = None;
    let count = COUNT.fetch_add(1, Ordering::Relaxed) + 1;
    if LENGTH.is_some_and(|length| ProcessTime::now().as_duration() > length) {
        eprintln!("ran {count} inputs in {} s of processor time", ProcessTime::now().as_duration().as_secs());
        // libFuzzer takes an exit for a crash, and this signal for a wish to stop.
        Command::new("kill").args(["-USR1", &process::id().to_string()]).status().unwrap();
    }
    if outcome.is_ok_and(|log| !(TARGET.wants_sound && log.has_errors())) { Corpus::Keep } else { Corpus::Reject }
});

fuzz_mutator!(|buffer: &mut [u8], length: usize, most: usize, seed: u32| {
    let mut random = Stream::new(seed);
    if random.below(3) == 0 {
        return fuzzer_mutate(buffer, length, most);
    }
    let mut bytes = buffer[..length].to_vec();
    TARGET.mutate(&mut bytes, &mut random);
    bytes.truncate(most);
    buffer[..bytes.len()].copy_from_slice(&bytes);
    bytes.len()
});

fn prepare() {
    LazyLock::force(&WORKSHOP);
    fs::create_dir_all("findings").unwrap();
    if fs::create_dir("corpus").is_ok() {
        for (index, seed) in TARGET.seeds.iter().enumerate() {
            fs::write(format!("corpus/seed-{index}"), seed).unwrap();
        }
    }
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let finding = format!("findings/panic-{}", place.replace(['/', ':'], "-"));
        let length = |file: &str| fs::metadata(file).map_or(u64::MAX, |file| file.len());
        if length("current") < length(&finding) {
            eprintln!("{panic}\n{}", Backtrace::capture());
            fs::copy("current", finding).unwrap();
        }
    }));
    thread::spawn(|| {
        while START.lock().unwrap().is_none_or(|start| start.elapsed() < HANG) {
            thread::sleep(Duration::from_millis(200));
        }
        eprintln!("hang: an input has taken {HANG:?}");
        process::abort();
    });
}
