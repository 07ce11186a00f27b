//! Untyped handles for matching and editing instructions.
//!
//! inkwell gives each kind of value its own type and panics on the kinds it does not know, which
//! suits building a module but not walking one that a user wrote.

/// Calls LLVM's C API.
macro_rules! ffi {
    ($call:expr) => {
        // SAFETY: every handle borrows its module, so it is live unless it has been erased, and
        // `erase` ends the use of a handle. Each method checks the kind of value that its call needs.
        unsafe { $call }
    };
}

mod block;
mod builder;
mod memory;
mod symbol;
mod value;

use std::{ffi::CString, iter, marker::PhantomData};

pub use inkwell::llvm_sys::{LLVMAtomicRMWBinOp as AtomicOp, LLVMOpcode as Opcode};
use inkwell::llvm_sys::{LLVMTypeKind, core::*, prelude::*, target::*};

pub use self::{block::Block, builder::Builder, symbol::WHOLE, value::Value};

/// A module, seen as values and blocks.
#[derive(Clone, Copy)]
pub struct Ir<'m>(LLVMModuleRef, PhantomData<&'m ()>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type<'m>(LLVMTypeRef, PhantomData<&'m ()>);

/// Follows one of LLVM's linked lists.
fn chain<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> Vec<*mut T> {
    let live = |node: *mut T| (!node.is_null()).then_some(node);
    iter::successors(live(first), |&node| live(ffi!(next(node)))).collect()
}

fn c_name(name: &str) -> CString {
    CString::new(name).expect("the names that rewrites use hold no NUL")
}

impl<'m> Ir<'m> {
    pub fn new(module: &'m inkwell::module::Module<'_>) -> Self {
        Self(module.as_mut_ptr(), PhantomData)
    }

    fn context(self) -> LLVMContextRef {
        ffi!(LLVMGetModuleContext(self.0))
    }

    fn layout(self) -> LLVMTargetDataRef {
        ffi!(LLVMGetModuleDataLayout(self.0))
    }

    pub fn functions(self) -> Vec<Value<'m>> {
        Value::all(chain(ffi!(LLVMGetFirstFunction(self.0)), LLVMGetNextFunction))
    }

    pub fn variables(self) -> Vec<Value<'m>> {
        Value::all(chain(ffi!(LLVMGetFirstGlobal(self.0)), LLVMGetNextGlobal))
    }

    pub fn aliases(self) -> Vec<Value<'m>> {
        Value::all(chain(ffi!(LLVMGetFirstGlobalAlias(self.0)), LLVMGetNextGlobalAlias))
    }

    pub fn function(self, name: &str) -> Option<Value<'m>> {
        Value::some(ffi!(LLVMGetNamedFunctionWithLength(self.0, name.as_ptr().cast(), name.len())))
    }

    /// The direct calls of the function `name`.
    pub fn calls_to(self, name: &str) -> Vec<Value<'m>> {
        self.function(name).map(Value::calls).unwrap_or_default()
    }

    /// The function `name`, which is declared with this signature if the module lacks it.
    pub fn declare(self, name: &str, result: Type<'m>, parameters: &[Type<'m>]) -> Value<'m> {
        self.function(name).unwrap_or_else(|| self.add_function(name, result, parameters))
    }

    /// A new function with no body, renamed if `name` is taken.
    pub fn add_function(self, name: &str, result: Type<'m>, parameters: &[Type<'m>]) -> Value<'m> {
        let mut raw: Vec<_> = parameters.iter().map(|parameter| parameter.0).collect();
        let signature = ffi!(LLVMFunctionType(result.0, raw.as_mut_ptr(), raw.len() as u32, 0));
        Value::new(ffi!(LLVMAddFunction(self.0, c_name(name).as_ptr(), signature)))
    }

    /// A new internal variable, renamed if `name` is taken.
    pub fn add_variable(self, name: &str, address_space: u32, initial: Value<'m>) -> Value<'m> {
        let (ty, name) = (initial.ty().0, c_name(name));
        let raw = ffi!(LLVMAddGlobalInAddressSpace(self.0, ty, name.as_ptr(), address_space));
        let variable = Value::new(raw);
        variable.set_initializer(initial);
        variable.internalize();
        variable
    }

    pub fn void(self) -> Type<'m> {
        Type(ffi!(LLVMVoidTypeInContext(self.context())), PhantomData)
    }

    pub fn int(self, bits: u32) -> Type<'m> {
        Type(ffi!(LLVMIntTypeInContext(self.context(), bits)), PhantomData)
    }

    /// A pointer that can point anywhere.
    pub fn pointer(self) -> Type<'m> {
        Type(ffi!(LLVMPointerTypeInContext(self.context(), 0)), PhantomData)
    }

    pub fn bytes(self, data: &[u8]) -> Value<'m> {
        let text = data.as_ptr().cast();
        Value::new(ffi!(LLVMConstStringInContext2(self.context(), text, data.len(), 1)))
    }

    pub fn size_of(self, ty: Type<'m>) -> u64 {
        ffi!(LLVMABISizeOfType(self.layout(), ty.0))
    }
}

impl<'m> Type<'m> {
    fn kind(self) -> LLVMTypeKind {
        ffi!(LLVMGetTypeKind(self.0))
    }

    /// The width of an integer type.
    pub fn bits(self) -> Option<u32> {
        (self.kind() == LLVMTypeKind::LLVMIntegerTypeKind)
            .then(|| ffi!(LLVMGetIntTypeWidth(self.0)))
    }

    /// Whether this is a 32- or 64-bit integer or floating-point type.
    pub fn is_machine_scalar(self) -> bool {
        matches!(self.bits(), Some(32 | 64))
            || matches!(
                self.kind(),
                LLVMTypeKind::LLVMFloatTypeKind | LLVMTypeKind::LLVMDoubleTypeKind
            )
    }

    pub fn address_space(self) -> Option<u32> {
        (self.kind() == LLVMTypeKind::LLVMPointerTypeKind)
            .then(|| ffi!(LLVMGetPointerAddressSpace(self.0)))
    }

    pub fn array(self, length: u64) -> Self {
        Type(ffi!(LLVMArrayType2(self.0, length)), PhantomData)
    }

    /// A constant of this integer type.
    pub fn constant(self, value: u64) -> Value<'m> {
        assert!(self.bits().is_some(), "only integer types have integer constants");
        Value::new(ffi!(LLVMConstInt(self.0, value, 0)))
    }

    /// A constant array of `elements`, which have this type.
    pub fn constant_array(self, elements: &[Value<'m>]) -> Value<'m> {
        let mut raw = Value::raw_all(elements);
        Value::new(ffi!(LLVMConstArray2(self.0, raw.as_mut_ptr(), raw.len() as u64)))
    }

    pub fn undefined(self) -> Value<'m> {
        Value::new(ffi!(LLVMGetUndef(self.0)))
    }
}
