//! The part of a link that runs in the worker process: from the inputs to generated code.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use fs_err as fs;
use llvm::{Context, FileKind, Level, Machine, Module, Severity, ir::Slot};
use pipeline_config::{Settings, Stage};
use rewrite::{Phase, Remark, Target, analysis::CallGraph, flang};
use serde::{Deserialize, Serialize};
use targets::Family;

use super::{
    Emit, Link, LinkError, launches,
    resolve::Program,
    rewrites::{rewrite_in, rewrite_program},
    vendor_math,
};
use crate::{
    Result,
    error::{Undefined, readable},
    ir::{
        back_end, circles, embed,
        fortran::debug_units,
        global_pointers, integers,
        separate::{self, Separation},
        symbols, workarounds,
    },
    process,
    sources::heap,
    stage,
    worker::Job,
};

const REMARK_FLAGS: [&str; 3] = [
    "-pass-remarks=openmp-opt",
    "-pass-remarks-missed=openmp-opt",
    "-pass-remarks-analysis=openmp-opt",
];
/// Wider integers are reported when `link.max-integer-bits` sets no limit.
const REGISTER_PAIR_BITS: u32 = 64;
/// The bounds of sections, which the back end or the linker defines.
const SECTION_BOUNDS: [&str; 4] = ["__init_array_", "__fini_array_", "__start_", "__stop_"];

#[derive(Serialize, Deserialize)]
pub(crate) struct LinkJob {
    pub link: Link,
    /// Where to write.
    pub folder: PathBuf,
    /// Without it, the heap has the size that the runtime was built with.
    pub heap_bytes: Option<u64>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Outcome {
    /// What was asked for; for an image, a relocatable object or PTX.
    pub code: PathBuf,
    /// The inputs that were machine code already.
    pub objects: Vec<PathBuf>,
    /// What became of each construct that a rewrite looked at.
    pub rewrites: Vec<Remark>,
    /// OpenMPOpt's.
    pub remarks: Vec<String>,
    pub warnings: Vec<String>,
    /// Whether a function calls itself, or calls through a pointer.
    pub may_recurse: bool,
    /// Whether a function was compiled at `-O0`.
    pub is_unoptimized: bool,
}

impl Job for LinkJob {
    const NAME: &str = "link";
    type Output = Outcome;

    fn run(self, settings: &Settings) -> Result<Outcome> {
        let Self { link, folder, .. } = &self;
        let flags = link.llvm_args.iter().map(String::as_str).chain(REMARK_FLAGS);
        llvm::set_flags(&flags.collect::<Vec<_>>())?;
        let (context, mut outcome) = (Context::new(), Outcome::default());
        let ((mut program, is_separable), family) =
            (self.join(&context, settings, &mut outcome)?, link.arch.family);

        symbols::internalize_program(&mut program.module, family, &program.roots);
        workarounds::widen_argument_effects(&mut program.module);
        workarounds::forbid_tail_calls_beside_blocks(&mut program.module);
        workarounds::inline_traps(&mut program.module);
        // Taken now, because inlining will leave only the kernels to name.
        let users = symbols::required(&program.module, family);
        let fortran = flang::functions(program.module.ir()).iter().map(|it| it.name()).collect();
        let pipeline = stage::pipeline(settings, Stage::Link);
        let machine = self.machine(&program.module, settings)?;
        // LTO would end by merging AMDGPU's shared variables into one, and their names would be
        // lost to `report`. That is done just before code generation.
        llvm::set_flags(&["-amdgpu-enable-lower-module-lds=false"])?;
        let optimize = |module: &mut _| pipeline.run(&context, module, &machine, family);
        let folds_state = pipeline.openmp_opt && pipeline.level != Level::O0;
        if settings.link.separate_kernels && folds_state && is_separable {
            let separation =
                Separation { context: &context, machine: &machine, family, optimize: &optimize };
            separation.run(&mut program.module)?;
        } else {
            optimize(&mut program.module)?;
        }
        program.module.edit(rewrite::finish);
        let target = self.target(&program);
        outcome.rewrites.extend(rewrite_in(Phase::Linked, &mut program.module, &target, settings)?);
        self.check_defined(&program, users, fortran)?;
        self.check_lanes(&program.module)?;
        let module = &mut program.module;
        if family == Family::Nvptx {
            circles::open(&context, module)?;
            debug_units::merge(&context, module)?;
            workarounds::lower_exchanges_on_stack(module, family);
        }
        outcome.may_recurse = separate::calls_through_pointers(module.ir())
            || !CallGraph::of(module.ir()).recursive().is_empty();
        outcome.is_unoptimized =
            module.ir().definitions().iter().any(|it| it.has_attribute(Slot::Whole, "optnone"));
        check_integers(module, settings.link.stage.max_integer_bits, &mut outcome)?;
        outcome.take_diagnostics(&context);

        let emit = |module: &mut Module<'_>, kind| {
            if family == Family::Amdgpu {
                if settings.link.global_pointers {
                    global_pointers::infer(module, &machine)?;
                }
                back_end::prepare_for_amdgpu(module, &machine, link.arch, self.warp_size(module))?;
            }
            if link.arch.simulates_traps() {
                workarounds::follow_traps(module);
            }
            machine.emit(module, kind)
        };
        let (name, code) = match link.emit {
            Emit::IrText => ("linked.ll", module.text().into_bytes()),
            Emit::Bitcode => ("linked.bc", module.bitcode()),
            Emit::Assembly => ("linked.s", emit(module, FileKind::Assembly)?),
            Emit::Image => {
                if settings.link.embed_ir {
                    embed::own_bitcode(module, family);
                }
                embed::notes(module, family, &outcome.remarks, &outcome.rewrites);
                match family {
                    Family::Amdgpu => ("linked.o", emit(module, FileKind::Object)?),
                    Family::Nvptx => ("linked.ptx", emit(module, FileKind::Assembly)?),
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
    /// The user's code, rewritten, with the runtime, and whether its kernels can be optimized apart.
    fn join<'c>(
        &self,
        context: &'c Context,
        settings: &Settings,
        outcome: &mut Outcome,
    ) -> Result<(Program<'c>, bool)> {
        let link = &self.link;
        let mut program = Program::new(context, link.arch, &link.roots);
        link.inputs.iter().try_for_each(|input| program.add(input))?;
        let libraries = program.spare_count();
        program.add(&link.runtime.clone().into())?;
        // The rewrites know the runtime only by its entry points, so it comes in after them.
        program.take_needed(program.spare_count() - libraries)?;

        let target = self.target(&program);
        let machine = self.machine(&program.module, settings)?;
        outcome.rewrites =
            rewrite_program(&mut program.module, &target, &machine, settings, &link.llvm_args)?;
        launches::pass_on(rewrite::launch::requests(program.module.ir()))?;
        let is_separable = program.objects.is_empty() && separate::is_possible(program.module.ir());
        vendor_math::link(context, &mut program.module, link.arch, &machine)?;
        if let Some(bytes) = self.heap_bytes {
            program.add_text("the heap", &heap::module(link.arch.family, bytes))?;
        }
        program.take_needed(0)?;

        if let Some(object) = program.objects.first() {
            let name = object.name.clone();
            if link.emit != Emit::Image {
                return Err(LinkError::MachineCode { name }.into());
            }
            outcome.warnings.push(format!(
                "{name} is machine code, which the link stage cannot optimize; compile it with \
                 `devicertl cc` or -foffload-lto"
            ));
        }
        Ok((program, is_separable))
    }

    fn target(&self, program: &Program<'_>) -> Target {
        let warp_size = self.warp_size(&program.module);
        Target { arch: self.link.arch, warp_size, entry_points: program.spare_symbols() }
    }

    fn machine(&self, module: &Module<'_>, settings: &Settings) -> Result<Machine> {
        let (arch, level) = (self.link.arch, stage::pipeline(settings, Stage::Link).level);
        Ok(Machine::new(arch.family.triple(), arch.name, &self.features(module), level)?)
    }

    /// The architecture's, unless the inputs were compiled for 64 lanes.
    fn warp_size(&self, module: &Module<'_>) -> u32 {
        let mut lists = symbols::attribute_values(module, "target-features");
        lists.extend(self.link.features.iter().cloned());
        let is_wide = lists.iter().any(|list| list.contains("+wavefrontsize64"));
        if is_wide { 64 } else { self.link.arch.wave_size }
    }

    /// RDNA can run 64 lanes, but its `ds_bpermute` then stays within each half of them.
    fn check_lanes(&self, module: &Module<'_>) -> Result<(), LinkError> {
        let arch = self.link.arch;
        match module.ir().calls_to("llvm.amdgcn.ds.bpermute").first() {
            Some(call) if self.warp_size(module) != arch.wave_size => {
                Err(LinkError::WideWaves { arch, function: call.function().name() })
            }
            _ => Ok(()),
        }
    }

    /// Those that were asked for, or else the newest PTX version that the inputs were compiled for.
    fn features(&self, module: &Module<'_>) -> String {
        if !self.link.features.is_empty() {
            return self.link.features.join(",");
        }
        let lists = symbols::attribute_values(module, "target-features");
        let features = lists.iter().flat_map(|list| list.split(','));
        let versions = features.filter_map(|it| it.strip_prefix("+ptx")?.parse::<u32>().ok());
        versions.max().map(|version| format!("+ptx{version}")).unwrap_or_default()
    }

    fn check_defined(
        &self,
        program: &Program<'_>,
        mut first_users: BTreeMap<String, BTreeSet<String>>,
        fortran: BTreeSet<String>,
    ) -> Result<(), LinkError> {
        let arch = self.link.arch;
        let mut symbols = symbols::required(&program.module, arch.family);
        symbols.retain(|name, _| {
            !(program.provided_by_objects.contains(name)
                || arch.capabilities().driver_symbols.contains(name)
                || SECTION_BOUNDS.iter().any(|prefix| name.starts_with(prefix)))
        });
        for (name, users) in &mut symbols {
            users.clone_from(&first_users.remove(name).unwrap_or_else(|| users.clone()));
        }
        if symbols.is_empty() {
            return Ok(());
        }
        let mut of_libc = process::symbols_of_libc();
        of_libc.retain(|name| symbols.contains_key(name));
        Err(LinkError::Undefined(Box::new(Undefined { arch, symbols, fortran, of_libc })))
    }
}

fn check_integers(module: &Module<'_>, limit: u32, outcome: &mut Outcome) -> Result<(), LinkError> {
    let wide = integers::wider_than(module, if limit == 0 { REGISTER_PAIR_BITS } else { limit });
    for integers::WideInteger { function, bits } in wide {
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
            if severity != Severity::Remark {
                // A GPU's thread has few vectors to use, and the compiler has said this already.
                if !message.contains("loop not vectorized: ") {
                    self.warnings.push(message);
                }
            } else if message.contains(" [OMP") && seen.insert(message.clone()) {
                // Asking for one pass's remarks brings every pass's. OpenMPOpt numbers its own.
                self.remarks.push(message);
            }
        }
    }
}
