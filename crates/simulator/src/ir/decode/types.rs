//! How values of each type are spread over registers.

use crate::{
    arithmetic::Scalar,
    device::memory::window_of_space,
    ir::{
        plain::{Program, Shape, TypeId},
        unsupported::{Decoded, Unsupported},
    },
};

/// The most registers that one value may take.
const MAX_LEAVES: u64 = 1 << 16;

/// The part of a value that one register holds.
#[derive(Clone, Copy)]
pub struct Leaf {
    /// In bytes, from the start of the value in memory.
    pub offset: u64,
    pub bits: u32,
}

pub trait Types {
    fn shape(&self, ty: TypeId) -> &Shape;
    fn size(&self, ty: TypeId) -> u64;

    /// A vector's element and length. Any other type is its own one element.
    fn elements(&self, ty: TypeId) -> (TypeId, usize) {
        match *self.shape(ty) {
            Shape::Vector { element, length } => (element, length),
            _ => (ty, 1),
        }
    }

    /// The type of each element.
    fn scalar(&self, ty: TypeId) -> Decoded<Scalar> {
        match *self.shape(self.elements(ty).0) {
            Shape::Integer { bits } | Shape::Pointer { bits, .. } => Ok(Scalar::Integer(bits)),
            Shape::Float(format) => Ok(Scalar::Float(format)),
            Shape::Other(ref name) => Err(Unsupported::Type(name.clone())),
            _ => Err(Unsupported::ArithmeticOnStructure),
        }
    }

    /// What turns a pointer of this type into a flat one.
    fn window(&self, ty: TypeId) -> u64 {
        match *self.shape(self.elements(ty).0) {
            Shape::Pointer { space, .. } => window_of_space(space),
            _ => 0,
        }
    }

    /// The offset and the type of one part of a structure, an array or a vector.
    fn part(&self, ty: TypeId, index: usize) -> Option<(u64, TypeId)> {
        match *self.shape(ty) {
            Shape::Struct(ref fields) => fields.get(index).copied(),
            Shape::Array { element, length } | Shape::Vector { element, length } => {
                (index < length).then(|| (index as u64 * self.size(element), element))
            }
            _ => None,
        }
    }

    /// How many registers a value takes. A type that the interpreter lacks takes none.
    fn width(&self, ty: TypeId) -> usize {
        match *self.shape(ty) {
            Shape::Struct(ref fields) => fields.iter().map(|&(_, field)| self.width(field)).sum(),
            Shape::Array { element, length } | Shape::Vector { element, length } => {
                self.width(element).saturating_mul(length).min(MAX_LEAVES as usize)
            }
            _ => self.scalar(ty).map_or(0, Scalar::limbs),
        }
    }

    fn leaves(&self, ty: TypeId) -> Decoded<Vec<Leaf>> {
        if self.size(ty) >= MAX_LEAVES {
            return Err(Unsupported::LargeValue(MAX_LEAVES));
        }
        let mut leaves = Vec::new();
        match self.shape(ty) {
            Shape::Void => {}
            Shape::Struct(_) | Shape::Array { .. } | Shape::Vector { .. } => {
                for (start, part) in (0..).map_while(|index| self.part(ty, index)) {
                    let moved = |leaf: Leaf| Leaf { offset: start + leaf.offset, ..leaf };
                    leaves.extend(self.leaves(part)?.into_iter().map(moved));
                }
            }
            _ => {
                let bits = self.scalar(ty)?.bits();
                let limb =
                    |first| Leaf { offset: u64::from(first / 8), bits: 64.min(bits - first) };
                leaves.extend((0..bits).step_by(64).map(limb));
            }
        }
        Ok(leaves)
    }

    /// The leaves of a value that is loaded or stored.
    fn stored_leaves(&self, ty: TypeId) -> Decoded<Vec<Leaf>> {
        let (element, length) = self.elements(ty);
        if length > 1 && u64::from(self.scalar(ty)?.bits()) != self.size(element) * 8 {
            return Err(Unsupported::PackedVector);
        }
        self.leaves(ty)
    }
}

impl Types for Program {
    fn shape(&self, ty: TypeId) -> &Shape {
        &self.types[ty].shape
    }

    fn size(&self, ty: TypeId) -> u64 {
        self.types[ty].size
    }
}
