//! What a device image carries beside its code: its IR for `run`, and notes for `report`.

use std::collections::HashSet;

use llvm::{Module, ir::Linkage};
use rewrite::Remark;
use targets::Family;

/// Where `report` looks for the notes in an image.
const NOTES_SYMBOL: &str = "__devicertl_remarks";

/// Adds the module's own bitcode, where and as `-lto-embed-bitcode` does.
pub fn own_bitcode(module: &mut Module<'_>, family: Family) {
    let bitcode = module.bitcode();
    match family {
        Family::Amdgpu => add(module, family, "llvm.embedded.module", &bitcode, Some(".llvmbc")),
        // Under the name that the back end gives it, and visible, or ptxas would drop it.
        Family::Nvptx => add(module, family, "llvm_$_embedded_$_module", &bitcode, None),
    }
}

/// Adds OpenMPOpt's remarks, why rewrites did not apply, and what each kernel keeps in shared memory.
pub fn notes(module: &mut Module<'_>, family: Family, optimizer: &[String], rewrites: &[Remark]) {
    let skipped = rewrites.iter().filter_map(skipped_line);
    let lines: Vec<_> =
        optimizer.iter().cloned().chain(skipped).chain(shared_lines(module, family)).collect();
    if !lines.is_empty() {
        add(module, family, NOTES_SYMBOL, lines.join("\n").as_bytes(), None);
    }
}

fn line(fields: &[&str]) -> String {
    Vec::from_iter(fields.iter().map(|field| field.replace(char::is_control, " "))).join("\t")
}

fn skipped_line(remark: &Remark) -> Option<String> {
    let reason = remark.verdict.reason()?;
    let cost = rewrite::ALL.iter().find(|it| it.name == remark.rewrite)?.without;
    let location = remark.location.as_deref().unwrap_or_default();
    Some(line(&["skipped", &remark.rewrite, &remark.function, location, reason, cost]))
}

/// A line for each variable in shared memory and each kernel that can reach it.
fn shared_lines(module: &Module<'_>, family: Family) -> Vec<String> {
    let (ir, mut lines) = (module.ir(), Vec::new());
    for variable in ir.variables() {
        let is_shared =
            variable.ty().address_space() == Some(family.capabilities().address_spaces.shared);
        let Some(bytes) = ir.object_size(variable).filter(|_| is_shared) else { continue };
        let (mut seen, mut pending) = (HashSet::new(), variable.referrers());
        while let Some(user) = pending.pop() {
            if !seen.insert(user) {
                continue;
            } else if user.as_function().is_some_and(|function| function.is_kernel()) {
                lines.push(line(&["shared", &user.name(), &variable.name(), &bytes.to_string()]));
            } else {
                pending.extend(user.referrers());
            }
        }
    }
    lines
}

/// The bytes can be found in the image by their section, or else by their name.
fn add(module: &mut Module<'_>, family: Family, name: &str, bytes: &[u8], section: Option<&str>) {
    module.edit(|ir| {
        let data =
            ir.add_variable(name, family.capabilities().address_spaces.global, ir.bytes(bytes));
        ir.make_constant(data);
        ir.set_alignment(data, 1);
        ir.set_linkage(data, if section.is_some() { Linkage::Private } else { Linkage::External });
        ir.set_section(data, section.unwrap_or_default());
    });
}
