//! The handles themselves. Their methods are in the files beside this one.

use std::{iter, marker::PhantomData, ops::Deref};

use inkwell::llvm_sys::prelude::*;

/// A module, seen as values and blocks.
#[derive(Clone, Copy)]
pub struct Ir<'m>(pub(super) LLVMModuleRef, PhantomData<&'m ()>);

/// An instruction, an argument, a constant or a global.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'m>(pub(super) LLVMValueRef, PhantomData<&'m ()>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function<'m>(pub(super) Value<'m>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block<'m>(pub(super) LLVMBasicBlockRef, PhantomData<&'m ()>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type<'m>(pub(super) LLVMTypeRef, PhantomData<&'m ()>);

/// An instruction's place in the source.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location<'m>(pub(super) LLVMMetadataRef, PhantomData<&'m ()>);

impl<'m> Ir<'m> {
    pub(crate) fn new(module: &'m inkwell::module::Module<'_>) -> Self {
        Self(module.as_mut_ptr(), PhantomData)
    }
}

impl Value<'_> {
    pub(super) fn new(raw: LLVMValueRef) -> Self {
        Self::some(raw).expect("LLVM returned a value")
    }

    pub(super) fn some(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw, PhantomData))
    }
}

impl Block<'_> {
    pub(super) fn new(raw: LLVMBasicBlockRef) -> Self {
        assert!(!raw.is_null(), "LLVM returned a block");
        Self(raw, PhantomData)
    }
}

impl Type<'_> {
    pub(super) fn new(raw: LLVMTypeRef) -> Self {
        assert!(!raw.is_null(), "LLVM returned a type");
        Self(raw, PhantomData)
    }
}

impl Location<'_> {
    pub(super) fn some(raw: LLVMMetadataRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw, PhantomData))
    }
}

impl<'m> Deref for Function<'m> {
    type Target = Value<'m>;

    fn deref(&self) -> &Value<'m> {
        &self.0
    }
}

/// Follows one of LLVM's linked lists.
///
/// # Safety
/// `first` is null or a live node, and `next` takes nodes of its kind.
pub(super) unsafe fn chain<T>(
    first: *mut T,
    next: unsafe extern "C" fn(*mut T) -> *mut T,
) -> impl Iterator<Item = *mut T> {
    let live = |node: *mut T| (!node.is_null()).then_some(node);
    // SAFETY: every node of a list is of the kind of the first.
    let nodes: Vec<_> =
        iter::successors(live(first), |&node| live(unsafe { next(node) })).collect();
    nodes.into_iter()
}
