//! Types.

use std::{fmt, ptr};

use inkwell::llvm_sys::{LLVMTypeKind::*, core::*, prelude::*};

use super::handles::{Ir, Type};
use crate::strings;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeKind<'m> {
    Void,
    Metadata,
    Integer {
        bits: u32,
    },
    Half,
    BFloat,
    Float,
    Double,
    Pointer {
        address_space: u32,
    },
    Vector {
        element: Type<'m>,
        length: u64,
    },
    Array {
        element: Type<'m>,
        length: u64,
    },
    /// [`Ir::fields`] lists its fields.
    Struct,
    /// [`Type::signature`] takes it apart.
    Function,
    Other,
}

pub struct Signature<'m> {
    pub result: Type<'m>,
    pub parameters: Vec<Type<'m>>,
    pub is_variadic: bool,
}

impl<'m> Ir<'m> {
    pub fn void(self) -> Type<'m> {
        // SAFETY: it takes any context.
        Type::new(unsafe { LLVMVoidTypeInContext(self.context()) })
    }

    pub fn int(self, bits: u32) -> Type<'m> {
        assert!((1..=1 << 23).contains(&bits), "LLVM has no integer of {bits} bits");
        // SAFETY: the width is within LLVM's limits.
        Type::new(unsafe { LLVMIntTypeInContext(self.context(), bits) })
    }

    /// A pointer that can point anywhere.
    pub fn pointer(self) -> Type<'m> {
        self.pointer_in(0)
    }

    pub fn pointer_in(self, address_space: u32) -> Type<'m> {
        // SAFETY: it takes any context and any number.
        Type::new(unsafe { LLVMPointerTypeInContext(self.context(), address_space) })
    }
}

impl<'m> Type<'m> {
    pub fn kind(self) -> TypeKind<'m> {
        let raw = self.0;
        // SAFETY: each arm asks only what a type of its kind has.
        unsafe {
            match LLVMGetTypeKind(raw) {
                LLVMVoidTypeKind => TypeKind::Void,
                LLVMMetadataTypeKind => TypeKind::Metadata,
                LLVMIntegerTypeKind => TypeKind::Integer { bits: LLVMGetIntTypeWidth(raw) },
                LLVMHalfTypeKind => TypeKind::Half,
                LLVMBFloatTypeKind => TypeKind::BFloat,
                LLVMFloatTypeKind => TypeKind::Float,
                LLVMDoubleTypeKind => TypeKind::Double,
                LLVMPointerTypeKind => {
                    TypeKind::Pointer { address_space: LLVMGetPointerAddressSpace(raw) }
                }
                LLVMVectorTypeKind => TypeKind::Vector {
                    element: Type::new(LLVMGetElementType(raw)),
                    length: LLVMGetVectorSize(raw).into(),
                },
                LLVMArrayTypeKind => TypeKind::Array {
                    element: Type::new(LLVMGetElementType(raw)),
                    length: LLVMGetArrayLength2(raw),
                },
                LLVMStructTypeKind => TypeKind::Struct,
                LLVMFunctionTypeKind => TypeKind::Function,
                _ => TypeKind::Other,
            }
        }
    }

    /// The width of an integer type.
    pub fn bits(self) -> Option<u32> {
        if let TypeKind::Integer { bits } = self.kind() { Some(bits) } else { None }
    }

    /// The width of an integer or floating-point type.
    pub fn number_bits(self) -> Option<u32> {
        match self.kind() {
            TypeKind::Half | TypeKind::BFloat => Some(16),
            TypeKind::Float => Some(32),
            TypeKind::Double => Some(64),
            _ => self.bits(),
        }
    }

    pub fn address_space(self) -> Option<u32> {
        if let TypeKind::Pointer { address_space } = self.kind() {
            Some(address_space)
        } else {
            None
        }
    }

    /// The type of a vector's lanes.
    pub fn lane(self) -> Option<Self> {
        if let TypeKind::Vector { element, .. } = self.kind() { Some(element) } else { None }
    }

    pub fn is_sized(self) -> bool {
        // SAFETY: it takes any type.
        unsafe { LLVMTypeIsSized(self.0) != 0 }
    }

    /// The raw handle, for a call that needs a type with a size.
    pub(super) fn sized(self) -> LLVMTypeRef {
        assert!(self.is_sized(), "`{self}` has no size");
        self.0
    }

    pub fn signature(self) -> Option<Signature<'m>> {
        // SAFETY: it is a function's type, and the buffer has room for each parameter.
        (self.kind() == TypeKind::Function).then(|| unsafe {
            let mut parameters = vec![ptr::null_mut(); LLVMCountParamTypes(self.0) as usize];
            LLVMGetParamTypes(self.0, parameters.as_mut_ptr());
            Signature {
                result: Type::new(LLVMGetReturnType(self.0)),
                parameters: parameters.into_iter().map(Type::new).collect(),
                is_variadic: LLVMIsFunctionVarArg(self.0) != 0,
            }
        })
    }

    pub fn array(self, length: u64) -> Self {
        // SAFETY: the elements have a size.
        Type::new(unsafe { LLVMArrayType2(self.sized(), length) })
    }

    /// The type of a function that returns this type.
    pub fn function(self, parameters: &[Self]) -> Self {
        let mut raw: Vec<_> = parameters.iter().map(|parameter| parameter.0).collect();
        // SAFETY: the pointer and the count are those of `raw`.
        Type::new(unsafe { LLVMFunctionType(self.0, raw.as_mut_ptr(), raw.len() as u32, 0) })
    }
}

/// As IR spells it.
impl fmt::Display for Type<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: it takes any type, and the message is ours to free.
        formatter.write_str(&unsafe { strings::take_message(LLVMPrintTypeToString(self.0)) })
    }
}
