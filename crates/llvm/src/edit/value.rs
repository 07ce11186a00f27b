//! Instructions, constants, arguments, functions and variables.

use std::{marker::PhantomData, slice};

use inkwell::llvm_sys::{
    LLVMAttributeFunctionIndex, LLVMIntPredicate, LLVMLinkage, LLVMUnnamedAddr, LLVMVisibility,
    comdat::LLVMSetComdat, core::*, prelude::*,
};

use super::{Block, Opcode, Type, c_name, chain};

/// `ptx_kernel` and `amdgpu_kernel`.
const KERNEL_CONVENTIONS: [u32; 2] = [71, 91];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'m>(pub(super) LLVMValueRef, PhantomData<&'m ()>);

impl<'m> Value<'m> {
    pub(super) fn new(raw: LLVMValueRef) -> Self {
        Self::some(raw).expect("LLVM returned a value")
    }

    pub(super) fn some(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw, PhantomData))
    }

    pub(super) fn all(raw: Vec<LLVMValueRef>) -> Vec<Self> {
        raw.into_iter().map(Self::new).collect()
    }

    pub(super) fn raw_all(values: &[Self]) -> Vec<LLVMValueRef> {
        values.iter().map(|value| value.0).collect()
    }

    pub(super) fn is(self, test: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        !ffi!(test(self.0)).is_null()
    }

    /// The raw handle, for a call that takes only the kind of value that `test` accepts.
    pub(super) fn checked(
        self,
        test: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef,
    ) -> LLVMValueRef {
        assert!(self.is(test), "`{}` is the wrong kind of value", self.name());
        self.0
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let start = ffi!(LLVMGetValueName2(self.0, &mut length));
        String::from_utf8_lossy(ffi!(slice::from_raw_parts(start.cast(), length))).into_owned()
    }

    pub fn ty(self) -> Type<'m> {
        Type(ffi!(LLVMTypeOf(self.0)), PhantomData)
    }

    pub fn is_argument(self) -> bool {
        self.is(LLVMIsAArgument)
    }

    pub fn is_function(self) -> bool {
        self.is(LLVMIsAFunction)
    }

    pub fn is_variable(self) -> bool {
        self.is(LLVMIsAGlobalVariable)
    }

    pub fn is_instruction(self) -> bool {
        self.is(LLVMIsAInstruction)
    }

    pub fn parameters(self) -> Vec<Self> {
        Self::all(chain(ffi!(LLVMGetFirstParam(self.checked(LLVMIsAFunction))), LLVMGetNextParam))
    }

    /// The type of what a variable holds, or of a function.
    pub fn value_type(self) -> Type<'m> {
        Type(ffi!(LLVMGlobalGetValueType(self.checked(LLVMIsAGlobalValue))), PhantomData)
    }

    pub fn is_constant(self) -> bool {
        self.is(LLVMIsAConstant)
    }

    pub fn is_global(self) -> bool {
        self.is(LLVMIsAGlobalValue)
    }

    /// The value of an integer constant, sign-extended.
    pub fn as_int(self) -> Option<i64> {
        (self.is(LLVMIsAConstantInt) && self.ty().bits() <= Some(64))
            .then(|| ffi!(LLVMConstIntGetSExtValue(self.0)))
    }

    /// The operation of an instruction or a constant expression.
    pub fn opcode(self) -> Option<Opcode> {
        if self.is_instruction() {
            Some(ffi!(LLVMGetInstructionOpcode(self.0)))
        } else {
            self.is(LLVMIsAConstantExpr).then(|| ffi!(LLVMGetConstOpcode(self.0)))
        }
    }

    pub fn has_opcode(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub fn is_equality_test(self) -> bool {
        self.is(LLVMIsAICmpInst)
            && ffi!(LLVMGetICmpPredicate(self.0)) == LLVMIntPredicate::LLVMIntEQ
    }

    /// Whether this is a load or a store that is neither volatile nor atomic.
    pub fn is_plain_access(self) -> bool {
        (self.is(LLVMIsALoadInst) || self.is(LLVMIsAStoreInst))
            && ffi!(LLVMGetVolatile(self.0)) == 0
            && ffi!(LLVMIsAtomic(self.0)) == 0
    }

    pub fn operands(self) -> Vec<Self> {
        let count = ffi!(LLVMGetNumOperands(self.checked(LLVMIsAUser))) as u32;
        (0..count).filter_map(|index| Self::some(ffi!(LLVMGetOperand(self.0, index)))).collect()
    }

    pub fn operand(self, index: usize) -> Self {
        self.operands()[index]
    }

    pub fn set_operand(self, index: usize, value: Self) {
        assert!(self.operand(index).ty() == value.ty(), "an operand keeps its type");
        ffi!(LLVMSetOperand(self.checked(LLVMIsAInstruction), index as u32, value.0));
    }

    /// One entry for each use.
    pub fn users(self) -> Vec<Self> {
        let uses = chain(ffi!(LLVMGetFirstUse(self.0)), LLVMGetNextUse);
        uses.into_iter().map(|it| Self::new(ffi!(LLVMGetUser(it)))).collect()
    }

    pub fn only_user(self) -> Option<Self> {
        match self.users()[..] {
            [user] => Some(user),
            _ => None,
        }
    }

    pub fn replace_uses(self, with: Self) {
        assert!(self.ty() == with.ty(), "a replacement has the same type");
        ffi!(LLVMReplaceAllUsesWith(self.0, with.0));
    }

    /// Deletes an instruction. Copies of the handle must not be used afterwards.
    pub fn erase(self) {
        assert!(self.users().is_empty(), "only unused instructions are erased");
        ffi!(LLVMInstructionEraseFromParent(self.checked(LLVMIsAInstruction)));
    }

    pub fn block(self) -> Block<'m> {
        Block::new(ffi!(LLVMGetInstructionParent(self.checked(LLVMIsAInstruction))))
    }

    /// The function that holds an instruction.
    pub fn function(self) -> Self {
        self.block().function()
    }

    pub fn next(self) -> Option<Self> {
        Self::some(ffi!(LLVMGetNextInstruction(self.checked(LLVMIsAInstruction))))
    }

    /// The block that operand `index` of a phi comes from.
    pub fn incoming_block(self, index: usize) -> Block<'m> {
        assert!(index < self.operands().len());
        Block::new(ffi!(LLVMGetIncomingBlock(self.checked(LLVMIsAPHINode), index as u32)))
    }

    pub fn add_incoming(self, mut value: Self, mut from: Block<'m>) {
        ffi!(LLVMAddIncoming(self.checked(LLVMIsAPHINode), &mut value.0, &mut from.0, 1));
    }

    pub fn is_call(self) -> bool {
        self.is(LLVMIsACallInst)
    }

    /// The function that a direct call calls.
    pub fn callee(self) -> Option<Self> {
        let called = self.is_call().then(|| Self::new(ffi!(LLVMGetCalledValue(self.0))))?;
        called.is_function().then_some(called)
    }

    pub fn is_call_to(self, name: &str) -> bool {
        self.callee().is_some_and(|callee| callee.name() == name)
    }

    /// The arguments of a call that has exactly `N`.
    pub fn arguments<const N: usize>(self) -> Option<[Self; N]> {
        let count = self.is_call().then(|| ffi!(LLVMGetNumArgOperands(self.0)))?;
        self.operands()[..count as usize].try_into().ok()
    }

    /// The direct calls of a function.
    pub fn calls(self) -> Vec<Self> {
        self.users().into_iter().filter(|user| user.callee() == Some(self)).collect()
    }

    pub fn blocks(self) -> Vec<Block<'m>> {
        let first = ffi!(LLVMGetFirstBasicBlock(self.checked(LLVMIsAFunction)));
        chain(first, LLVMGetNextBasicBlock).into_iter().map(Block::new).collect()
    }

    pub fn instructions(self) -> Vec<Self> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    pub fn is_kernel(self) -> bool {
        self.is_function() && KERNEL_CONVENTIONS.contains(&ffi!(LLVMGetFunctionCallConv(self.0)))
    }

    pub fn has_attribute(self, name: &str) -> bool {
        let (function, kind) = (self.checked(LLVMIsAFunction), attribute_kind(name));
        !ffi!(LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind)).is_null()
    }

    pub fn add_attribute(self, name: &str) {
        let context = ffi!(LLVMGetTypeContext(self.ty().0));
        let attribute = ffi!(LLVMCreateEnumAttribute(context, attribute_kind(name), 0));
        let function = self.checked(LLVMIsAFunction);
        ffi!(LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute));
    }

    pub fn add_string_attribute(self, key: &str) {
        let context = ffi!(LLVMGetTypeContext(self.ty().0));
        let (key, length) = (key.as_ptr().cast(), key.len() as u32);
        let attribute = ffi!(LLVMCreateStringAttribute(context, key, length, c"".as_ptr(), 0));
        let function = self.checked(LLVMIsAFunction);
        ffi!(LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute));
    }

    /// The value of a function's string attribute, such as `target-cpu`.
    pub fn string_attribute(self, key: &str) -> Option<String> {
        let (function, index) = (self.checked(LLVMIsAFunction), LLVMAttributeFunctionIndex);
        let (key, mut length) = (key.as_ptr().cast(), key.len() as u32);
        let attribute = ffi!(LLVMGetStringAttributeAtIndex(function, index, key, length));
        (!attribute.is_null()).then(|| {
            let start = ffi!(LLVMGetStringAttributeValue(attribute, &mut length));
            let bytes = if length == 0 {
                &[]
            } else {
                ffi!(slice::from_raw_parts(start.cast(), length as usize))
            };
            String::from_utf8_lossy(bytes).into_owned()
        })
    }

    pub fn is_declaration(self) -> bool {
        ffi!(LLVMIsDeclaration(self.checked(LLVMIsAGlobalValue))) != 0
    }

    pub fn linkage(self) -> LLVMLinkage {
        ffi!(LLVMGetLinkage(self.checked(LLVMIsAGlobalValue)))
    }

    pub fn is_local(self) -> bool {
        matches!(self.linkage(), LLVMLinkage::LLVMInternalLinkage | LLVMLinkage::LLVMPrivateLinkage)
    }

    pub fn is_hidden(self) -> bool {
        ffi!(LLVMGetVisibility(self.checked(LLVMIsAGlobalValue)))
            == LLVMVisibility::LLVMHiddenVisibility
    }

    pub fn has_significant_address(self) -> bool {
        ffi!(LLVMGetUnnamedAddress(self.checked(LLVMIsAGlobalValue)))
            == LLVMUnnamedAddr::LLVMNoUnnamedAddr
    }

    pub fn internalize(self) {
        if self.is(LLVMIsAGlobalObject) {
            ffi!(LLVMSetComdat(self.0, std::ptr::null_mut()));
        }
        self.set_linkage(LLVMLinkage::LLVMInternalLinkage);
    }

    pub fn initializer(self) -> Option<Self> {
        self.is_variable().then(|| Self::some(ffi!(LLVMGetInitializer(self.0))))?
    }

    pub fn set_initializer(self, value: Self) {
        let constant = value.checked(LLVMIsAConstant);
        ffi!(LLVMSetInitializer(self.checked(LLVMIsAGlobalVariable), constant));
    }

    pub fn make_constant(self) {
        ffi!(LLVMSetGlobalConstant(self.checked(LLVMIsAGlobalVariable), 1));
    }

    pub fn set_linkage(self, linkage: LLVMLinkage) {
        ffi!(LLVMSetLinkage(self.checked(LLVMIsAGlobalValue), linkage));
    }

    pub fn set_section(self, name: &str) {
        ffi!(LLVMSetSection(self.checked(LLVMIsAGlobalVariable), c_name(name).as_ptr()));
    }

    pub fn set_alignment(self, bytes: u32) {
        ffi!(LLVMSetAlignment(self.checked(LLVMIsAGlobalVariable), bytes));
    }

    /// A field of a constant struct.
    pub fn field(self, index: usize) -> Option<Self> {
        self.is(LLVMIsAConstantStruct).then(|| self.operands().get(index).copied())?
    }

    /// A copy of a constant struct with one field replaced.
    pub fn with_field(self, index: usize, value: Self) -> Self {
        assert!(self.field(index).is_some_and(|old| old.ty() == value.ty()));
        let mut fields = Self::raw_all(&self.operands());
        fields[index] = value.checked(LLVMIsAConstant);
        Self::new(ffi!(LLVMConstNamedStruct(self.ty().0, fields.as_mut_ptr(), fields.len() as u32)))
    }
}

pub(super) fn attribute_kind(name: &str) -> u32 {
    let kind = ffi!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
    assert!(kind != 0, "LLVM has no attribute `{name}`");
    kind
}
