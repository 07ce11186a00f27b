//! A module as the device code of a whole program: what it needs, what it shows, what it carries.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use inkwell::llvm_sys::LLVMLinkage::*;

use crate::{
    Module,
    edit::{Ir, Value},
};

const GLOBAL_MEMORY: u32 = 1;
const SHARED_MEMORY: u32 = 3;

pub struct SharedVariable {
    pub kernel: String,
    pub name: String,
    pub bytes: u64,
}

impl Module<'_> {
    fn symbols_of_program(&self) -> impl Iterator<Item = Value<'_>> {
        let ir = Ir::new(self.raw());
        let all = ir.functions().into_iter().chain(ir.variables()).chain(ir.aliases());
        all.filter(|symbol| !symbol.name().starts_with("llvm."))
    }

    /// The values of a string attribute, such as `target-cpu`, on the functions defined here.
    pub fn attribute_values(&self, key: &str) -> BTreeSet<String> {
        let functions = Ir::new(self.raw()).functions().into_iter();
        let defined = functions.filter(|function| !function.is_declaration());
        defined.filter_map(|it| it.string_attribute(key)).filter(|it| !it.is_empty()).collect()
    }

    /// The names that other modules can refer to.
    pub fn provided_symbols(&self) -> BTreeSet<String> {
        let provided =
            self.symbols_of_program().filter(|it| !it.is_declaration() && !it.is_local());
        provided.map(Value::name).collect()
    }

    /// Each symbol that has to be defined elsewhere, with the functions and variables that use it.
    pub fn required_symbols(&self) -> BTreeMap<String, BTreeSet<String>> {
        let is_required = |symbol: &Value| {
            // External shared memory is the part that is sized at launch.
            symbol.is_declaration()
                && symbol.linkage() != LLVMExternalWeakLinkage
                && symbol.ty().address_space() != Some(SHARED_MEMORY)
        };
        let required = self.symbols_of_program().filter(is_required);
        let users =
            |symbol| referrers(symbol).into_iter().map(Value::name).collect::<BTreeSet<_>>();
        required.map(|it| (it.name(), users(it))).filter(|(_, by)| !by.is_empty()).collect()
    }

    /// Makes every definition internal but `keep` and those that the host can look up by name.
    pub fn internalize_program(&self, keep: &BTreeSet<String>) {
        for symbol in self.symbols_of_program().filter(|it| !it.is_declaration() && !it.is_local())
        {
            let is_inline_copy =
                symbol.linkage() == LLVMLinkOnceODRLinkage && !symbol.has_significant_address();
            let is_visible = !symbol.is_hidden()
                && !is_inline_copy
                && symbol.ty().address_space() != Some(SHARED_MEMORY);
            if symbol.linkage() == LLVMAvailableExternallyLinkage {
                continue;
            } else if !(symbol.is_kernel() || is_visible || keep.contains(&symbol.name())) {
                symbol.internalize();
            } else if symbol.linkage() == LLVMLinkOnceODRLinkage {
                // Or it would be dropped if device code does not use it.
                symbol.set_linkage(LLVMWeakODRLinkage);
            } else if symbol.linkage() == LLVMLinkOnceAnyLinkage {
                symbol.set_linkage(LLVMWeakAnyLinkage);
            }
        }
    }

    /// The variables in shared memory that each kernel can reach.
    pub fn shared_variables(&self) -> Vec<SharedVariable> {
        let ir = Ir::new(self.raw());
        let mut found = Vec::new();
        for variable in ir.variables() {
            let is_shared = variable.ty().address_space() == Some(SHARED_MEMORY);
            let Some(bytes) = ir.object_size(variable).filter(|_| is_shared) else { continue };
            let (mut seen, mut pending) = (HashSet::new(), referrers(variable));
            while let Some(user) = pending.pop() {
                if !seen.insert(user) {
                    continue;
                } else if user.is_kernel() {
                    found.push(SharedVariable {
                        kernel: user.name(),
                        name: variable.name(),
                        bytes,
                    });
                } else {
                    pending.extend(referrers(user));
                }
            }
        }
        found
    }

    /// Adds the module's own bitcode, where and as `-lto-embed-bitcode` does.
    pub fn embed_own_bitcode(&self) {
        if self.triple().starts_with("nvptx") {
            // Under the name that the back end gives it, and visible, or ptxas would drop it.
            return self.embed_symbol("llvm_$_embedded_$_module", &self.bitcode());
        }
        let copy = self.add_data("llvm.embedded.module", &self.bitcode());
        copy.set_linkage(LLVMPrivateLinkage);
        copy.set_section(".llvmbc");
    }

    /// Adds bytes that can be found in the device image under the symbol `name`.
    pub fn embed_symbol(&self, name: &str, bytes: &[u8]) {
        self.add_data(name, bytes).set_linkage(LLVMExternalLinkage);
    }

    fn add_data(&self, name: &str, bytes: &[u8]) -> Value<'_> {
        let ir = Ir::new(self.raw());
        let data = ir.add_variable(name, GLOBAL_MEMORY, ir.bytes(bytes));
        data.make_constant();
        data.set_alignment(1);
        data
    }
}

/// The functions and variables that name `symbol`, with repeats.
fn referrers(symbol: Value<'_>) -> Vec<Value<'_>> {
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), symbol.users());
    while let Some(user) = pending.pop() {
        if user.is_instruction() {
            found.push(user.function());
        } else if user.is_global() {
            found.push(user);
        } else if seen.insert(user) {
            pending.extend(user.users());
        }
    }
    found
}
