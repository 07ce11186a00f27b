//! What a derived type's components need when an object is made, copied or destroyed.
//!
//! Types nest, and may hold themselves. A list on the heap takes the place of recursion, for which a
//! GPU would have to guess the size of the stack.

use core::ptr::null_mut;

use super::descriptor::{Attribute, Descriptor, Type};
use super::memory;
use super::types::{Category, Component, DerivedType, Genre, TypeCode};
use crate::fault::fatal;

/// Contiguous objects that are still to be visited.
struct Run {
    first: *mut u8,
    count: usize,
    /// Without one, `first` is a block to release.
    ty: Option<&'static DerivedType>,
    /// How far they are from their originals. A copy of the bits is its own.
    to_original: isize,
    next: *mut Run,
}

struct Pending(*mut Run);

impl Pending {
    fn push(
        &mut self,
        first: *mut u8,
        count: usize,
        ty: Option<&'static DerivedType>,
        to_original: isize,
    ) {
        let run = memory::allocate(size_of::<Run>()).cast::<Run>();
        // SAFETY: the block is fresh.
        unsafe { run.write(Run { first, count, ty, to_original, next: self.0 }) };
        self.0 = run;
    }

    fn pop(&mut self) -> Option<Run> {
        let block = core::ptr::NonNull::new(self.0)?;
        // SAFETY: `push` made the block, and it leaves the list here.
        let run = unsafe { block.read() };
        // SAFETY: as above.
        unsafe { memory::release(block.as_ptr().cast()) };
        self.0 = run.next;
        Some(run)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Job {
    Initialize,
    /// Gives each allocatable component its own copy of the original's.
    Copy,
    Destroy,
}

impl Job {
    fn concerns(self, ty: &DerivedType) -> bool {
        if self == Self::Initialize {
            !ty.needs_no_initialization
        } else {
            !ty.needs_no_destruction
        }
    }
}

/// Gives fresh elements their default values.
pub fn initialize(array: Descriptor) {
    for_all(Job::Initialize, array, None)
}

/// After the elements' bits have been copied.
pub fn deepen(array: Descriptor) {
    for_all(Job::Copy, array, None)
}

/// For OpenMP's `private`, after [`initialize`].
pub fn allocate_like(clone: Descriptor, original: Descriptor) {
    for_all(Job::Copy, clone, Some(original))
}

/// Releases the elements' allocatable components.
pub fn destroy(array: Descriptor) {
    for_all(Job::Destroy, array, None)
}

pub fn finalize(array: Descriptor) {
    refuse_finalizer(array.derived().filter(|_| array.is_allocated()));
}

fn refuse_finalizer(ty: Option<&DerivedType>) {
    if ty.is_some_and(|it| !it.has_no_finalizer) {
        fatal!("a `final` procedure cannot be called on a device; call it by name")
    }
}

#[inline(always)]
fn for_all(job: Job, array: Descriptor, original: Option<Descriptor>) {
    if let Some(ty) = array.derived().filter(|it| array.is_allocated() && job.concerns(it)) {
        walk(job, array, ty, original);
    }
}

#[unsafe(link_section = "devicertl.noinline")]
fn walk(job: Job, array: Descriptor, ty: &'static DerivedType, original: Option<Descriptor>) {
    let mut pending = Pending(null_mut());
    for index in 0..array.count() {
        let first = array.element(index).address();
        let to_original = original.map_or(0, |it| distance(first, it.element(index).address()));
        let mut run = Some(Run { first, count: 1, ty: Some(ty), to_original, next: null_mut() });
        while let Some(Run { first, count, ty, to_original, .. }) = run {
            match ty {
                // SAFETY: a run has that many objects of its type.
                Some(ty) => (0..count).for_each(|it| unsafe {
                    visit(job, first.add(it * ty.bytes), ty, to_original, &mut pending)
                }),
                // SAFETY: the objects in the block were pushed after it, and so are done.
                None => unsafe { memory::release(first) },
            }
            run = pending.pop();
        }
    }
}

fn distance(from: *mut u8, to: *mut u8) -> isize {
    to.addr().wrapping_sub(from.addr()) as isize
}

/// # Safety
/// `object` has the type `ty`, and so has its original.
unsafe fn visit(
    job: Job,
    object: *mut u8,
    ty: &'static DerivedType,
    to_original: isize,
    pending: &mut Pending,
) {
    for component in ty.components() {
        let place = object.wrapping_add(component.offset);
        let inner = component.derived().filter(|it| job.concerns(it));
        // SAFETY: the tables say what is at each offset, and how large its default value is.
        unsafe {
            match (component.genre, job) {
                (Genre::DATA, Job::Initialize) if !component.initial.is_null() => place
                    .copy_from(component.initial, component.element_bytes() * component.count()),
                (Genre::DATA, _) if inner.is_some() => {
                    pending.push(place, component.count(), inner, to_original)
                }
                (Genre::DATA, _) => {}
                (Genre::POINTER, Job::Initialize) if !component.initial.is_null() => {
                    Descriptor::at(place)
                        .become_copy_of(Descriptor::at(component.initial.cast_mut()))
                }
                (Genre::POINTER, Job::Initialize) => Descriptor::at(place).establish(
                    type_of(component),
                    component.rank,
                    Attribute::Pointer,
                ),
                (Genre::POINTER, _) => {}
                (Genre::ALLOCATABLE, Job::Initialize) => Descriptor::at(place).establish(
                    type_of(component),
                    component.rank,
                    Attribute::Allocatable,
                ),
                (Genre::ALLOCATABLE, _) => {
                    let original = Descriptor::at(place.wrapping_offset(to_original));
                    visit_allocatable(job, Descriptor::at(place), original, component, pending)
                }
                _ => fatal!("a derived type with length parameters cannot be used on a device"),
            }
        }
    }
    for procedure in ty.procedures().iter().filter(|_| job == Job::Initialize) {
        // SAFETY: the tables say that a procedure pointer is there.
        unsafe { object.add(procedure.offset).cast::<*const ()>().write(procedure.initial) }
    }
}

fn visit_allocatable(
    job: Job,
    array: Descriptor,
    original: Descriptor,
    component: &'static Component,
    pending: &mut Pending,
) {
    let (old, count, bytes) = (original.base(), original.count(), original.ty().bytes);
    if old.is_null() {
        return;
    }
    // The declared type's tables are on the device even if the object came from the host.
    let declared = component.derived().filter(|it| it.bytes == bytes);
    let ty = declared.or_else(|| original.derived());
    let inner = ty.filter(|it| job.concerns(it));
    if job == Job::Destroy {
        refuse_finalizer(ty);
        array.disassociate();
        pending.push(old, 0, None, 0);
    } else {
        array.refer_to(original);
        array.allocate();
        // SAFETY: an allocatable is contiguous, and the two have one size.
        unsafe { array.base().copy_from_nonoverlapping(old, count * bytes) };
    }
    if inner.is_some() {
        pending.push(if job == Job::Destroy { old } else { array.base() }, count, inner, 0);
    }
}

fn type_of(component: &Component) -> Type {
    match (component.category, component.derived()) {
        (_, Some(derived)) => Type::derived(derived),
        // It is `class(*)`.
        (Category::Derived, None) => Type::intrinsic(TypeCode::DERIVED, 0),
        (other, None) => {
            Type::intrinsic(TypeCode::of(other, component.kind.into()), component.element_bytes())
        }
    }
}
