//! The part of a link that runs in the worker process: from the inputs to generated code.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use fs_err as fs;
use llvm::{Context, FileKind, Machine, Module, Rewrite, Severity};
use pipeline_config::{LinkSettings, Settings, Stage};
use serde::{Deserialize, Serialize};
use targets::Family;

use super::{Emit, Link, LinkError, resolve::Program};
use crate::{Result, error::readable, stage, worker::Job};

/// Where `report` looks for the remarks in an image.
const REMARKS_SYMBOL: &str = "__devicertl_remarks";
const REMARK_FLAGS: [&str; 3] = [
    "-pass-remarks=openmp-opt",
    "-pass-remarks-missed=openmp-opt",
    "-pass-remarks-analysis=openmp-opt",
];
/// Wider integers are reported when `link.max-integer-bits` sets no limit.
const REGISTER_PAIR_BITS: u32 = 64;
/// What NVIDIA's driver and back end supply.
const NVPTX_BUILTINS: [&str; 5] = ["malloc", "free", "vprintf", "__assertfail", "__nvvm_reflect"];
/// The bounds of sections, which the back end or the linker defines.
const SECTION_BOUNDS: [&str; 4] = ["__init_array_", "__fini_array_", "__start_", "__stop_"];

#[derive(Serialize, Deserialize)]
pub(crate) struct LinkJob {
    pub link: Link,
    /// Where to write.
    pub folder: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Outcome {
    /// What was asked for; for an image, a relocatable object or PTX.
    pub code: PathBuf,
    /// The inputs that were machine code already.
    pub objects: Vec<PathBuf>,
    /// The setting and the function of each rewrite that was made.
    pub rewrites: Vec<(String, String)>,
    pub remarks: Vec<String>,
    pub warnings: Vec<String>,
}

impl Job for LinkJob {
    const NAME: &str = "link";
    type Output = Outcome;

    fn run(self, settings: &Settings) -> Result<Outcome> {
        let Self { link, folder } = &self;
        let flags = link.llvm_args.iter().map(String::as_str).chain(REMARK_FLAGS);
        llvm::set_flags(&flags.collect::<Vec<_>>())?;
        let (context, mut outcome) = (Context::new(), Outcome::default());
        let program = self.join(&context, &settings.link, &mut outcome)?;
        let module = &program.module;

        module.internalize_program(&program.roots);
        // Taken now, because inlining will leave only the kernels to name.
        let users = module.required_symbols();
        let pipeline = stage::pipeline(settings, Stage::Link);
        let (triple, features) = (link.arch.family.triple(), self.features(module));
        let machine = Machine::new(triple, link.arch.name, &features, pipeline.level)?;
        // LTO would end by merging AMDGPU's shared variables into one, and their names would be
        // lost to `report`. Code generation does that too.
        llvm::set_flags(&["-amdgpu-enable-lower-module-lds=false"])?;
        module.optimize(&machine, &pipeline)?;
        llvm::set_flags(&["-amdgpu-enable-lower-module-lds=true"])?;
        self.check_defined(&program, users)?;
        check_integers(module, settings.link.stage.max_integer_bits, &mut outcome)?;
        outcome.take_diagnostics(&context);

        let (name, code) = match (link.emit, link.arch.family) {
            (Emit::IrText, _) => ("linked.ll", module.text().into_bytes()),
            (Emit::Bitcode, _) => ("linked.bc", module.bitcode()),
            (Emit::Assembly, _) => ("linked.s", machine.emit(module, FileKind::Assembly)?),
            (Emit::Image, family) => {
                if settings.link.embed_ir {
                    module.embed_own_bitcode();
                }
                embed_notes(module, &outcome.remarks);
                match family {
                    Family::Amdgpu => ("linked.o", machine.emit(module, FileKind::Object)?),
                    Family::Nvptx => ("linked.ptx", machine.emit(module, FileKind::Assembly)?),
                }
            }
        };
        outcome.take_diagnostics(&context);

        let write = |name: &str, bytes: &[u8]| {
            let path = folder.join(name);
            fs::write(&path, bytes).map(|()| path)
        };
        outcome.code = write(name, &code)?;
        for (index, object) in program.objects.iter().enumerate() {
            outcome.objects.push(write(&format!("input-{index}.o"), &object.bytes)?);
        }
        Ok(outcome)
    }
}

impl LinkJob {
    /// The user's code, rewritten, with the runtime.
    fn join<'c>(
        &self,
        context: &'c Context,
        settings: &LinkSettings,
        outcome: &mut Outcome,
    ) -> Result<Program<'c>> {
        let link = &self.link;
        let mut program = Program::new(context, link.arch, &link.roots);
        link.inputs.iter().try_for_each(|input| program.add(input))?;
        let libraries = program.spare_count();
        program.add(&link.runtime.clone().into())?;
        // The rewrites know the runtime only by its entry points, so it comes in after them.
        program.take_needed(program.spare_count() - libraries)?;

        let can_size = settings.copyprivate_sizes && program.can_provide(llvm::SIZED_COPYPRIVATE);
        let warp_size = self.warp_size(&program.module);
        let rewrites = [
            (
                "single-pass-distribute",
                settings.single_pass_distribute,
                Rewrite::SinglePassDistribute,
            ),
            (
                "unrolled-reductions",
                settings.unrolled_reductions,
                Rewrite::UnrolledReductions { warp_size },
            ),
            ("atomic-reductions", settings.atomic_reductions, Rewrite::AtomicReductions),
            ("direct-regions", settings.direct_regions, Rewrite::DirectRegions),
            ("lock-turns", settings.lock_turns, Rewrite::LockTurns),
            ("copyprivate-sizes", can_size, Rewrite::CopyprivateSizes),
        ];
        for (setting, _, rewrite) in rewrites.into_iter().filter(|(_, is_on, _)| *is_on) {
            let functions = program.module.rewrite(rewrite).into_iter();
            outcome.rewrites.extend(functions.map(|it| (setting.into(), readable(&it))));
        }
        if !outcome.rewrites.is_empty() {
            program.module.verify()?;
        }
        program.take_needed(0)?;

        if let Some(object) = program.objects.first() {
            let name = object.name.clone();
            if link.emit != Emit::Image {
                return Err(LinkError::MachineCode { name }.into());
            }
            outcome.warnings.push(format!(
                "{name} is machine code, which the link stage cannot optimize; compile C and C++ with \
                 `devicertl cc` or -foffload-lto"
            ));
        }
        Ok(program)
    }

    /// The architecture's, unless the inputs were compiled for 64 lanes.
    fn warp_size(&self, module: &Module<'_>) -> u32 {
        let mut lists = module.attribute_values("target-features");
        lists.extend(self.link.features.iter().cloned());
        let is_wide = lists.iter().any(|list| list.contains("+wavefrontsize64"));
        if is_wide { 64 } else { self.link.arch.wave_size }
    }

    /// Those that were asked for, or else the newest PTX version that the inputs were compiled for.
    fn features(&self, module: &Module<'_>) -> String {
        if !self.link.features.is_empty() {
            return self.link.features.join(",");
        }
        let lists = module.attribute_values("target-features");
        let features = lists.iter().flat_map(|list| list.split(','));
        let versions = features.filter_map(|it| it.strip_prefix("+ptx")?.parse::<u32>().ok());
        versions.max().map(|version| format!("+ptx{version}")).unwrap_or_default()
    }

    fn check_defined(
        &self,
        program: &Program<'_>,
        mut first_users: BTreeMap<String, BTreeSet<String>>,
    ) -> Result<(), LinkError> {
        let arch = self.link.arch;
        let mut symbols = program.module.required_symbols();
        symbols.retain(|name, _| {
            !(program.provided_by_objects.contains(name)
                || arch.family == Family::Nvptx && NVPTX_BUILTINS.contains(&name.as_str())
                || SECTION_BOUNDS.iter().any(|prefix| name.starts_with(prefix)))
        });
        for (name, users) in &mut symbols {
            users.clone_from(&first_users.remove(name).unwrap_or_else(|| users.clone()));
        }
        if symbols.is_empty() { Ok(()) } else { Err(LinkError::Undefined { arch, symbols }) }
    }
}

/// Leaves in the image, for `report`, the remarks and what each kernel keeps in shared memory.
fn embed_notes(module: &Module<'_>, remarks: &[String]) {
    let shared = module.shared_variables().into_iter();
    let shared = shared.map(|it| format!("shared\t{}\t{}\t{}", it.kernel, it.name, it.bytes));
    let lines: Vec<_> = remarks.iter().cloned().chain(shared).collect();
    if !lines.is_empty() {
        module.embed_symbol(REMARKS_SYMBOL, lines.join("\n").as_bytes());
    }
}

fn check_integers(module: &Module<'_>, limit: u32, outcome: &mut Outcome) -> Result<(), LinkError> {
    let wide = module.wide_integers(if limit == 0 { REGISTER_PAIR_BITS } else { limit });
    for llvm::WideInteger { function, bits } in wide {
        let finding = format!("`{}` uses a {bits}-bit integer", readable(&function));
        if limit != 0 {
            return Err(LinkError::WideInteger(finding));
        }
        outcome.warnings.push(format!("{finding}, which a GPU has to emulate"));
    }
    Ok(())
}

impl Outcome {
    fn take_diagnostics(&mut self, context: &Context) {
        let mut seen: BTreeSet<_> = self.remarks.iter().cloned().collect();
        for llvm::Diagnostic { severity, message } in context.take_diagnostics() {
            // Asking for one pass's remarks brings every pass's. OpenMPOpt numbers its own.
            if severity != Severity::Remark {
                self.warnings.push(message);
            } else if message.contains(" [OMP") && seen.insert(message.clone()) {
                self.remarks.push(message);
            }
        }
    }
}
