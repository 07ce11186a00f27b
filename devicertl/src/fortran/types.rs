//! How flang describes types at run time: a code for each intrinsic one, and tables for a derived one.

use core::slice;

use crate::fault::fatal;

/// `CFI_type_t` of `ISO_Fortran_binding.h`.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct TypeCode(i8);

/// In flang's order.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Category {
    Integer,
    Unsigned,
    Real,
    Complex,
    Character,
    Logical,
    Derived,
}

impl TypeCode {
    pub const DERIVED: Self = Self(42);
    /// That of `class(*)` while it has no value.
    pub const NONE: Self = Self(-1);

    pub fn of(category: Category, kind: usize) -> Self {
        let doublings = kind.trailing_zeros() as i8;
        Self(match (category, kind) {
            (Category::Integer, _) => 7 + doublings,
            (Category::Unsigned, _) => 45 + doublings,
            (Category::Real, 4 | 8) => 25 + doublings,
            (Category::Complex, 4 | 8) => 32 + doublings,
            (Category::Character, 1) => 40,
            (Category::Character, _) => 42 + doublings,
            (Category::Logical, 1) => 39,
            (Category::Logical, _) => 12 + doublings,
            (Category::Derived, _) => 42,
            _ => fatal!("Fortran's library on a device has only reals of kinds 4 and 8"),
        })
    }

    /// `Derived` stands for every type that is only copied here, such as `real(2)`.
    pub fn category(self) -> Category {
        match self.0 {
            7..=10 => Category::Integer,
            27 | 28 => Category::Real,
            34 | 35 => Category::Complex,
            40 | 43 | 44 => Category::Character,
            39 | 13..=15 => Category::Logical,
            _ => Category::Derived,
        }
    }

    /// The bytes of one character.
    pub fn character_kind(self) -> usize {
        if self.0 > 42 { 1 << (self.0 - 42) } else { 1 }
    }
}

impl Category {
    pub const ALL: [Self; 7] = [
        Self::Integer,
        Self::Unsigned,
        Self::Real,
        Self::Complex,
        Self::Character,
        Self::Logical,
        Self::Derived,
    ];

    /// The size of a value of this intrinsic type, or of one character.
    pub fn bytes(self, kind: usize) -> usize {
        if self == Self::Complex { 2 * kind } else { kind }
    }
}

/// The descriptor of a contiguous table, with its addendum.
#[repr(C)]
struct Table<T, const RANK: usize> {
    first: *const T,
    _header: [u64; 2],
    bounds: [[usize; 3]; RANK],
    _addendum: [u64; 2],
}

impl<T, const RANK: usize> Table<T, RANK> {
    fn rows(&self) -> &[T] {
        let count = self.bounds.iter().map(|[_, extent, _]| extent).product();
        // SAFETY: flang made the table, as a constant.
        if self.first.is_null() { &[] } else { unsafe { slice::from_raw_parts(self.first, count) } }
    }
}

/// `derivedtype` of flang's module `__fortran_type_info`.
#[repr(C)]
pub struct DerivedType {
    _bindings_and_name: [u64; 11],
    pub bytes: usize,
    _parameters: [u64; 17],
    components: Table<Component, 1>,
    procedures: Table<Procedure, 1>,
    _special_procedures: Table<(), 1>,
    _special_set: u32,
    has_parent: bool,
    pub needs_no_initialization: bool,
    pub needs_no_destruction: bool,
    pub has_no_finalizer: bool,
    pub has_no_defined_assignment: bool,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Genre(u8);

impl Genre {
    pub const DATA: Self = Self(1);
    pub const POINTER: Self = Self(2);
    pub const ALLOCATABLE: Self = Self(3);
}

#[repr(C)]
struct Length {
    _genre: u64,
    value: isize,
}

#[repr(C)]
pub struct Component {
    _name: [u64; 3],
    pub genre: Genre,
    pub category: Category,
    pub kind: u8,
    pub rank: u8,
    pub offset: usize,
    characters: Length,
    derived: Table<DerivedType, 0>,
    _lengths: Table<Length, 1>,
    bounds: Table<Length, 2>,
    /// Its default value, or null.
    pub initial: *const u8,
}

/// A component that is a procedure pointer.
#[repr(C)]
pub struct Procedure {
    _name: [u64; 3],
    pub offset: usize,
    pub initial: *const (),
}

impl DerivedType {
    pub fn components(&self) -> &[Component] {
        self.components.rows()
    }

    pub fn procedures(&self) -> &[Procedure] {
        self.procedures.rows()
    }

    /// A type extends itself too.
    pub fn extends(&self, ancestor: &Self) -> bool {
        let mut line = core::iter::successors(Some(self), |it| {
            it.components().first().filter(|_| it.has_parent)?.derived()
        });
        line.any(|it| core::ptr::eq(it, ancestor))
    }
}

impl Component {
    pub fn derived(&self) -> Option<&DerivedType> {
        self.derived.rows().first()
    }

    pub fn element_bytes(&self) -> usize {
        match self.category {
            Category::Derived => self.derived().map_or(0, |it| it.bytes),
            Category::Character => usize::from(self.kind) * self.characters.value.max(0) as usize,
            other => other.bytes(self.kind.into()),
        }
    }

    /// The elements of one that lies in its object.
    pub fn count(&self) -> usize {
        let (bounds, _) = self.bounds.rows().as_chunks();
        bounds
            .iter()
            .map(|[lower, upper]| (upper.value - lower.value + 1).max(0) as usize)
            .product()
    }
}

const _: () = assert!(
    core::mem::offset_of!(DerivedType, has_parent) == 428
        && core::mem::offset_of!(Component, initial) == 248
);
