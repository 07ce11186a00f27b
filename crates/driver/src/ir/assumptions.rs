//! Takes out of the runtime the assumptions that do more harm than good.

use llvm::{Module, ir::Opcode};

/// Rust's references leave assumptions that an address is not null. On AMDGPU those about team state
/// do not fold, and a variable whose address is compared can be neither followed nor deleted.
pub fn forget_those_on_addresses(module: &mut Module<'_>) {
    module.edit(|ir| {
        for assumption in ir.calls_to("llvm.assume") {
            let test = assumption.operand(0);
            let is_address = |index| test.operand(index).ty().address_space().is_some();
            if test.is(Opcode::ICmp) && is_address(0) && test.operand(1).is_constant() {
                ir.erase(assumption);
                if test.users().is_empty() {
                    ir.erase(test);
                }
            }
        }
    });
}
