//! Reading and making constants.

use inkwell::llvm_sys::{core::*, prelude::*};

use super::{
    handles::{Ir, Type, Value},
    types::TypeKind,
    value::ValueKind,
};
use crate::strings;

impl<'m> Value<'m> {
    /// The value of an integer constant of at most 64 bits, sign-extended.
    pub fn as_int(self) -> Option<i64> {
        // SAFETY: it is an integer constant that fits.
        self.is_small_integer().then(|| unsafe { LLVMConstIntGetSExtValue(self.0) })
    }

    /// The same, zero-extended.
    pub fn as_unsigned(self) -> Option<u64> {
        // SAFETY: it is an integer constant that fits.
        self.is_small_integer().then(|| unsafe { LLVMConstIntGetZExtValue(self.0) })
    }

    fn is_small_integer(self) -> bool {
        self.kind() == ValueKind::Integer && self.ty().bits().is_some_and(|bits| bits <= 64)
    }

    pub fn is_poison(self) -> bool {
        // SAFETY: it takes any value.
        unsafe { LLVMIsPoison(self.0) != 0 }
    }

    /// The bits of a floating-point constant of at most 64 bits.
    pub fn float_bits(self) -> Option<u64> {
        let bits = self.ty().number_bits().filter(|_| self.kind() == ValueKind::Float)?;
        // SAFETY: it is a constant, and is cast to an integer of its own width.
        let integer = unsafe {
            LLVMConstBitCast(self.0, LLVMIntTypeInContext(LLVMGetTypeContext(self.ty().0), bits))
        };
        Self::new(integer).as_unsigned()
    }

    /// The bytes of a constant of the kind [`ValueKind::Data`].
    pub fn data(self) -> Option<Vec<u8>> {
        let mut length = 0;
        // SAFETY: it is of that kind, and the call gives the length of what it returns. llvm-sys
        // declares the pointer to the length as an integer.
        (self.kind() == ValueKind::Data).then(|| unsafe {
            let start = LLVMGetRawDataValues(self.0, (&raw mut length).expose_provenance());
            strings::copy_bytes(start, length)
        })
    }

    /// The text of a value of the kind [`ValueKind::InlineAssembly`].
    pub fn assembly(self) -> Option<String> {
        let mut length = 0;
        // SAFETY: it is of that kind, and the call gives the length of what it returns.
        (self.kind() == ValueKind::InlineAssembly).then(|| unsafe {
            let start = LLVMGetInlineAsmAsmString(self.0, &mut length);
            strings::copy_text(start, length)
        })
    }

    /// A field of a constant struct, or an element of a constant array.
    pub fn field(self, index: usize) -> Option<Self> {
        let index = u32::try_from(index).ok()?;
        let is_aggregate = matches!(self.ty().kind(), TypeKind::Struct | TypeKind::Array { .. });
        if !self.is_constant() || !is_aggregate {
            return None;
        }
        // SAFETY: it is a constant aggregate, and LLVM returns null for an index past its end.
        Self::some(unsafe { LLVMGetAggregateElement(self.0, index) })
    }

    /// A copy of a constant struct with one field replaced.
    pub fn with_field(self, index: usize, value: Self) -> Self {
        assert!(self.ty().kind() == TypeKind::Struct, "only a struct has fields");
        assert!(self.field(index).is_some_and(|old| old.ty() == value.ty()));
        let mut fields: Vec<_> = (0..).map_while(|at| self.field(at)).map(|it| it.0).collect();
        fields[index] = value.constant();
        // SAFETY: there is a constant of the right type for each field.
        Self::new(unsafe {
            LLVMConstNamedStruct(self.ty().0, fields.as_mut_ptr(), fields.len() as u32)
        })
    }

    /// The raw handle, for a call that takes only a constant.
    #[track_caller]
    pub(super) fn constant(self) -> LLVMValueRef {
        assert!(self.is_constant(), "`{}` is not a constant", self.name());
        self.0
    }
}

impl<'m> Type<'m> {
    /// A constant of this integer type.
    pub fn constant(self, value: u64) -> Value<'m> {
        let bits = self.bits().expect("only integer types have integer constants");
        let value = value & u64::MAX >> 64_u32.saturating_sub(bits);
        // SAFETY: it is an integer type, and the value fits it.
        Value::new(unsafe { LLVMConstInt(self.0, value, 0) })
    }

    /// A constant array of `elements`, which have this type.
    pub fn constant_array(self, elements: &[Value<'m>]) -> Value<'m> {
        assert!(elements.iter().all(|element| element.ty() == self));
        let mut raw: Vec<_> = elements.iter().map(|element| element.constant()).collect();
        // SAFETY: the elements are constants of this type.
        Value::new(unsafe { LLVMConstArray2(self.sized(), raw.as_mut_ptr(), raw.len() as u64) })
    }

    pub fn zero(self) -> Value<'m> {
        // SAFETY: every type with a size has a zero.
        Value::new(unsafe { LLVMConstNull(self.sized()) })
    }

    pub fn undefined(self) -> Value<'m> {
        // SAFETY: it takes any type.
        Value::new(unsafe { LLVMGetUndef(self.0) })
    }
}

impl<'m> Ir<'m> {
    /// A constant array of exactly these bytes.
    pub fn bytes(self, data: &[u8]) -> Value<'m> {
        let (start, length) = (data.as_ptr().cast(), data.len());
        // SAFETY: the pointer and the length are those of `data`, which LLVM copies.
        Value::new(unsafe { LLVMConstStringInContext2(self.context(), start, length, 1) })
    }
}
