//! clang's helpers pass a reduction's variables between threads in pieces of 8, 4, 2 and 1 bytes. They
//! store four bytes for each smaller piece, which overruns a `_Float16`, or an array or a struct whose
//! size is not a multiple of four. They also take every variable, and every field of the buffer between
//! teams, to be aligned to eight bytes.
//!
//! Each piece is now stored at its own size, the threads' copies get that alignment, and the buffer's
//! fields are accessed at the one that they have.

use abi::entry;
use llvm::ir::{Editor, Function, Opcode, Slot, Value};

use crate::{
    openmp::{
        calls::{ParallelReduce, TeamsReduce, calls_in},
        variable_list::listed_variables,
    },
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "reduction-helpers",
    summary: "Make clang's helpers move each reduction variable at its own size and alignment.",
    without: "A reduction of a `_Float16`, or of an array or struct of small elements, can be wrong.",
    phase: Phase::AsCompiled,
    run,
};

/// The largest piece that is shuffled.
const PIECE_BYTES: u64 = 8;

enum Repair<'m> {
    /// A store, and the width of the piece that it should store.
    Narrow(Value<'m>, u32),
    /// A local variable, and the alignment that it needs.
    Align(Value<'m>, u64),
    /// A copy to or from the buffer, and the alignment that it may claim.
    Lower(Value<'m>, u64),
}

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    let within = ParallelReduce::all(*ir)
        .into_iter()
        .map(|it| (it.call, it.list, it.shuffle_and_reduce, vec![]));
    let across = TeamsReduce::all(*ir).into_iter();
    let across = across.map(|it| {
        (it.call, it.list, it.shuffle_and_reduce, vec![it.copy_to_slot, it.copy_from_slot])
    });
    for (call, list, shuffle, copiers) in Vec::from_iter(within.chain(across)) {
        let Some(shuffle) = shuffle.as_function().filter(|it| !it.is_declaration()) else {
            continue;
        };
        let mut repairs = wide_stores(shuffle);
        repairs.extend(misaligned_copies(ir, list, shuffle));
        repairs.extend(
            copiers.into_iter().filter_map(Value::as_function).flat_map(|it| buffer_copies(ir, it)),
        );
        if !repairs.is_empty() {
            pass.attempt(call, |_| {
                repairs.into_iter().for_each(|repair| make(ir, repair));
                Ok(())
            });
        }
    }
}

fn wide_stores(shuffle: Function<'_>) -> Vec<Repair<'_>> {
    let stores = calls_in(shuffle, entry::SHUFFLE_32).into_iter().filter_map(|call| {
        let sent = Some(call.operand(0)).filter(|it| it.is(Opcode::SExt) || it.is(Opcode::ZExt))?;
        let store = call.only_user().filter(|it| it.is(Opcode::Store) && it.operand(0) == call)?;
        Some(Repair::Narrow(store, sent.operand(0).ty().bits()?))
    });
    stores.collect()
}

/// The thread's own variables, and the helper's room for those of another.
fn misaligned_copies<'m>(
    ir: Editor<'m>,
    list: Value<'m>,
    shuffle: Function<'m>,
) -> Vec<Repair<'m>> {
    let own = listed_variables(*ir, list).unwrap_or_default();
    let most =
        own.iter().filter(|it| it.is(Opcode::Alloca)).map(|it| it.alignment()).max().unwrap_or(1);
    let is_aggregate = |it: &Value<'m>| {
        it.is(Opcode::Alloca)
            && it.allocated_type().number_bits().is_none()
            && it.allocated_type().address_space().is_none()
    };
    let is_listed = |it: &Value<'m>| {
        it.accesses()
            .iter()
            .any(|access| access.is(Opcode::Store) && ir.place(access.operand(0)).base == *it)
    };
    let remote = shuffle.entry().instructions().into_iter().filter(is_aggregate).filter(is_listed);
    let own = own.into_iter().filter(is_aggregate).map(|it| (it, PIECE_BYTES));
    let needs = own.chain(remote.map(|it| (it, most.max(PIECE_BYTES))));
    needs
        .filter(|(it, bytes)| it.alignment() < *bytes)
        .map(|(it, bytes)| Repair::Align(it, bytes))
        .collect()
}

fn buffer_copies<'m>(ir: Editor<'m>, copier: Function<'m>) -> Vec<Repair<'m>> {
    let is_copy =
        |it: &Value<'m>| it.callee().is_some_and(|callee| callee.name().starts_with("llvm.memcpy"));
    let repairs = copier.instructions().into_iter().filter(is_copy).filter_map(|copy| {
        let field = copy.arguments().into_iter().find(|it| it.is(Opcode::GetElementPtr))?;
        let (slot, offset) = (field.source_element_type(), ir.place(field).offset as u64);
        let has = 1 << (ir.size_of(slot) | offset | PIECE_BYTES).trailing_zeros();
        let claims = |index| copy.attribute_number(Slot::Parameter(index), "align").unwrap_or(1);
        (claims(0).max(claims(1)) > has).then_some(Repair::Lower(copy, has))
    });
    repairs.collect()
}

fn make<'m>(ir: Editor<'m>, repair: Repair<'m>) {
    match repair {
        Repair::Narrow(store, bits) => {
            let builder = ir.before(store);
            builder.store(builder.resize(store.operand(0), ir.int(bits)), store.operand(1));
            ir.erase(store);
        }
        Repair::Align(variable, bytes) => ir.set_alignment(variable, bytes),
        Repair::Lower(copy, bytes) => {
            (0..2).for_each(|index| {
                ir.set_attribute_number(copy, Slot::Parameter(index), "align", bytes)
            });
        }
    }
}
