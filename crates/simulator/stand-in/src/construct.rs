//! The construct that a thread is in, and which of its items each allocation is for.
//!
//! libomptarget takes the items in order, and allocates for each that is not present yet. Then come
//! the private arrays, and last what it needs itself.

use std::{
    cell::RefCell,
    mem::ManuallyDrop,
    sync::atomic::{AtomicU64, Ordering::SeqCst},
};

use crate::{
    clauses::{self, Item},
    protocol::{Clause, Construct, Named, Purpose},
    registry::{self, Registry},
};

/// Writing this variable is libomptarget's last step in loading an image.
const DEVICE_ENVIRONMENT: &[u8] = b"__omp_rtl_device_environment";

struct Open {
    construct: Construct,
    items: Items,
    /// What user-defined mappers have made of items.
    components: Items,
    private: Vec<Item>,
}

#[derive(Default)]
struct Items {
    all: Vec<Item>,
    done: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Loading {
    No,
    Begun,
    EndsAt(u64),
}

struct Thread {
    open: Option<Open>,
    loading: Loading,
}

fn with_thread<R>(action: impl FnOnce(&mut Thread) -> R) -> R {
    thread_local! {
        // With no destructor, since libomptarget still calls after those have run.
        static THREAD: RefCell<ManuallyDrop<Thread>> =
            const { RefCell::new(ManuallyDrop::new(Thread { open: None, loading: Loading::No })) };
    }
    THREAD.with_borrow_mut(|thread| action(thread))
}

pub fn within<R>(place: Option<String>, items: Vec<Item>, call: impl FnOnce() -> R) -> R {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    let open = Open {
        construct: Construct { number: COUNT.fetch_add(1, SeqCst), place },
        private: items.iter().copied().filter(Item::is_private).collect(),
        items: Items { all: items, done: 0 },
        components: Items::default(),
    };
    let outer = with_thread(|thread| thread.open.replace(open));
    let result = call();
    with_thread(|thread| *thread = Thread { open: outer, loading: Loading::No });
    result
}

pub fn add_component(item: Item) {
    with_thread(|thread| thread.open.iter_mut().for_each(|open| open.components.all.push(item)));
}

pub fn current() -> Option<Construct> {
    with_thread(|thread| Some(thread.open.as_ref()?.construct.clone()))
}

pub fn pointers() -> Vec<Named> {
    let named = |item: &Item| Some(Named { name: item.text.variable()?.0, address: item.start });
    with_thread(|thread| {
        let items = thread.open.iter().flat_map(|open| &open.items.all);
        let pointers = items.filter(|item| item.is_bare_pointer()).filter_map(named);
        pointers.filter(|pointer| pointer.name != "unknown").collect()
    })
}

pub fn note_load() {
    with_thread(|thread| thread.loading = Loading::Begun);
}

pub fn note_symbol(name: &[u8], address: Option<u64>) {
    if name == DEVICE_ENVIRONMENT {
        with_thread(|thread| thread.loading = address.map_or(Loading::No, Loading::EndsAt));
    }
}

pub fn note_copy(to: u64) {
    with_thread(|thread| {
        if thread.loading == Loading::EndsAt(to) {
            thread.loading = Loading::No;
        }
    });
}

pub fn purpose(device: u32, bytes: u64) -> Purpose {
    let registry = registry::lock();
    with_thread(|thread| match &mut thread.open {
        _ if thread.loading != Loading::No || !registry.is_preloaded => Purpose::Runtime,
        None => Purpose::Explicit,
        Some(open) => {
            let mut lists = [&mut open.components, &mut open.items].into_iter();
            match lists.find_map(|list| list.take(&open.construct, &registry, device, bytes)) {
                Some(clause) => Purpose::Mapped { clause },
                None => take_private(&mut open.private, bytes).unwrap_or(Purpose::Runtime),
            }
        }
    })
}

impl Items {
    fn take(
        &mut self,
        by: &Construct,
        registry: &Registry,
        device: u32,
        bytes: u64,
    ) -> Option<Clause> {
        let fits = |item: &Item| {
            item.is_mapped(registry.is_unified)
                && [0, item.member_padding()].contains(&bytes.wrapping_sub(item.bytes))
                && !registry.is_present(device, item.range())
        };
        let index = self.done + self.all[self.done..].iter().position(fits)?;
        self.done = index + 1;
        Some(Clause {
            construct: by.clone(),
            name: clauses::name(&self.all, index),
            map_type: clauses::map_type(&self.all, index),
            host: self.all[index].start,
            padding: bytes - self.all[index].bytes,
        })
    }
}

fn take_private(items: &mut Vec<Item>, bytes: u64) -> Option<Purpose> {
    let taken = match items.iter().position(|item| !item.is_packed()) {
        Some(index) => vec![items.remove(index)],
        None => std::mem::take(items),
    };
    let names = Vec::from_iter((0..taken.len()).filter_map(|index| clauses::name(&taken, index)));
    let needed: u64 = taken.iter().map(|item| item.bytes).sum();
    let name = (!names.is_empty()).then(|| names.join(", "));
    (1..=bytes).contains(&needed).then_some(Purpose::Private { name })
}
