//! Locking that outlasts a panic on another thread.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// The panic itself is what gets reported, so the other threads need not add theirs. No lock that is
/// taken this way guards anything that a panic could leave half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
