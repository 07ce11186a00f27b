//! Safe views of the parts of LLVM's C interface that inkwell leaves out or panics on.
//!
//! A handle borrows the module it came from, so its pointer is live and nothing changes under it.
//! Each method that needs one kind of value checks the kind first.

use std::{ffi::c_char, iter, marker::PhantomData, slice};

use inkwell::{
    llvm_sys::{
        LLVMAtomicOrdering, LLVMAtomicRMWBinOp, LLVMIntPredicate, LLVMLinkage, LLVMOpcode,
        LLVMRealPredicate, LLVMTypeKind, LLVMValueKind, core::*, debuginfo::*, prelude::*,
        target::*,
    },
    module::Module,
};

/// Calls LLVM on a handle's pointer.
macro_rules! llvm {
    ($call:expr) => {
        // SAFETY: the pointer is live and of the kind that the call needs: see the module's notes.
        unsafe { $call }
    };
}

/// Defines methods that pass on what LLVM returns for a value that passes a kind test.
macro_rules! properties {
    ($($name:ident: $test:ident => $getter:ident -> $result:ty;)*) => {$(
        pub fn $name(self) -> $result {
            llvm!($getter(self.checked($test)))
        }
    )*};
}

type KindTest = unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ValueHandle<'m>(LLVMValueRef, PhantomData<&'m ()>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeHandle<'m>(LLVMTypeRef, PhantomData<&'m ()>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LocationHandle<'m>(LLVMMetadataRef, PhantomData<&'m ()>);

#[derive(Clone, Copy)]
pub struct ModuleHandle<'m>(LLVMModuleRef, PhantomData<&'m ()>);

fn bytes<'m>(start: *const c_char, length: usize) -> &'m [u8] {
    if length == 0 { &[] } else { llvm!(slice::from_raw_parts(start.cast(), length)) }
}

fn text<L: Default + TryInto<usize>>(get: impl FnOnce(&mut L) -> *const c_char) -> String {
    let mut length = L::default();
    let start = get(&mut length);
    String::from_utf8_lossy(bytes(start, length.try_into().unwrap_or(0))).into_owned()
}

fn message(owned: *mut c_char) -> String {
    let copy = llvm!(std::ffi::CStr::from_ptr(owned)).to_string_lossy().trim().to_owned();
    llvm!(LLVMDisposeMessage(owned));
    copy
}

fn value<'m>(raw: LLVMValueRef) -> ValueHandle<'m> {
    assert!(!raw.is_null());
    ValueHandle(raw, PhantomData)
}

fn optional<'m>(raw: LLVMValueRef) -> Option<ValueHandle<'m>> {
    (!raw.is_null()).then(|| value(raw))
}

fn list<'m>(first: LLVMValueRef, next: KindTest) -> Vec<ValueHandle<'m>> {
    iter::successors(optional(first), |item| optional(llvm!(next(item.0)))).collect()
}

impl<'m> ModuleHandle<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self(module.as_mut_ptr(), PhantomData)
    }

    pub fn globals(self) -> Vec<ValueHandle<'m>> {
        list(llvm!(LLVMGetFirstGlobal(self.0)), LLVMGetNextGlobal)
    }

    pub fn functions(self) -> Vec<ValueHandle<'m>> {
        list(llvm!(LLVMGetFirstFunction(self.0)), LLVMGetNextFunction)
    }

    pub fn scope_id(self, name: &str) -> u32 {
        llvm!(LLVMGetSyncScopeID(LLVMGetModuleContext(self.0), name.as_ptr().cast(), name.len()))
    }

    /// The first integer of a global's or a function's metadata.
    pub fn metadata_number(self, object: ValueHandle<'m>, kind: &str) -> Option<u64> {
        let context = llvm!(LLVMGetModuleContext(self.0));
        let kind =
            llvm!(LLVMGetMDKindIDInContext(context, kind.as_ptr().cast(), kind.len() as u32));
        let mut count = 0;
        let all = llvm!(LLVMGlobalCopyAllMetadata(object.checked(LLVMIsAGlobalObject), &mut count));
        let node = (0..count as u32)
            .find(|&index| llvm!(LLVMValueMetadataEntriesGetKind(all, index)) == kind)
            .map(|index| llvm!(LLVMValueMetadataEntriesGetMetadata(all, index)));
        llvm!(LLVMDisposeValueMetadataEntries(all));
        let node = value(llvm!(LLVMMetadataAsValue(context, node?)));
        node.operands().first().map(|number| number.integer())
    }

    /// The size and the alignment of a type, if it has any.
    pub fn measure(self, ty: TypeHandle<'m>) -> Option<(u64, u64)> {
        let layout = llvm!(LLVMGetModuleDataLayout(self.0));
        (llvm!(LLVMTypeIsSized(ty.0)) != 0).then(|| {
            llvm!((LLVMABISizeOfType(layout, ty.0), LLVMABIAlignmentOfType(layout, ty.0).into()))
        })
    }

    /// The offset and the type of each field of a sized structure.
    pub fn fields(self, ty: TypeHandle<'m>) -> Vec<(u64, TypeHandle<'m>)> {
        assert!(ty.kind() == LLVMTypeKind::LLVMStructTypeKind && self.measure(ty).is_some());
        let layout = llvm!(LLVMGetModuleDataLayout(self.0));
        let field = |index| {
            let field = llvm!(LLVMStructGetTypeAtIndex(ty.0, index));
            (llvm!(LLVMOffsetOfElement(layout, ty.0, index)), TypeHandle(field, PhantomData))
        };
        (0..llvm!(LLVMCountStructElementTypes(ty.0))).map(field).collect()
    }
}

impl TypeHandle<'_> {
    pub fn kind(self) -> LLVMTypeKind {
        llvm!(LLVMGetTypeKind(self.0))
    }

    /// An integer's width, a pointer's address space, or the length of a vector or an array.
    pub fn number(self) -> u64 {
        match self.kind() {
            LLVMTypeKind::LLVMIntegerTypeKind => llvm!(LLVMGetIntTypeWidth(self.0)).into(),
            LLVMTypeKind::LLVMPointerTypeKind => llvm!(LLVMGetPointerAddressSpace(self.0)).into(),
            LLVMTypeKind::LLVMVectorTypeKind => llvm!(LLVMGetVectorSize(self.0)).into(),
            LLVMTypeKind::LLVMArrayTypeKind => llvm!(LLVMGetArrayLength2(self.0)),
            _ => 0,
        }
    }

    pub fn element(self) -> Self {
        use LLVMTypeKind::{LLVMArrayTypeKind, LLVMVectorTypeKind};
        assert!(matches!(self.kind(), LLVMArrayTypeKind | LLVMVectorTypeKind));
        Self(llvm!(LLVMGetElementType(self.0)), PhantomData)
    }

    /// For a variadic function's type, how many parameters precede the dots.
    pub fn fixed_parameters(self) -> Option<usize> {
        assert!(self.kind() == LLVMTypeKind::LLVMFunctionTypeKind);
        llvm!((LLVMIsFunctionVarArg(self.0) != 0).then(|| LLVMCountParamTypes(self.0) as usize))
    }

    pub fn print(self) -> String {
        message(llvm!(LLVMPrintTypeToString(self.0)))
    }
}

impl<'m> ValueHandle<'m> {
    fn is(self, test: KindTest) -> bool {
        !llvm!(test(self.0)).is_null()
    }

    fn checked(self, test: KindTest) -> LLVMValueRef {
        assert!(self.is(test), "wrong kind of value: {}", self.print());
        self.0
    }

    properties! {
        integer: LLVMIsAConstantInt => LLVMConstIntGetZExtValue -> u64;
        is_constant_global: LLVMIsAGlobalVariable => LLVMIsGlobalConstant -> LLVMBool;
        calling_convention: LLVMIsAFunction => LLVMGetFunctionCallConv -> u32;
        integer_predicate: LLVMIsAICmpInst => LLVMGetICmpPredicate -> LLVMIntPredicate;
        float_predicate: LLVMIsAFCmpInst => LLVMGetFCmpPredicate -> LLVMRealPredicate;
        modification: LLVMIsAAtomicRMWInst => LLVMGetAtomicRMWBinOp -> LLVMAtomicRMWBinOp;
        success: LLVMIsAAtomicCmpXchgInst => LLVMGetCmpXchgSuccessOrdering -> LLVMAtomicOrdering;
        failure: LLVMIsAAtomicCmpXchgInst => LLVMGetCmpXchgFailureOrdering -> LLVMAtomicOrdering;
    }

    pub fn kind(self) -> LLVMValueKind {
        llvm!(LLVMGetValueKind(self.0))
    }

    /// Whether it is a weak symbol that nothing defines, whose address is null.
    pub fn is_absent(self) -> bool {
        self.is(LLVMIsAGlobalValue)
            && llvm!(LLVMGetLinkage(self.0)) == LLVMLinkage::LLVMExternalWeakLinkage
    }

    pub fn name(self) -> String {
        text(|length| llvm!(LLVMGetValueName2(self.0, length)))
    }

    pub fn print(self) -> String {
        message(llvm!(LLVMPrintValueToString(self.0)))
    }

    pub fn ty(self) -> TypeHandle<'m> {
        TypeHandle(llvm!(LLVMTypeOf(self.0)), PhantomData)
    }

    /// What a global holds, an `alloca` makes room for or a `getelementptr` steps over, or the
    /// type of the function that a call calls.
    pub fn subject_type(self) -> TypeHandle<'m> {
        let ty = if self.is(LLVMIsAGlobalValue) {
            llvm!(LLVMGlobalGetValueType(self.0))
        } else {
            match self.opcode() {
                LLVMOpcode::LLVMAlloca => llvm!(LLVMGetAllocatedType(self.0)),
                LLVMOpcode::LLVMGetElementPtr => llvm!(LLVMGetGEPSourceElementType(self.0)),
                _ => llvm!(LLVMGetCalledFunctionType(self.checked(LLVMIsACallInst))),
            }
        };
        TypeHandle(ty, PhantomData)
    }

    pub fn alignment(self) -> u64 {
        assert!(self.is(LLVMIsAGlobalVariable) || self.is(LLVMIsAAllocaInst));
        llvm!(LLVMGetAlignment(self.0)).into()
    }

    pub fn opcode(self) -> LLVMOpcode {
        if self.is(LLVMIsAInstruction) {
            llvm!(LLVMGetInstructionOpcode(self.0))
        } else {
            llvm!(LLVMGetConstOpcode(self.checked(LLVMIsAConstantExpr)))
        }
    }

    /// The operands of an instruction, a constant or a metadata node. A global's is its
    /// initializer, a switch's include its cases, and a call's leave out its operand bundles.
    pub fn operands(self) -> Vec<Self> {
        assert!(self.is(LLVMIsAUser) || self.is(LLVMIsAMDNode));
        let operand = |index| optional(llvm!(LLVMGetOperand(self.0, index)));
        let mut all: Vec<_> =
            (0..llvm!(LLVMGetNumOperands(self.0)) as u32).filter_map(operand).collect();
        if self.is(LLVMIsASwitchInst) {
            let cases = 1..llvm!(LLVMGetNumSuccessors(self.0));
            all.extend(cases.map(|index| value(llvm!(LLVMGetSwitchCaseValue(self.0, index)))));
        } else if self.is(LLVMIsACallInst) {
            all.drain(llvm!(LLVMGetNumArgOperands(self.0)) as usize..all.len() - 1);
        }
        all
    }

    /// A floating-point constant as the integer constant with the same bits.
    pub fn float_bits(self, width: u32) -> Self {
        let integer = llvm!(LLVMIntTypeInContext(LLVMGetTypeContext(self.ty().0), width));
        value(llvm!(LLVMConstBitCast(self.checked(LLVMIsAConstantFP), integer)))
    }

    pub fn data(self) -> Vec<u8> {
        let mut length = 0;
        // llvm-sys declares this out-pointer as an integer.
        let out = (&raw mut length).expose_provenance();
        let start = llvm!(LLVMGetRawDataValues(self.checked(LLVMIsAConstantDataSequential), out));
        bytes(start, length).to_vec()
    }

    pub fn assembly(self) -> String {
        text(|length| llvm!(LLVMGetInlineAsmAsmString(self.checked(LLVMIsAInlineAsm), length)))
    }

    pub fn parameters(self) -> Vec<Self> {
        list(llvm!(LLVMGetFirstParam(self.checked(LLVMIsAFunction))), LLVMGetNextParam)
    }

    /// A function's blocks, each with its instructions.
    pub fn blocks(self) -> Vec<(Self, Vec<Self>)> {
        let mut blocks = Vec::new();
        let mut block = llvm!(LLVMGetFirstBasicBlock(self.checked(LLVMIsAFunction)));
        while !block.is_null() {
            let instructions = list(llvm!(LLVMGetFirstInstruction(block)), LLVMGetNextInstruction);
            blocks.push((value(llvm!(LLVMBasicBlockAsValue(block))), instructions));
            block = llvm!(LLVMGetNextBasicBlock(block));
        }
        blocks
    }

    /// The blocks that a phi's values come from, or that a terminator goes to.
    pub fn named_blocks(self) -> Vec<Self> {
        let blocks: Vec<_> = if self.is(LLVMIsAPHINode) {
            llvm!((0..LLVMCountIncoming(self.0)).map(|i| LLVMGetIncomingBlock(self.0, i)).collect())
        } else {
            let count = llvm!(LLVMGetNumSuccessors(self.checked(LLVMIsATerminatorInst)));
            (0..count).map(|index| llvm!(LLVMGetSuccessor(self.0, index))).collect()
        };
        blocks.into_iter().map(|block| value(llvm!(LLVMBasicBlockAsValue(block)))).collect()
    }

    pub fn indices(self) -> Vec<usize> {
        assert!(self.is(LLVMIsAExtractValueInst) || self.is(LLVMIsAInsertValueInst));
        let count = llvm!(LLVMGetNumIndices(self.0)) as usize;
        let indices = llvm!(slice::from_raw_parts(LLVMGetIndices(self.0), count));
        indices.iter().map(|&index| index as usize).collect()
    }

    pub fn shuffle_mask(self) -> Vec<Option<usize>> {
        (0..llvm!(LLVMGetNumMaskElements(self.checked(LLVMIsAShuffleVectorInst))))
            .map(|index| llvm!(LLVMGetMaskValue(self.0, index)).try_into().ok())
            .collect()
    }

    /// The ordering of a load, a store, an `atomicrmw` or a fence.
    pub fn ordering(self) -> LLVMAtomicOrdering {
        let kinds = [LLVMIsALoadInst, LLVMIsAStoreInst, LLVMIsAAtomicRMWInst, LLVMIsAFenceInst];
        assert!(kinds.into_iter().any(|kind| self.is(kind)));
        llvm!(LLVMGetOrdering(self.0))
    }

    pub fn is_volatile(self) -> bool {
        (self.is(LLVMIsALoadInst) || self.is(LLVMIsAStoreInst))
            && llvm!(LLVMGetVolatile(self.0)) != 0
    }

    pub fn scope_id(self) -> Option<u32> {
        let atomic = llvm!(LLVMIsAtomic(self.checked(LLVMIsAInstruction))) != 0;
        atomic.then(|| llvm!(LLVMGetAtomicSyncScopeID(self.0)))
    }

    pub fn function_attribute(self, name: &str) -> Option<String> {
        let (function, key) = (self.checked(LLVMIsAFunction), name.as_ptr().cast());
        let found = llvm!(LLVMGetStringAttributeAtIndex(function, !0, key, name.len() as u32));
        (!found.is_null()).then(|| text(|length| llvm!(LLVMGetStringAttributeValue(found, length))))
    }

    /// The type that an attribute of a function's or a call's parameter names, and its alignment.
    pub fn pointee(self, parameter: usize, name: &str) -> Option<(TypeHandle<'m>, Option<u64>)> {
        let find = |name: &str| {
            let kind = llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
            let index = parameter as u32 + 1;
            let found = if self.is(LLVMIsAFunction) {
                llvm!(LLVMGetEnumAttributeAtIndex(self.0, index, kind))
            } else {
                llvm!(LLVMGetCallSiteEnumAttribute(self.checked(LLVMIsACallInst), index, kind))
            };
            (!found.is_null()).then_some(found)
        };
        let attribute = find(name).filter(|&found| llvm!(LLVMIsTypeAttribute(found)) != 0)?;
        let ty = TypeHandle(llvm!(LLVMGetTypeAttributeValue(attribute)), PhantomData);
        Some((ty, find("align").map(|found| llvm!(LLVMGetEnumAttributeValue(found)))))
    }

    pub fn location(self) -> Option<LocationHandle<'m>> {
        let raw = self.is(LLVMIsAInstruction).then(|| llvm!(LLVMInstructionGetDebugLoc(self.0)))?;
        (!raw.is_null()).then_some(LocationHandle(raw, PhantomData))
    }
}

impl LocationHandle<'_> {
    pub fn line_and_column(self) -> (u32, u32) {
        llvm!((LLVMDILocationGetLine(self.0), LLVMDILocationGetColumn(self.0)))
    }

    pub fn file(self) -> String {
        let file = llvm!(LLVMDIScopeGetFile(LLVMDILocationGetScope(self.0)));
        if file.is_null() {
            return String::new();
        }
        text(|length| llvm!(LLVMDIFileGetFilename(file, length)))
    }

    pub fn inlined_at(self) -> Option<Self> {
        let raw = llvm!(LLVMDILocationGetInlinedAt(self.0));
        (!raw.is_null()).then_some(Self(raw, PhantomData))
    }
}
