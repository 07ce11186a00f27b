//! The numbers by which threads and teams share out work.

use abi::entry::direct;
use llvm::ir::{Builder, Editor, Opcode, Slot, Type, Value};

/// Marks a call by which a rewrite asks for a number, so that the program never sees the answer.
const OWN: &str = "devicertl-own-question";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    Thread,
    Threads,
    Team,
    Teams,
}

impl Number {
    const ALL: [Self; 4] = [Self::Thread, Self::Threads, Self::Team, Self::Teams];

    /// OpenMP's routine, and the one that asks the hardware about a block.
    fn routines(self) -> [&'static str; 2] {
        match self {
            Self::Thread => ["omp_get_thread_num", "ompx_thread_id"],
            Self::Threads => ["omp_get_num_threads", "ompx_block_dim"],
            Self::Team => ["omp_get_team_num", "ompx_block_id"],
            Self::Teams => ["omp_get_num_teams", "ompx_grid_dim"],
        }
    }

    /// Of the innermost team, whatever that is.
    pub fn ask<'m>(self, ir: Editor<'m>, builder: &Builder<'m>) -> Value<'m> {
        let call = builder.call(self.routines()[0], ir.int(32), &[]);
        ir.mark(call, OWN);
        call
    }

    /// For a team that is the whole block.
    pub fn of_block<'m>(self, ir: Editor<'m>, builder: &Builder<'m>) -> Value<'m> {
        let call = self.of_block_for_program(ir, builder);
        ir.mark(call, OWN);
        call
    }

    /// The same, where the program sees it.
    pub fn of_block_for_program<'m>(self, ir: Editor<'m>, builder: &Builder<'m>) -> Value<'m> {
        let call = builder.call(self.routines()[1], ir.int(32), &[ir.int(32).zero()]);
        // So that it is optimized as a register before the runtime comes in.
        for promise in ["memory", "nounwind", "willreturn"] {
            ir.add_attribute(call, Slot::Whole, promise);
        }
        call
    }

    /// What a rewrite asks with `call`.
    pub fn own(call: Value<'_>) -> Option<Self> {
        let name = call.callee().filter(|_| call.has_mark(OWN))?.name();
        Self::ALL.into_iter().find(|it| it.routines().contains(&name.as_str()))
    }

    /// What anyone asks OpenMP with `call`.
    pub fn asked(call: Value<'_>) -> Option<Self> {
        Self::ALL.into_iter().find(|it| call.is_call_to(it.routines()[0]))
    }
}

/// A worker's number, and how many there are.
#[derive(Clone, Copy)]
pub struct Worker<'m> {
    pub number: Value<'m>,
    pub count: Value<'m>,
}

/// How many threads a launch can have before its last team.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GridSize {
    Below31Bits,
    Below32Bits,
    Any,
}

impl<'m> Worker<'m> {
    pub fn resized(self, builder: &Builder<'m>, ty: Type<'m>) -> Self {
        Self { number: builder.resize(self.number, ty), count: builder.resize(self.count, ty) }
    }

    /// The place of `inner` among the members of all that are like `self`. What does not fit in `ty`
    /// becomes its largest value.
    pub fn nested(
        self,
        builder: &Builder<'m>,
        inner: Self,
        ty: Type<'m>,
        wide: Type<'m>,
        size: GridSize,
    ) -> Self {
        let fits = ty == wide || size != GridSize::Any;
        let [outer, inner] =
            [self, inner].map(|it| it.resized(builder, if fits { ty } else { wide }));
        let times = |it| builder.binary(Opcode::Mul, it, inner.count);
        if ty != wide && size == GridSize::Below32Bits {
            let add = |left, right| builder.call("llvm.uadd.sat.i32", ty, &[left, right]);
            let others = builder.binary(Opcode::Sub, outer.count, ty.constant(1));
            let number = add(times(outer.number), inner.number);
            return Self { number, count: add(times(others), inner.count) };
        }
        let number = builder.binary(Opcode::Add, times(outer.number), inner.number);
        let largest = builder.resize(ty.constant(u64::MAX), wide);
        let [number, count] = [number, times(outer.count)].map(|it| match fits {
            true => it,
            false => builder.resize(builder.call("llvm.umin.i64", wide, &[it, largest]), ty),
        });
        Self { number, count }
    }
}

pub fn team<'m>(ir: Editor<'m>, builder: &Builder<'m>) -> Worker<'m> {
    Worker {
        number: Number::Team.of_block(ir, builder),
        count: Number::Teams.of_block(ir, builder),
    }
}

pub fn thread_of_block<'m>(ir: Editor<'m>, builder: &Builder<'m>) -> Worker<'m> {
    let number = Number::Thread.of_block(ir, builder);
    Worker { number, count: Number::Threads.of_block(ir, builder) }
}

pub fn thread<'m>(ir: Editor<'m>, builder: &Builder<'m>) -> Worker<'m> {
    Worker { number: Number::Thread.ask(ir, builder), count: Number::Threads.ask(ir, builder) }
}

/// Has a rewrite's `question` get the answer that `answer` makes in the type in which it is used.
pub fn renumber<'m>(
    ir: Editor<'m>,
    question: Value<'m>,
    answer: impl Fn(&Builder<'m>, Type<'m>) -> Value<'m>,
) {
    let widened = question.users().into_iter().filter(|it| it.is(Opcode::ZExt));
    for value in Vec::from_iter(widened.chain([question])) {
        ir.replace(value, answer(&ir.before(value), value.ty()));
    }
}

/// Calls one of the runtime's [`direct`] entry points, all of which involve other threads.
pub fn call_direct<'m>(
    ir: Editor<'m>,
    builder: &Builder<'m>,
    name: &str,
    arguments: &[Value<'m>],
) -> Value<'m> {
    debug_assert!(name.starts_with(direct::PREFIX));
    let call = builder.call(name, arguments.first().map_or(ir.void(), |it| it.ty()), arguments);
    for attribute in ["convergent", "nounwind"] {
        ir.add_attribute(call, Slot::Whole, attribute);
        ir.add_attribute(call.called().expect("it is a call"), Slot::Whole, attribute);
    }
    // flang does not say that of its functions.
    ir.add_attribute(*call.function(), Slot::Whole, "convergent");
    call
}
