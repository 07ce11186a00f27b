//! Finding the code that runs while a lock is held.
//!
//! Locks are counted, not matched: a region starts where the count leaves zero and ends where it
//! comes back. That covers nested and hand-over-hand locking, and needs no alias analysis.

use std::collections::{HashMap, HashSet};

use crate::edit::{Block, Opcode, Value};

const ACQUIRE: [&str; 4] =
    ["omp_set_lock", "omp_set_nest_lock", "__kmpc_critical", "__kmpc_critical_with_hint"];
const RELEASE: [&str; 3] = ["omp_unset_lock", "omp_unset_nest_lock", "__kmpc_end_critical"];
/// These may or may not take the lock, so the count is lost.
const TRY: [&str; 2] = ["omp_test_lock", "omp_test_nest_lock"];
/// Entry points that never wait for another thread. The others of these families may.
const INDEPENDENT: [&str; 10] = [
    "__kmpc_alloc_shared",
    "__kmpc_free_shared",
    "__kmpc_flush",
    "__kmpc_get_",
    "__kmpc_global_thread_num",
    "__kmpc_syncwarp",
    "__kmpc_warp_active_thread_mask",
    "ompx_block_",
    "ompx_grid_",
    "ompx_thread_",
];
/// How deep calls are followed.
const MAX_CALL_DEPTH: usize = 64;

/// Whether a function of this name, in C's or Fortran's spelling, blocks until it has a lock.
pub fn acquires(name: &str) -> bool {
    ACQUIRE.contains(&name.trim_end_matches('_'))
}

/// A single-entry piece of a function that holds a lock throughout and waits for no other thread.
pub struct Region<'m> {
    pub acquire: Value<'m>,
    /// The calls that release the last lock.
    pub releases: Vec<Value<'m>>,
    /// The calls after `acquire`.
    pub calls: Vec<Value<'m>>,
}

/// By how much each function changes the number of locks held.
///
/// It is `None` where that depends on the path, or where the function may wait for other threads.
#[derive(Default)]
pub struct Effects<'m> {
    known: HashMap<Value<'m>, Option<i32>>,
    depth: usize,
}

impl<'m> Effects<'m> {
    pub fn of_instruction(&mut self, instruction: Value<'m>) -> Option<i32> {
        match instruction.opcode() {
            Some(Opcode::LLVMCall) => self.of_function(instruction.callee()?),
            Some(Opcode::LLVMInvoke | Opcode::LLVMCallBr | Opcode::LLVMIndirectBr) => None,
            _ => Some(0),
        }
    }

    fn of_function(&mut self, function: Value<'m>) -> Option<i32> {
        if let Some(&effect) = self.known.get(&function) {
            return effect;
        }
        // A recursive call finds this entry.
        self.known.insert(function, None);
        let effect = if function.is_declaration() {
            of_declaration(function)
        } else if self.depth < MAX_CALL_DEPTH {
            self.depth += 1;
            let effect = self.of_body(function);
            self.depth -= 1;
            effect
        } else {
            None
        };
        self.known.insert(function, effect);
        effect
    }

    fn of_body(&mut self, function: Value<'m>) -> Option<i32> {
        let mut walk = Walk::default();
        walk.reach(function.blocks()[0], 0)?;
        let mut effect = None;
        while let Some((block, mut held)) = walk.pending.pop() {
            for instruction in block.instructions() {
                held = held.checked_add(self.of_instruction(instruction)?)?;
            }
            if block.terminator().has_opcode(Opcode::LLVMRet) && *effect.get_or_insert(held) != held
            {
                return None;
            }
            block.successors().into_iter().try_for_each(|next| walk.reach(next, held))?;
        }
        Some(effect.unwrap_or(0))
    }

    /// The region that starts at `acquire`, if every path from it gives its locks back.
    pub fn region(&mut self, acquire: Value<'m>) -> Option<Region<'m>> {
        let (mut walk, mut releases, mut passed) = (Walk::default(), Vec::new(), HashSet::new());
        let (mut next, mut calls) = (Some((acquire, 0i32)), Vec::new());
        while let Some((start, mut held)) = next {
            let mut cursor = Some(start);
            while let Some(instruction) = cursor {
                held = held.checked_add(self.of_instruction(instruction)?)?;
                if held < 0 || instruction.has_opcode(Opcode::LLVMRet) {
                    return None;
                }
                if instruction.is_call() && instruction != acquire {
                    calls.push(instruction);
                }
                if held == 0 {
                    releases.push(instruction);
                    break;
                }
                cursor = instruction.next();
            }
            if held > 0 {
                passed.insert(start.block());
                start.block().successors().into_iter().try_for_each(|it| walk.reach(it, held))?;
            }
            next = walk.pending.pop().map(|(block, held)| (block.first(), held));
        }
        let is_inner = |block: &Block<'m>| {
            *block != acquire.block() && block.predecessors().iter().all(|it| passed.contains(it))
        };
        (!releases.is_empty() && walk.held.keys().all(is_inner)).then_some(Region {
            acquire,
            releases,
            calls,
        })
    }
}

fn of_declaration(function: Value<'_>) -> Option<i32> {
    let name = function.name();
    let name = name.trim_end_matches('_');
    let may_wait = if name.starts_with("llvm.") {
        function.has_attribute("convergent")
    } else {
        (name.starts_with("__kmpc_") || name.starts_with("ompx_"))
            && !INDEPENDENT.iter().any(|prefix| name.starts_with(prefix))
    };
    if acquires(name) {
        Some(1)
    } else if RELEASE.contains(&name) {
        Some(-1)
    } else {
        (!may_wait && !TRY.contains(&name)).then_some(0)
    }
}

/// A search of blocks, each of which must always be entered with the same number of locks.
#[derive(Default)]
struct Walk<'m> {
    held: HashMap<Block<'m>, i32>,
    pending: Vec<(Block<'m>, i32)>,
}

impl<'m> Walk<'m> {
    fn reach(&mut self, block: Block<'m>, held: i32) -> Option<()> {
        match self.held.insert(block, held) {
            None => self.pending.push((block, held)),
            Some(before) if before != held => return None,
            Some(_) => {}
        }
        Some(())
    }
}
