//! A module's symbols as a linker sees them.

use crate::{
    ir::{Signature, Slot, Value},
    module::Module,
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
    /// For a symbol that is not defined, a function or variable that uses it.
    pub used_by: Option<String>,
}

impl Symbol {
    /// The `signature` of a variable.
    pub fn variable_signature(address_space: u32) -> String {
        format!("addrspace({address_space}) variable")
    }
}

impl Module<'_> {
    pub fn symbols(&self) -> Vec<Symbol> {
        let globals = self.ir().globals().into_iter();
        let symbols = globals.filter(|global| !global.is_local() && !global.is_reserved());
        symbols
            .map(|global| {
                let user = global.is_declaration().then(|| global.referrers().pop()).flatten();
                Symbol {
                    name: global.name(),
                    is_defined: !global.is_declaration(),
                    signature: signature(global),
                    used_by: user.map(Value::name),
                }
            })
            .collect()
    }

    /// Gives functions the `zeroext` and `signext` that their namesakes in `declarations` have, where
    /// the types agree and the front end gave them neither.
    pub fn adopt_extensions(&mut self, declarations: &Module<'_>) {
        for declared in declarations.ir().functions() {
            let (name, ty) = (declared.name(), declared.value_type().to_string());
            let slots = (0..declared.parameters().len()).map(Slot::Parameter).chain([Slot::Result]);
            let wanted: Vec<_> =
                slots.filter_map(|it| Some((it, extension(*declared, it)?))).collect();
            self.edit(|editor| {
                let found = editor.function(&name).filter(|it| it.value_type().to_string() == ty);
                let Some(function) = found else { return };
                for (slot, attribute) in wanted {
                    if extension(*function, slot).is_none() {
                        editor.add_attribute(*function, slot, attribute);
                    }
                }
            });
        }
    }
}

fn extension(global: Value<'_>, slot: Slot) -> Option<&'static str> {
    let function = global.as_function()?;
    EXTENSIONS.into_iter().find(|name| function.has_attribute(slot, name))
}

fn signature(global: Value<'_>) -> String {
    let Some(Signature { result, parameters, is_variadic }) = global.value_type().signature()
    else {
        return Symbol::variable_signature(global.ty().address_space().unwrap_or(0));
    };
    let parameters = parameters.into_iter().enumerate().map(|(index, ty)| {
        match extension(global, Slot::Parameter(index)) {
            Some(extension) => format!("{ty} {extension}"),
            None => ty.to_string(),
        }
    });
    let parameters: Vec<_> = parameters.chain(is_variadic.then(|| "...".into())).collect();
    let extension =
        extension(global, Slot::Result).map(|name| format!("{name} ")).unwrap_or_default();
    format!("{extension}{result} ({})", parameters.join(", "))
}
