//! A module's symbols as a linker sees them, and the means to choose them.

use inkwell::llvm_sys::{LLVMLinkage, LLVMVisibility};

use crate::{
    Context, Error, Module,
    edit::{Ir, Value},
};

const EXTENSIONS: [&str; 2] = ["zeroext", "signext"];

/// A function, variable or alias that is not local.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub is_defined: bool,
    /// A function's type with its extensions, such as `zeroext i1 (ptr, i16 signext)`, or where a
    /// variable is, such as `addrspace(4) variable`.
    pub signature: String,
    /// For a symbol that is not defined, a function that uses it.
    pub used_by: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Default,
    Hidden,
    Protected,
}

impl Symbol {
    /// The `signature` of a variable.
    pub fn variable_signature(address_space: u32) -> String {
        format!("addrspace({address_space}) variable")
    }
}

impl Context {
    /// A module with only the declaration of a function, given as `i32 @name(ptr, i8 zeroext)`.
    pub fn declaration(&self, origin: &str, function: &str) -> Result<Module<'_>, Error> {
        self.parse(origin, format!("declare {function}").as_bytes()).map_err(|error| match error {
            // The parser's line and column are those of the text above, not of the user's file.
            Error::Syntax(cause) => {
                let cause = cause.split_once(": error: ").map_or(&*cause, |(_, cause)| cause);
                Error::Syntax(format!("{origin}: {cause}"))
            }
            other => other,
        })
    }
}

impl Module<'_> {
    pub fn symbols(&self) -> Vec<Symbol> {
        let globals = Ir::new(self.raw()).globals().into_iter();
        let symbols = globals.filter(|global| !global.is_local() && !global.is_reserved());
        symbols
            .map(|global| Symbol {
                name: global.name(),
                is_defined: !global.is_declaration(),
                signature: signature(global),
                used_by: global.is_declaration().then(|| user(global)).flatten().map(Value::name),
            })
            .collect()
    }

    /// Makes every definition local, except those that `keep` chooses by name.
    pub fn internalize_except(&self, keep: impl Fn(&str) -> bool) {
        for global in Ir::new(self.raw()).globals() {
            let is_external = !global.is_declaration() && !global.is_local();
            if is_external && !global.is_reserved() && !keep(&global.name()) {
                global.internalize();
            }
        }
    }

    /// Sets how other modules see the definition `name`, if there is one that is not local.
    pub fn publish(&self, name: &str, is_weak: bool, visibility: Visibility) {
        let ir = Ir::new(self.raw());
        let named = || ir.globals().into_iter().find(|global| global.name() == name);
        let found = ir.function(name).or_else(named);
        let Some(global) = found.filter(|it| !it.is_declaration() && !it.is_local()) else {
            return;
        };
        global.set_linkage(match is_weak {
            true => LLVMLinkage::LLVMWeakAnyLinkage,
            false => LLVMLinkage::LLVMExternalLinkage,
        });
        global.set_visibility(match visibility {
            Visibility::Default => LLVMVisibility::LLVMDefaultVisibility,
            Visibility::Hidden => LLVMVisibility::LLVMHiddenVisibility,
            Visibility::Protected => LLVMVisibility::LLVMProtectedVisibility,
        });
    }

    /// Gives functions the `zeroext` and `signext` that their namesakes in `declarations` have, where
    /// the types agree and the front end gave them neither.
    pub fn adopt_extensions(&self, declarations: &Module<'_>) {
        for declared in Ir::new(declarations.raw()).functions() {
            let function = Ir::new(self.raw()).function(&declared.name());
            let Some(function) = function.filter(|it| it.value_type() == declared.value_type())
            else {
                continue;
            };
            for index in 0..=declared.parameters().len() as u32 {
                if let (Some(wanted), None) =
                    (extension(declared, index), extension(function, index))
                {
                    function.add_attribute_at(index, wanted);
                }
            }
        }
    }

    /// Renames the module, whose own name may hold a path.
    pub fn rename(&self, name: &str) {
        self.raw().set_name(name);
        self.raw().set_source_file_name(name);
    }
}

fn extension(function: Value<'_>, index: u32) -> Option<&'static str> {
    let has = |name: &&str| function.is_function() && function.has_attribute_at(index, name);
    EXTENSIONS.into_iter().find(has)
}

fn signature(global: Value<'_>) -> String {
    let Some((result, parameters, is_variadic)) = global.value_type().signature() else {
        return Symbol::variable_signature(global.ty().address_space().unwrap_or(0));
    };
    let parameters = (1..).zip(parameters).map(|(index, ty)| match extension(global, index) {
        Some(extension) => format!("{} {extension}", ty.text()),
        None => ty.text(),
    });
    let parameters: Vec<_> = parameters.chain(is_variadic.then(|| "...".into())).collect();
    let extension = extension(global, 0).map(|name| format!("{name} ")).unwrap_or_default();
    format!("{extension}{} ({})", result.text(), parameters.join(", "))
}

/// A function or variable that refers to `value`, through any constant expressions.
fn user(value: Value<'_>) -> Option<Value<'_>> {
    value.users().into_iter().find_map(|found| match found {
        _ if found.is_instruction() => Some(found.function()),
        _ if found.is_global() => Some(found),
        _ => user(found),
    })
}
