//! The command's allocator: each thread keeps lists of free blocks, cut from huge pages.
//!
//! Parsing and dicing make millions of small vectors, and often free them on another thread. With
//! the system's allocator, that and its page faults took a quarter of the time of the `city` benchmark.
//!
//! A small block keeps its size for good. Threads swap blocks a batch at a time through a depot, so
//! memory does not pile up with the thread that frees it. A thread that ends gives back all that it holds.
//!
//! It is for Linux alone: on some other systems, the depot's lock would itself allocate.

#![expect(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

/// Blocks never change size, so larger ones, such as those of grids, would strand too much memory.
const LARGEST: usize = 1 << 10;
/// Sizes rise by 16 bytes up to 256, and then by eighths of a power of two.
const CLASSES: usize = 32;
const ALIGNMENT: usize = 16;
const BATCH_BYTES: usize = 16 << 10;
const HUGE_PAGE: usize = 2 << 20;

pub struct Allocator;

impl Allocator {
    /// Has glibc move the ends of its heaps in steps of megabytes. By default each page that a thread's
    /// heap gains costs a system call, which was a tenth of the time of a small frame.
    pub fn prepare() {
        #[cfg(target_env = "gnu")]
        for (setting, bytes) in
            [(libc::M_TOP_PAD, 4 << 20), (libc::M_TRIM_THRESHOLD, 4 << 20), (libc::M_MMAP_THRESHOLD, 1 << 20)]
        {
            // SAFETY: these settings change only when memory is taken from the system and given back.
            unsafe { libc::mallopt(setting, bytes) };
        }
    }
}

/// The first words of a free block.
struct Free {
    next: *mut Free,
    /// Of the first block of a batch in the depot.
    next_batch: *mut Free,
}

/// One thread's blocks of one size.
struct Shelf {
    open: Cell<*mut Free>,
    /// How many more blocks `open` may take. It starts at 0, so a thread's first `dealloc` makes room.
    room: Cell<usize>,
    /// A batch, or null.
    spare: Cell<*mut Free>,
}

struct Depot {
    batches: [*mut Free; CLASSES],
    /// What is left of the newest page.
    fresh: *mut u8,
    room: usize,
}

// SAFETY: the depot alone refers to the blocks that it holds.
unsafe impl Send for Depot {}

static DEPOT: Mutex<Depot> = Mutex::new(Depot { batches: [null_mut(); CLASSES], fresh: null_mut(), room: 0 });

thread_local! {
    // Constant and without a destructor, so using it never allocates, and works until the thread's end.
    static SHELVES: [Shelf; CLASSES] = const {
        [const { Shelf { open: Cell::new(null_mut()), room: Cell::new(0), spare: Cell::new(null_mut()) } }; CLASSES]
    };
    // The standard library keeps its list of destructors without this allocator.
    static JANITOR: Janitor = const { Janitor };
}

/// Empties a thread's shelves when it ends. Those batches may be short, which does no harm: a list is
/// read up to its null, and a count only says when to pass it on.
struct Janitor;

impl Janitor {
    fn engage() {
        // This fails only in a thread's last moments, which then strand what they free.
        let _ = JANITOR.try_with(|_| ());
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        SHELVES.with(|shelves| {
            for (class, shelf) in shelves.iter().enumerate() {
                give_batch(class, shelf.open.replace(null_mut()));
                give_batch(class, shelf.spare.replace(null_mut()));
                shelf.room.set(0);
            }
        });
    }
}

#[inline]
fn class_of(layout: Layout) -> Option<usize> {
    let last = layout.size().wrapping_sub(1);
    let shift = (last | 128).ilog2() as usize - 3;
    (last < LARGEST && layout.align() <= ALIGNMENT).then(|| 8 * (shift - 4) + (last >> shift))
}

const fn size_of_class(class: usize) -> usize {
    if class < 16 { 16 * (class + 1) } else { (9 + class % 8) << (class / 8 + 3) }
}

const BATCH_LENGTHS: [usize; CLASSES] = {
    let (mut lengths, mut class) = ([0; CLASSES], 0);
    while class < CLASSES {
        lengths[class] = 1 + BATCH_BYTES / size_of_class(class);
        class += 1;
    }
    lengths
};

/// Asks for huge pages under a large block, and returns it.
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= HUGE_PAGE && !block.is_null() {
        // From the start of the block's page, so that its mapping stays in one piece and can be moved.
        let before = block.addr() % 4096;
        // SAFETY: the advice changes no contents, and a refusal does no harm.
        unsafe { libc::madvise(block.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE) };
    }
    block
}

/// `batch` is null, or has just been taken off a shelf.
#[cold]
fn give_batch(class: usize, batch: *mut Free) {
    if !batch.is_null() {
        let mut depot = DEPOT.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the batch begins with a free block, which nothing else refers to.
        unsafe { (*batch).next_batch = std::mem::replace(&mut depot.batches[class], batch) };
    }
}

/// Null if memory has run out.
#[cold]
fn take_batch(class: usize) -> *mut Free {
    Janitor::engage();
    let (size, length) = (size_of_class(class), BATCH_LENGTHS[class]);
    let mut depot = DEPOT.lock().unwrap_or_else(PoisonError::into_inner);
    let batch = depot.batches[class];
    if !batch.is_null() {
        // SAFETY: a batch in the depot begins with a free block whose `next_batch` was set.
        depot.batches[class] = unsafe { (*batch).next_batch };
        return batch;
    }
    if depot.room < size * length {
        // SAFETY: the size is not zero, and is a power of two.
        let page = unsafe { System.alloc(Layout::from_size_align_unchecked(HUGE_PAGE, HUGE_PAGE)) };
        if page.is_null() {
            return null_mut();
        }
        (depot.fresh, depot.room) = (advised(page, HUGE_PAGE), HUGE_PAGE);
    }
    let first = depot.fresh;
    (depot.fresh, depot.room) = (first.wrapping_add(size * length), depot.room - size * length);
    drop(depot);
    (0..length).rev().fold(null_mut(), |next, index| {
        let block: *mut Free = first.wrapping_add(index * size).cast();
        // SAFETY: the block is aligned, lies in the page, and has been given to nobody.
        unsafe { (*block).next = next };
        block
    })
}

// SAFETY: a layout always has the same class, whose blocks are large enough and aligned for it. A free
// block is on exactly one list, which is one thread's own or is under the depot's lock.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(class) = class_of(layout) else {
            return advised(unsafe { System.alloc(layout) }, layout.size());
        };
        SHELVES.with(|shelves| {
            let (shelf, mut block) = (&shelves[class], shelves[class].open.get());
            if block.is_null() {
                block = shelf.spare.replace(null_mut());
                block = if block.is_null() { take_batch(class) } else { block };
                if block.is_null() {
                    return null_mut();
                }
                shelf.room.set(0);
            }
            shelf.open.set(unsafe { (*block).next });
            shelf.room.set(shelf.room.get() + 1);
            block.cast()
        })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let Some(class) = class_of(layout) else { return unsafe { System.dealloc(block, layout) } };
        SHELVES.with(|shelves| {
            let shelf = &shelves[class];
            if shelf.room.get() == 0 {
                Janitor::engage();
                give_batch(class, shelf.spare.replace(shelf.open.replace(null_mut())));
                shelf.room.set(BATCH_LENGTHS[class]);
            }
            unsafe { (*block.cast::<Free>()).next = shelf.open.replace(block.cast()) };
            shelf.room.set(shelf.room.get() - 1);
        });
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if class_of(layout).is_none() {
            return advised(unsafe { System.alloc_zeroed(layout) }, layout.size());
        }
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        let new = unsafe { Layout::from_size_align_unchecked(size, old.align()) };
        match (class_of(old), class_of(new)) {
            (None, None) => advised(unsafe { System.realloc(block, old, size) }, size),
            (before, after) if before == after => block,
            _ => unsafe {
                let moved = self.alloc(new);
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, size.min(old.size()));
                    self.dealloc(block, old);
                }
                moved
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[global_allocator]
    static ALLOCATOR: Allocator = Allocator;

    #[test]
    fn every_size_gets_the_smallest_class_that_holds_it() {
        for size in 1..=LARGEST {
            let class = class_of(Layout::array::<u8>(size).unwrap()).unwrap();
            assert!(
                class < CLASSES
                    && size_of_class(class) >= size
                    && size_of_class(class).is_multiple_of(ALIGNMENT)
            );
            assert!(class == 0 || size_of_class(class - 1) < size);
        }
        assert_eq!(class_of(Layout::array::<u8>(LARGEST + 1).unwrap()), None);
        assert_eq!(class_of(Layout::from_size_align(64, 64).unwrap()), None);
    }

    #[test]
    fn threads_that_end_give_their_blocks_back() {
        let use_once = || {
            let block = std::thread::spawn(|| Box::new([0_u8; 900])).join().unwrap();
            let address = block.as_ptr().addr();
            std::thread::spawn(move || drop(block)).join().unwrap();
            address
        };
        let addresses: std::collections::HashSet<_> = (0..500).map(|_| use_once()).collect();
        assert!(addresses.len() < 250, "{}", addresses.len());
    }

    #[test]
    fn blocks_keep_their_contents_as_they_grow_and_pass_between_threads() {
        let (sender, receiver) = std::sync::mpsc::sync_channel::<Vec<usize>>(500);
        let maker = std::thread::spawn(move || {
            for index in 0..20_000 {
                let mut block = vec![index; index % 7];
                block.resize(index * index % 2500, index);
                sender.send(block).unwrap();
            }
        });
        assert!(receiver.iter().enumerate().all(|(index, block)| block == vec![index; index * index % 2500]));
        maker.join().unwrap();
    }
}
