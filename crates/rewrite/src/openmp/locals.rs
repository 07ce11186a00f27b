//! Moving a local variable to other memory.

use abi::entry;
use llvm::ir::{Block, Editor, Function, Ir, Opcode, Slot, Value};

use super::calls::{AllocShared, TargetInit, calls_in};
use crate::analysis::{Action, PointerUses};

/// What clang claims for the result of `__kmpc_alloc_shared`.
pub const LEAST_ALIGNMENT: u64 = 16;
const ANNOTATION: &str = "llvm.var.annotation.p0.p0";
/// The most that the runtime gives.
const MOST_ALIGNMENT: u64 = 256;

/// Of an `alloca` or a call of `__kmpc_alloc_shared`, if it is a constant.
pub fn size_of<'m>(ir: Ir<'m>, variable: Value<'m>) -> Option<u64> {
    match AllocShared::of(variable) {
        Some(allocation) => allocation.bytes.as_unsigned(),
        None => ir.object_size(variable),
    }
}

/// An alignment that is enough for a variable of `bytes`. clang does not record that of a globalized
/// one, but a type's alignment divides its size, and only matters as far as the uses can tell.
pub fn alignment_of(variable: Value<'_>, bytes: u64, uses: &PointerUses<'_>) -> u64 {
    if variable.is(Opcode::Alloca) {
        return variable.alignment();
    }
    let shows_low_bits =
        |it: Value<'_>| it.is(Opcode::PtrToInt) && !it.users().iter().all(|it| it.is(Opcode::Sub));
    let needed = if uses.all.iter().any(|it| shows_low_bits(it.instruction)) {
        // It may have an `alignas` of its own.
        MOST_ALIGNMENT
    } else if uses.any(Action::Escape) {
        1 << (bytes | MOST_ALIGNMENT).trailing_zeros()
    } else {
        let claimed = uses.all.iter().map(|it| it.alignment).max().unwrap_or(1);
        claimed.min(MOST_ALIGNMENT)
    };
    needed.max(LEAST_ALIGNMENT)
}

/// A new variable on the stack of `function`, as a pointer that can point anywhere.
pub fn add_private<'m>(
    ir: Editor<'m>,
    function: Function<'m>,
    bytes: u64,
    alignment: u64,
) -> Value<'m> {
    let builder = ir.at_start(function);
    let private = builder.alloca(ir.int(8).array(bytes));
    ir.set_alignment(private, alignment);
    builder.flatten(private)
}

/// The first instruction of `function` at which the runtime may be called, and no local has been
/// allocated from it yet.
pub fn start_of_code(function: Function<'_>) -> Value<'_> {
    let user_code = TargetInit::only_in(function)
        .and_then(|init| init.call.block().successors().first().copied());
    after_variables(user_code.unwrap_or(function.entry()))
}

/// The first instruction of `block` that is not there only to make a variable of a fixed size.
pub fn after_variables(block: Block<'_>) -> Value<'_> {
    let is_variable = |it: &Value<'_>| {
        it.is(Opcode::Alloca) && it.operand(0).is_constant()
            || it.is(Opcode::AddrSpaceCast) && it.operand(0).is(Opcode::Alloca)
    };
    block.instructions().into_iter().find(|it| !is_variable(it)).unwrap_or(block.terminator())
}

/// The instructions before which the code that began at [`start_of_code`] ends.
pub fn ends_of_code(function: Function<'_>) -> Vec<Value<'_>> {
    match TargetInit::only_in(function) {
        Some(_) => calls_in(function, entry::TARGET_DEINIT),
        None => function.instructions().into_iter().filter(|it| it.is(Opcode::Return)).collect(),
    }
}

/// Calls `__kmpc_alloc_shared` before `instruction`.
pub fn allocate_shared<'m>(
    ir: Editor<'m>,
    instruction: Value<'m>,
    bytes: u64,
    alignment: u64,
) -> Value<'m> {
    // The runtime aligns a block as its size allows.
    let bytes = ir.int(64).constant(bytes.next_multiple_of(alignment));
    let block = ir.before(instruction).call(entry::AllocShared::NAME, ir.pointer(), &[bytes]);
    ir.set_attribute_number(
        block,
        Slot::Result,
        "align",
        alignment.clamp(LEAST_ALIGNMENT, MOST_ALIGNMENT),
    );
    block
}

/// As [`allocate_shared`], and frees the block before each of `ends`.
pub fn allocate_shared_until<'m>(
    ir: Editor<'m>,
    start: Value<'m>,
    ends: impl IntoIterator<Item = Value<'m>>,
    bytes: u64,
    alignment: u64,
) -> Value<'m> {
    let block = allocate_shared(ir, start, bytes, alignment);
    for end in ends {
        ir.before(end).call(entry::FreeShared::NAME, ir.void(), &[block, block.operand(0)]);
    }
    block
}

/// Whether the caller is the first thread of its block. Unlike clang's query for that, this one needs no
/// team state, and so may precede the kernel's start.
pub fn is_first_thread<'m>(ir: Editor<'m>, before: Value<'m>) -> Value<'m> {
    let builder = ir.before(before);
    let zero = ir.int(32).zero();
    builder.equal(builder.call("ompx_thread_id", zero.ty(), &[zero]), zero)
}

/// An address for the whole of `function`: of a new block that the team can read in the first
/// thread, and `own` in the others.
pub fn allocate_for_first_thread<'m>(
    ir: Editor<'m>,
    own: Value<'m>,
    bytes: u64,
    alignment: u64,
) -> Value<'m> {
    let start = start_of_code(own.function());
    let is_first = is_first_thread(ir, start);
    let (head, then) = ir.if_then(is_first, start);
    let block = allocate_shared(ir, then.terminator(), bytes, alignment);
    let address = ir.before(start).phi(ir.pointer());
    ir.add_incoming(address, block, then);
    ir.add_incoming(address, own, head);
    for end in ends_of_code(own.function()) {
        let (_, then) = ir.if_then(is_first, end);
        let arguments = [address, block.operand(0)];
        ir.before(then.terminator()).call(entry::FreeShared::NAME, ir.void(), &arguments);
    }
    address
}

/// The values through which the program uses `variable`, if each can point anywhere.
pub fn flat_addresses(variable: Value<'_>) -> Option<Vec<Value<'_>>> {
    if variable.ty().address_space() == Some(0) {
        return Some(vec![variable]);
    }
    let users = variable.users().into_iter().filter(|it| !it.is_lifetime_marker());
    users
        .map(|it| {
            (it.is(Opcode::AddrSpaceCast) && it.ty().address_space() == Some(0)).then_some(it)
        })
        .collect()
}

/// Makes the program use `address` in the place of `variable`, which has [`flat_addresses`], and
/// erases that with whatever began and ended it.
pub fn replace_variable<'m>(
    ir: Editor<'m>,
    variable: Value<'m>,
    address: Value<'m>,
    uses: &PointerUses<'m>,
) {
    let addresses = flat_addresses(variable).expect("the caller has checked");
    let frees = uses.all.iter().filter(|it| it.action == Action::Free).map(|it| it.instruction);
    let markers = addresses.iter().chain([&variable]).flat_map(|it| it.users());
    for dead in Vec::from_iter(markers.filter(|it| it.is_lifetime_marker()).chain(frees)) {
        if dead.is_instruction() {
            ir.erase(dead);
        }
    }
    addresses.into_iter().for_each(|old| ir.replace(old, address));
    if variable.is_instruction() {
        ir.erase(variable);
    }
}

/// Workaround(forwarded-across-threads): an annotation counts as letting the address escape, so that
/// OpenMPOpt gives up following the stores to `variable`. Code generation drops it.
pub fn hide_accesses<'m>(ir: Editor<'m>, variable: Value<'m>, before: Value<'m>) {
    let (builder, none) = (ir.before(before), ir.pointer().zero());
    let arguments = [builder.flatten(variable), none, none, ir.int(32).zero(), none];
    builder.call(ANNOTATION, ir.void(), &arguments);
}

/// The address of `variable`, of which the optimizer knows nothing. Code generation drops the call.
pub fn disguise<'m>(ir: Editor<'m>, variable: Value<'m>, before: Value<'m>) -> Value<'m> {
    let (builder, none) = (ir.before(before), ir.pointer().zero());
    let arguments = [builder.flatten(variable), none, none, ir.int(32).zero(), none];
    builder.call("llvm.ptr.annotation.p0.p0", ir.pointer(), &arguments)
}
