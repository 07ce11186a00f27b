//! A reduction over a whole block, written out around the compiler's function that combines two lists.

use abi::entry::direct;
use llvm::ir::{Builder, Editor, Function, Opcode, Type, Value};

use super::{
    locals::{add_private, hide_accesses},
    numbers::{Worker, call_direct, thread_of_block},
};

/// A team may need this much shared memory for each warp, as it would with the runtime's way.
const SLOT_BYTES_PER_WARP: u64 = 8;
const FEWEST_WARPS: u64 = 8;
/// With more to move, a step for each distance would be too much code.
const MAX_UNROLLED_BYTES: u64 = 64;

pub struct Variable<'m> {
    pub address: Value<'m>,
    pub bytes: u64,
    pub alignment: u64,
    /// What it is moved as: a number of 32 or 64 bits, best the one that it is made of.
    pub word: Type<'m>,
}

pub struct Shape {
    pub warp_size: u32,
    pub max_threads: u32,
    pub shared_space: u32,
    /// Whether the team may still be reading the slots from an earlier time.
    pub repeats: bool,
}

/// A part of a variable that moves as one number.
struct Word<'m> {
    variable: usize,
    offset: u64,
    ty: Type<'m>,
}

/// A copy of each variable, and the list of their addresses.
struct Copies<'m> {
    addresses: Vec<Value<'m>>,
    list: Value<'m>,
}

pub struct Tree<'m> {
    ir: Editor<'m>,
    /// The code goes before this.
    end: Value<'m>,
    combine: Function<'m>,
    shape: Shape,
    words: Vec<Word<'m>>,
    own: Copies<'m>,
    other: Copies<'m>,
    thread: Worker<'m>,
}

impl<'m> Tree<'m> {
    /// Leaves the block's result in the first thread's variables. Returns whether the caller is that one.
    pub fn reduce(
        ir: Editor<'m>,
        end: Value<'m>,
        variables: &[Variable<'m>],
        combine: Function<'m>,
        shape: Shape,
    ) -> Value<'m> {
        // Copies that nothing else points into can stay in registers.
        let [own, other] = [(); 2].map(|()| Copies::new(ir, end, variables));
        let thread = thread_of_block(ir, &ir.before(end));
        let tree =
            Self { ir, end, combine, shape, words: words(ir, variables), own, other, thread };
        let originals = Vec::from_iter(variables.iter().map(|it| it.address));
        tree.copy(&originals, &tree.own.addresses);
        tree.within_warps();
        if tree.shape.max_threads > tree.shape.warp_size {
            tree.across_warps();
        }
        tree.copy(&tree.own.addresses, &originals);
        ir.before(end).equal(thread.number, tree.int(0u32))
    }

    fn int(&self, value: impl Into<u64>) -> Value<'m> {
        self.ir.int(32).constant(value.into())
    }

    fn bytes(&self) -> u64 {
        self.words.iter().map(|it| self.ir.size_of(it.ty)).sum()
    }

    fn at(&self, builder: &Builder<'m>, base: Value<'m>, offset: u64) -> Value<'m> {
        builder.element(self.ir.int(8), base, self.ir.int(32).constant(offset))
    }

    fn load(&self, builder: &Builder<'m>, from: &[Value<'m>], word: &Word<'m>) -> Value<'m> {
        builder.load(word.ty, self.at(builder, from[word.variable], word.offset))
    }

    fn store(&self, builder: &Builder<'m>, value: Value<'m>, to: &[Value<'m>], word: &Word<'m>) {
        builder.store(value, self.at(builder, to[word.variable], word.offset));
    }

    fn copy(&self, from: &[Value<'m>], to: &[Value<'m>]) {
        let builder = self.ir.before(self.end);
        self.words
            .iter()
            .for_each(|it| self.store(&builder, self.load(&builder, from, it), to, it));
    }

    fn combine(&self, before: Value<'m>) {
        let lists = [self.own.list, self.other.list];
        self.ir.before(before).call_through(*self.combine, self.ir.void(), &lists);
    }

    /// An instruction before which code runs only if `condition` holds.
    fn only_if(&self, condition: Value<'m>, before: Value<'m>) -> Value<'m> {
        self.ir.if_then(condition, before).1.terminator()
    }

    /// A loop from `first` that runs at least once. `body` adds its code before an instruction, and
    /// returns the next value, which has to be below `end` for another round.
    fn repeat(
        &self,
        before: Value<'m>,
        [first, end]: [Value<'m>; 2],
        body: impl FnOnce(Value<'m>, Value<'m>) -> Value<'m>,
    ) {
        let ir = self.ir;
        let (entry, round) = (ir.split_before(before), ir.append_block(before.function()));
        ir.redirect(entry, before.block(), round);
        let mut builder = ir.before(before);
        builder.move_to_end(round);
        let counter = builder.phi(first.ty());
        builder.jump(before.block());
        let jump = round.terminator();
        let next = body(counter, jump);
        let latch = jump.block();
        ir.erase(jump);
        builder.move_to_end(latch);
        builder.branch(builder.below(next, end), counter.block(), before.block());
        ir.add_incoming(counter, first, entry);
        ir.add_incoming(counter, next, latch);
        ir.keep_rolled(latch);
    }

    fn fetch(&self, before: Value<'m>, routines: [&str; 2], distance: Value<'m>) {
        let (ir, builder) = (self.ir, self.ir.before(before));
        for word in &self.words {
            let bits = ir.int(ir.size_of(word.ty) as u32 * 8);
            let is_wide = bits == ir.int(64);
            let sent = builder.bitcast(self.load(&builder, &self.own.addresses, word), bits);
            let sent = if is_wide { sent } else { builder.resize(sent, ir.int(32)) };
            let got = call_direct(ir, &builder, routines[usize::from(is_wide)], &[sent, distance]);
            let got = builder.bitcast(builder.resize(got, bits), word.ty);
            self.store(&builder, got, &self.other.addresses, word);
        }
    }

    /// Where to combine in the step of `distance`. The program's own combiner may mind being given a value
    /// twice, so it runs only in the lanes whose result goes on.
    fn if_needed(&self, distance: Value<'m>, before: Value<'m>) -> Value<'m> {
        if self
            .combine
            .instructions()
            .iter()
            .filter_map(|it| it.callee())
            .all(|it| it.is_reserved())
        {
            return before;
        }
        let builder = self.ir.before(before);
        let pair = builder.binary(Opcode::Add, distance, distance);
        let low_bits = builder.binary(Opcode::Sub, pair, self.int(1u32));
        let place = builder.binary(Opcode::And, self.thread.number, low_bits);
        self.only_if(builder.equal(place, self.int(0u32)), before)
    }

    /// Leaves each warp's result in its first lane. A lane that has no part in a step is not read again.
    fn within_warps(&self) {
        let (ir, warp_size) = (self.ir, self.shape.warp_size);
        let mut general = self.end;
        if self.bytes() <= MAX_UNROLLED_BYTES {
            let builder = ir.before(self.end);
            let stray = builder.binary(Opcode::And, self.thread.count, self.int(warp_size - 1));
            let (head, full) = ir.if_then(builder.equal(stray, self.int(0u32)), self.end);
            let (partial, mut builder) =
                (ir.append_block(self.end.function()), ir.before(self.end));
            builder.move_to_end(partial);
            builder.jump(self.end.block());
            ir.redirect(head, self.end.block(), partial);
            general = partial.terminator();
            let end = full.terminator();
            for power in 0..warp_size.ilog2() {
                self.fetch(end, direct::TREE_STEP, self.int(1u32 << power));
                self.combine(self.if_needed(self.int(1u32 << power), end));
            }
        }
        let from_here =
            ir.before(general).binary(Opcode::Sub, self.thread.count, self.thread.number);
        self.repeat(general, [self.int(1u32), self.int(warp_size)], |distance, end| {
            self.fetch(end, direct::LANE_ABOVE, distance);
            let exists = self.only_if(ir.before(end).below(distance, from_here), end);
            self.combine(self.if_needed(distance, exists));
            ir.before(end).binary(Opcode::Add, distance, distance)
        });
    }

    /// The first thread combines the other warps' results in order. Where there are fewer slots than
    /// warps, they take turns.
    fn across_warps(&self) {
        let (ir, Shape { warp_size, max_threads, shared_space, repeats }) = (self.ir, &self.shape);
        let (most, record) =
            (u64::from(max_threads.div_ceil(*warp_size)), self.bytes().next_multiple_of(8));
        let slots = (SLOT_BYTES_PER_WARP * most.max(FEWEST_WARPS) / record).clamp(1, most);
        let record = ir.int(8).array(record);
        let table =
            ir.add_variable("reduction.slots", *shared_space, record.array(slots).undefined());
        ir.set_alignment(table, 8);

        let builder = ir.before(self.end);
        let end = self.only_if(builder.below(self.int(*warp_size), self.thread.count), self.end);
        hide_accesses(ir, table, end);
        let (builder, one) = (ir.before(end), self.int(1u32));
        let warp = builder.binary(Opcode::LShr, self.thread.number, self.int(warp_size.ilog2()));
        // Made where it is needed, since mostly only the first thread does.
        let warps = |before| {
            let builder = ir.before(before);
            let padded = builder.binary(Opcode::Add, self.thread.count, self.int(warp_size - 1));
            builder.binary(Opcode::LShr, padded, self.int(warp_size.ilog2()))
        };
        let lane = builder.binary(Opcode::And, self.thread.number, self.int(warp_size - 1));
        let leads = builder.equal(lane, self.int(0u32));
        let is_first = builder.equal(self.thread.number, self.int(0u32));
        let barrier = |before| call_direct(ir, &ir.before(before), direct::SLOT_BARRIER, &[]);

        // The first slot is that of warp `base`, and warps from `first` to `limit` are combined.
        let round = |before, base, first, limit: Option<Value<'m>>, sends| {
            let slot = |before, warp| {
                let builder = ir.before(before);
                builder.element(record, table, builder.binary(Opcode::Sub, warp, base))
            };
            let sending = self.only_if(sends, before);
            self.for_each_field(sending, slot(sending, warp), |builder, word, field| {
                builder.store(self.load(builder, &self.own.addresses, word), field);
            });
            barrier(before);
            let gathering = self.only_if(is_first, before);
            self.repeat(
                gathering,
                [first, limit.unwrap_or_else(|| warps(gathering))],
                |warp, end| {
                    self.for_each_field(end, slot(end, warp), |builder, word, field| {
                        self.store(
                            builder,
                            builder.load(word.ty, field),
                            &self.other.addresses,
                            word,
                        );
                    });
                    self.combine(end);
                    ir.before(end).binary(Opcode::Add, warp, one)
                },
            );
        };
        if *repeats {
            barrier(end);
        }
        if slots == most {
            return round(end, self.int(0u32), one, None, leads);
        }
        let warps = warps(end);
        self.repeat(end, [one, warps], |base, end| {
            let builder = ir.before(end);
            let next = builder.binary(Opcode::Add, base, self.int(slots));
            let has_turn = builder.below(builder.binary(Opcode::Sub, warp, base), self.int(slots));
            let limit = builder.call("llvm.umin.i32", next.ty(), &[next, warps]);
            round(end, base, base, Some(limit), builder.binary(Opcode::And, leads, has_turn));
            barrier(self.only_if(ir.before(end).below(next, warps), end));
            next
        });
    }

    /// A slot holds the words one after another.
    fn for_each_field(
        &self,
        before: Value<'m>,
        slot: Value<'m>,
        visit: impl Fn(&Builder<'m>, &Word<'m>, Value<'m>),
    ) {
        let (builder, mut offset) = (self.ir.before(before), 0);
        for word in &self.words {
            visit(&builder, word, self.at(&builder, slot, offset));
            offset += self.ir.size_of(word.ty);
        }
    }
}

impl<'m> Copies<'m> {
    fn new(ir: Editor<'m>, before: Value<'m>, variables: &[Variable<'m>]) -> Self {
        let add =
            |bytes, alignment: u64| add_private(ir, before.function(), bytes, alignment.max(8));
        let addresses = Vec::from_iter(variables.iter().map(|it| add(it.bytes, it.alignment)));
        let (list, builder) =
            (add(ir.size_of(ir.pointer().array(variables.len() as u64)), 1), ir.before(before));
        for (&address, index) in addresses.iter().zip(0..) {
            builder.store(address, builder.element(ir.pointer(), list, ir.int(32).constant(index)));
        }
        Self { addresses, list }
    }
}

/// The largest come first, so that each is aligned in a slot.
fn words<'m>(ir: Editor<'m>, variables: &[Variable<'m>]) -> Vec<Word<'m>> {
    let mut words = Vec::new();
    for (index, variable) in variables.iter().enumerate() {
        let mut offset = 0;
        while offset < variable.bytes {
            let left = variable.bytes - offset;
            let ty = if left >= ir.size_of(variable.word) {
                variable.word
            } else {
                ir.int(8 << left.ilog2())
            };
            words.push(Word { variable: index, offset, ty });
            offset += ir.size_of(ty);
        }
    }
    words.sort_by_key(|word| std::cmp::Reverse(ir.size_of(word.ty)));
    words
}
