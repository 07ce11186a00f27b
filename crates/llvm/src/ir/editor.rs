//! Changing a module.

use std::{cell::RefCell, marker::PhantomData, ops::Deref, ptr};

use inkwell::{
    GlobalVisibility,
    llvm_sys::{comdat::LLVMSetComdat, core::*, prelude::*},
    module::Linkage,
    values::InstructionOpcode as Opcode,
};

use super::{
    handles::{Block, Function, Ir, Type, Value},
    types::TypeKind,
    value::ValueKind,
};
use crate::strings::c_string;

/// The only way to change a module's code. [`Module::edit`](crate::Module::edit) lends one.
#[derive(Clone, Copy)]
pub struct Editor<'m> {
    ir: Ir<'m>,
    erased: &'m RefCell<Vec<LLVMValueRef>>,
    /// `'m` is invariant, so that the handles of another module do not fit this editor.
    brand: PhantomData<fn(&'m ()) -> &'m ()>,
}

impl<'m> Deref for Editor<'m> {
    type Target = Ir<'m>;

    fn deref(&self) -> &Ir<'m> {
        &self.ir
    }
}

impl Editor<'_> {
    pub(crate) fn lend<R>(
        module: &mut inkwell::module::Module<'_>,
        edit: impl for<'m> FnOnce(Editor<'m>) -> R,
    ) -> R {
        let erased = RefCell::default();
        let result = edit(Editor { ir: Ir::new(module), erased: &erased, brand: PhantomData });
        for instruction in erased.take() {
            // SAFETY: it is in no block and nothing uses it, and no handle outlives `edit`.
            unsafe { LLVMDeleteInstruction(instruction) };
        }
        result
    }
}

impl<'m> Editor<'m> {
    /// Takes an unused instruction out of the module. Its handles now have [`ValueKind::Erased`].
    pub fn erase(self, instruction: Value<'m>) {
        assert!(instruction.users().is_empty(), "only an unused instruction can be erased");
        let raw = instruction.instruction();
        // SAFETY: it is an instruction in a block, and each index is below its count of operands.
        // Nothing reads the operands as more than values once it is in no block.
        unsafe {
            LLVMInstructionRemoveFromParent(raw);
            for (index, operand) in instruction.operands().into_iter().enumerate() {
                LLVMSetOperand(raw, index as u32, LLVMGetPoison(operand.ty().0));
            }
        }
        self.erased.borrow_mut().push(raw);
    }

    /// Replaces an instruction or an argument wherever it is used.
    pub fn replace_uses(self, old: Value<'m>, new: Value<'m>) {
        assert!(old.ty() == new.ty() && old != new, "a replacement is another value of the type");
        let old = old.of_kind(&[ValueKind::Instruction, ValueKind::Argument]);
        // SAFETY: the types agree. No constant uses `old`, so none is replaced and freed.
        unsafe { LLVMReplaceAllUsesWith(old, new.usable()) }
    }

    pub fn replace(self, instruction: Value<'m>, new: Value<'m>) {
        self.replace_uses(instruction, new);
        self.erase(instruction);
    }

    /// Replaces the uses of `old` in one instruction.
    pub fn replace_in(self, user: Value<'m>, old: Value<'m>, new: Value<'m>) {
        for (index, _) in user.operands().iter().enumerate().filter(|it| *it.1 == old) {
            self.set_operand(user, index, new);
        }
    }

    pub fn set_operand(self, instruction: Value<'m>, index: usize, value: Value<'m>) {
        let old = instruction.operand(index);
        assert!(old.ty() == value.ty() && old.kind() != ValueKind::Block, "it keeps its type");
        // SAFETY: it is an instruction with that operand, which is of this type.
        unsafe { LLVMSetOperand(instruction.instruction(), index as u32, value.usable()) }
    }

    /// Has a load or a store use `address`, which may be in another address space than its own.
    pub fn set_address(self, access: Value<'m>, address: Value<'m>) {
        let (index, raw) = (
            access.is(Opcode::Store).into(),
            access.instruction_of(&[Opcode::Load, Opcode::Store]),
        );
        // SAFETY: that operand is the access's pointer, and may be any pointer.
        unsafe { LLVMSetOperand(raw, index, super::value::address(address)) }
    }

    pub fn add_incoming(self, phi: Value<'m>, value: Value<'m>, mut from: Block<'m>) {
        assert!(phi.ty() == value.ty(), "a phi's values have its type");
        let phi = phi.instruction_of(&[Opcode::Phi]);
        // SAFETY: it is a phi, and there is one value and one block.
        unsafe { LLVMAddIncoming(phi, &mut value.usable(), &mut from.0, 1) }
    }

    /// Sends the edges from `from` to `old` to `new` instead. Phis are left as they are.
    pub fn redirect(self, from: Block<'m>, old: Block<'m>, new: Block<'m>) {
        for (index, successor) in from.successors().into_iter().enumerate() {
            if successor == old {
                // SAFETY: the terminator has a successor at that index.
                unsafe { LLVMSetSuccessor(from.terminator().0, index as u32, new.0) }
            }
        }
    }

    pub fn append_block(self, function: Function<'m>) -> Block<'m> {
        // SAFETY: it is a function, and the name is a C string.
        Block::new(unsafe {
            LLVMAppendBasicBlockInContext(self.context(), function.0.0, c"".as_ptr())
        })
    }

    pub(super) fn insert_block_before(self, block: Block<'m>) -> Block<'m> {
        // SAFETY: the block is in a function, and the name is a C string.
        Block::new(unsafe { LLVMInsertBasicBlockInContext(self.context(), block.0, c"".as_ptr()) })
    }

    /// A new function with no body, renamed if `name` is taken.
    pub fn add_function(self, name: &str, ty: Type<'m>) -> Function<'m> {
        assert!(ty.kind() == TypeKind::Function, "`{ty}` is not the type of a function");
        // SAFETY: it is a function's type, and the name is a C string.
        Function(Value::new(unsafe { LLVMAddFunction(self.ir.0, c_string(name).as_ptr(), ty.0) }))
    }

    /// A new internal variable, renamed if `name` is taken.
    pub fn add_variable(self, name: &str, address_space: u32, initial: Value<'m>) -> Value<'m> {
        let (ty, name) = (initial.ty().sized(), c_string(name));
        // SAFETY: the type has a size, and the name is a C string.
        let raw =
            unsafe { LLVMAddGlobalInAddressSpace(self.ir.0, ty, name.as_ptr(), address_space) };
        let variable = Value::new(raw);
        self.set_initializer(variable, initial);
        self.set_linkage(variable, Linkage::Internal);
        variable
    }

    pub fn set_initializer(self, variable: Value<'m>, value: Value<'m>) {
        assert!(variable.value_type() == value.ty(), "a variable keeps its type");
        // SAFETY: it is a variable, and the value is a constant of its type.
        unsafe { LLVMSetInitializer(variable.of_kind(&[ValueKind::Variable]), value.constant()) }
    }

    pub fn make_volatile(self, access: Value<'m>) {
        // SAFETY: it is a load or a store.
        unsafe { LLVMSetVolatile(access.instruction_of(&[Opcode::Load, Opcode::Store]), 1) }
    }

    pub fn make_mutable(self, variable: Value<'m>) {
        // SAFETY: it is a variable.
        unsafe { LLVMSetGlobalConstant(variable.of_kind(&[ValueKind::Variable]), 0) }
    }

    pub fn make_constant(self, variable: Value<'m>) {
        // SAFETY: it is a variable.
        unsafe { LLVMSetGlobalConstant(variable.of_kind(&[ValueKind::Variable]), 1) }
    }

    /// Of a variable, an `alloca`, or an access to memory.
    pub fn set_alignment(self, of: Value<'m>, bytes: u64) {
        assert!(bytes.is_power_of_two() && bytes < 1 << 32, "{bytes} is not an alignment");
        let kinds =
            [Opcode::Alloca, Opcode::Load, Opcode::Store, Opcode::AtomicCmpXchg, Opcode::AtomicRMW];
        let raw = if of.is_variable() { of.0 } else { of.instruction_of(&kinds) };
        // SAFETY: each of those has an alignment.
        unsafe { LLVMSetAlignment(raw, bytes as u32) }
    }

    pub fn set_linkage(self, global: Value<'m>, linkage: Linkage) {
        // SAFETY: it is a global.
        unsafe { LLVMSetLinkage(global.global(), linkage.into()) }
    }

    pub fn internalize(self, global: Value<'m>) {
        if global.kind() != ValueKind::Alias {
            // SAFETY: it is a function or a variable, and null stands for no comdat.
            unsafe { LLVMSetComdat(global.global_object(), ptr::null_mut()) }
        }
        self.set_linkage(global, Linkage::Internal);
    }

    pub fn set_visibility(self, global: Value<'m>, visibility: GlobalVisibility) {
        // SAFETY: it is a global.
        unsafe { LLVMSetVisibility(global.global(), visibility.into()) }
    }

    /// The empty name takes it out of its section.
    pub fn set_section(self, global: Value<'m>, name: &str) {
        // SAFETY: it is a function or a variable, and LLVM copies the C string.
        unsafe { LLVMSetSection(global.global_object(), c_string(name).as_ptr()) }
    }
}
