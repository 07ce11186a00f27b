//! Flang's array descriptor, which is `CFI_cdesc_t` of `ISO_Fortran_binding.h`.

use core::ptr::{NonNull, null_mut};
use core::slice;

use super::element::Element;
use super::memory;
use super::types::{DerivedType, TypeCode};
use crate::fault::fatal;

const VERSION: i32 = 20240719;
/// In `Header::extra`: the address of a derived type's tables follows the dimensions.
const HAS_ADDENDUM: u8 = 1;
const ADDENDUM_BYTES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Attribute {
    Other,
    Pointer,
    Allocatable,
}

#[repr(C)]
struct Header {
    base: *mut u8,
    element_bytes: usize,
    version: i32,
    rank: u8,
    code: TypeCode,
    attribute: Attribute,
    extra: u8,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dimension {
    pub lower_bound: isize,
    pub extent: usize,
    pub stride_bytes: isize,
}

/// What an array's elements are.
#[derive(Clone, Copy)]
pub struct Type {
    pub code: TypeCode,
    pub bytes: usize,
    /// It is the host's address in a descriptor that was mapped, so it is read only where needed.
    pub derived: *const DerivedType,
}

impl Type {
    pub fn derived(derived: &DerivedType) -> Self {
        Self { code: TypeCode::DERIVED, bytes: derived.bytes, derived }
    }

    pub fn intrinsic(code: TypeCode, bytes: usize) -> Self {
        Self { code, bytes, derived: core::ptr::null() }
    }
}

/// The address of a header that is followed by one [`Dimension`] for each of its rank.
///
/// Compiled Fortran makes these, as arguments and components. So each describes valid elements for the
/// call that got it, and no other thread uses what the call's statement changes. One that is to take a
/// result comes with that result's rank and type.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Descriptor(NonNull<Header>);

impl Descriptor {
    /// # Safety
    /// `address` has a descriptor, or room for one that is written before any other use.
    pub unsafe fn at(address: *mut u8) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { NonNull::new_unchecked(address.cast()) })
    }

    pub fn address(self) -> *mut u8 {
        self.0.as_ptr().cast()
    }

    fn header(&self) -> &Header {
        // SAFETY: the methods that write a header hold no such borrow.
        unsafe { &*self.0.as_ptr() }
    }

    fn first_dimension(self) -> *mut Dimension {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    fn addendum(self) -> Option<*mut *const DerivedType> {
        (self.header().extra & HAS_ADDENDUM != 0)
            .then(|| self.first_dimension().wrapping_add(self.rank()).cast())
    }

    pub fn rank(self) -> usize {
        self.header().rank.into()
    }

    pub fn dimensions(&self) -> &[Dimension] {
        // SAFETY: the layout that this type stands for.
        unsafe { slice::from_raw_parts(self.first_dimension(), self.rank()) }
    }

    /// Past its rank, an array has one element along each axis.
    pub fn dimension(self, axis: usize) -> Dimension {
        let single = Dimension { lower_bound: 1, extent: 1, stride_bytes: 0 };
        self.dimensions().get(axis).copied().unwrap_or(single)
    }

    pub fn extent(self, axis: usize) -> usize {
        self.dimension(axis).extent
    }

    /// Null if it is not allocated.
    pub fn base(self) -> *mut u8 {
        self.header().base
    }

    pub fn is_allocated(self) -> bool {
        !self.base().is_null()
    }

    pub fn attribute(self) -> Attribute {
        self.header().attribute
    }

    pub fn ty(self) -> Type {
        // SAFETY: the layout that this type stands for.
        let derived = self.addendum().map_or(core::ptr::null(), |it| unsafe { *it });
        Type { code: self.header().code, bytes: self.header().element_bytes, derived }
    }

    pub fn derived(self) -> Option<&'static DerivedType> {
        // SAFETY: flang's tables are constants. A host's address faults, and gives no wrong value.
        unsafe { self.ty().derived.as_ref() }.filter(|_| self.ty().code == TypeCode::DERIVED)
    }

    /// The size of the descriptor itself.
    pub fn own_bytes(self) -> usize {
        size_of::<Header>()
            + size_of_val(self.dimensions())
            + self.addendum().map_or(0, |_| ADDENDUM_BYTES)
    }

    pub fn count(self) -> usize {
        self.dimensions().iter().map(|dimension| dimension.extent).product()
    }

    /// How many elements lie between two neighbours along `axis`.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn count_before(self, axis: usize) -> usize {
        self.dimensions().iter().take(axis).map(|dimension| dimension.extent).product()
    }

    pub fn has_shape_of(self, other: Self) -> bool {
        self.rank() == other.rank()
            && (0..self.rank()).all(|it| self.extent(it) == other.extent(it))
    }

    /// Whether the first `rank` axes leave no gaps.
    pub fn is_contiguous(self, rank: usize) -> bool {
        let mut expected = self.ty().bytes as isize;
        self.count_before(rank) == 0
            || self.dimensions().iter().take(rank).all(|it| {
                let fits = it.extent == 1 || it.stride_bytes == expected;
                expected = expected.wrapping_mul(it.extent as isize);
                fits
            })
    }

    /// An element, counted from 0 in array element order and round again. A scalar is every element.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn element(self, index: usize) -> Element {
        self.element_inline(index)
    }

    #[inline(always)]
    pub fn element_inline(self, mut index: usize) -> Element {
        let mut address = self.base();
        for dimension in self.dimensions() {
            // A GPU has no instruction for the division.
            let rest = if index < dimension.extent {
                Some(0)
            } else {
                index.checked_div(dimension.extent)
            };
            let Some(rest) = rest else { fatal!("an element of an empty array is needed") };
            address = address.wrapping_offset(
                (index - rest * dimension.extent) as isize * dimension.stride_bytes,
            );
            index = rest;
        }
        // SAFETY: each subscript is within its bounds.
        unsafe { Element::new(address, self.header().code, self.header().element_bytes) }
    }

    /// # Safety
    /// `base` is null, or has the elements that this is to describe.
    pub unsafe fn set_base(self, base: *mut u8) {
        // SAFETY: no borrow of the header is live.
        unsafe { (*self.0.as_ptr()).base = base }
    }

    pub fn disassociate(self) {
        // SAFETY: the base is null.
        unsafe { self.set_base(null_mut()) }
    }

    pub fn set_attribute(self, attribute: Attribute) {
        // SAFETY: no borrow of the header is live.
        unsafe { (*self.0.as_ptr()).attribute = attribute }
    }

    /// It then has no elements, until it is given some.
    pub fn set_type(self, ty: Type) {
        self.disassociate();
        // SAFETY: no borrow is live, and the addendum is there.
        unsafe {
            ((*self.0.as_ptr()).code, (*self.0.as_ptr()).element_bytes) = (ty.code, ty.bytes);
            self.addendum().inspect(|&addendum| addendum.write(ty.derived));
        }
    }

    /// # Safety
    /// If it has a base, that has the elements which it then describes.
    pub unsafe fn set_dimension(self, axis: usize, dimension: Dimension) {
        if axis < self.rank() {
            // SAFETY: it has that axis, and no borrow is live.
            unsafe { self.first_dimension().add(axis).write(dimension) }
        }
    }

    /// An empty dimension starts at 1.
    pub fn set_lower_bound(self, axis: usize, lower_bound: isize) {
        let old = self.dimension(axis);
        let lower_bound = if old.extent == 0 { 1 } else { lower_bound };
        // SAFETY: the elements stay where they are.
        unsafe { self.set_dimension(axis, Dimension { lower_bound, ..old }) }
    }

    /// It then has no elements, until it is given some.
    pub fn set_bounds(self, axis: usize, lower_bound: isize, extent: usize) {
        self.disassociate();
        // SAFETY: it has no base.
        unsafe { self.set_dimension(axis, Dimension { lower_bound, extent, stride_bytes: 0 }) };
        self.set_lower_bound(axis, lower_bound);
    }

    pub fn take_bounds_of(self, other: Self) {
        for (axis, dimension) in other.dimensions().iter().enumerate() {
            self.set_bounds(axis, dimension.lower_bound, dimension.extent);
        }
    }

    /// Has it describe elements from `base` on, each `stride_bytes` after the last.
    ///
    /// # Safety
    /// `base` has as many as its extents say.
    pub unsafe fn lay_out(self, base: *mut u8, mut stride_bytes: isize) {
        for axis in 0..self.rank() {
            let dimension = self.dimension(axis);
            // SAFETY: the caller's promise.
            unsafe { self.set_dimension(axis, Dimension { stride_bytes, ..dimension }) };
            stride_bytes = stride_bytes.wrapping_mul(dimension.extent as isize);
        }
        // SAFETY: the caller's promise.
        unsafe { self.set_base(base) }
    }

    /// Gives it fresh elements and `spare_bytes` after them, unless the heap has no room.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn try_allocate(self, spare_bytes: usize) -> bool {
        let bytes =
            self.dimensions().iter().fold(self.ty().bytes, |all, it| all.saturating_mul(it.extent));
        let block = memory::try_allocate(bytes.saturating_add(spare_bytes));
        // SAFETY: the block is null, or has that many elements.
        unsafe { self.lay_out(block, self.ty().bytes as isize) };
        self.is_allocated()
    }

    pub fn allocate(self) {
        if !self.try_allocate(0) {
            memory::exhausted()
        }
    }

    /// Gives a result its elements, with bounds from 1.
    pub fn allocate_with(self, extent: impl Fn(usize) -> usize) {
        (0..self.rank()).for_each(|axis| self.set_bounds(axis, 1, extent(axis)));
        self.allocate();
    }

    /// Writes an unallocated descriptor over whatever is here.
    ///
    /// # Safety
    /// There is room for one of this rank, with an addendum if the type is derived.
    pub unsafe fn establish(self, ty: Type, rank: u8, attribute: Attribute) {
        let extra = if ty.code == TypeCode::DERIVED { HAS_ADDENDUM } else { 0 };
        let (base, code, element_bytes) = (null_mut(), ty.code, ty.bytes);
        // SAFETY: the caller's promise.
        unsafe {
            self.0.write(Header {
                base,
                element_bytes,
                version: VERSION,
                rank,
                code,
                attribute,
                extra,
            })
        };
        self.set_type(ty);
        (0..self.rank()).for_each(|axis| self.set_bounds(axis, 1, 0));
    }

    /// Writes a copy of `other` over whatever is here.
    ///
    /// # Safety
    /// There is room for it.
    pub unsafe fn become_copy_of(self, other: Self) {
        // SAFETY: the caller's promise, and a descriptor is made of aligned words.
        unsafe {
            self.address().cast::<u64>().copy_from(other.address().cast(), other.own_bytes() / 8)
        }
    }

    /// Has it describe the elements of `other`, which has its rank.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn refer_to(self, other: Self) {
        if self.rank() != other.rank() {
            fatal!("a pointer and its target differ in rank")
        }
        let (base, ty) = (other.base(), other.ty());
        self.set_type(ty);
        // SAFETY: these are the dimensions, the type and the base of `other`.
        unsafe {
            (0..self.rank()).for_each(|axis| self.set_dimension(axis, other.dimension(axis)));
            self.set_base(base);
        }
    }
}
