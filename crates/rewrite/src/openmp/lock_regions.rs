//! Finding the code that runs while a lock is held.
//!
//! Locks are counted, not matched: a region starts where the count leaves zero and ends where it
//! comes back. That covers nested and hand-over-hand locking, and needs no alias analysis.

use std::collections::{HashMap, HashSet};

use llvm::ir::{Block, Function, Opcode, Slot, Value};

use super::calls::describe;
use crate::remark::{Reason, require};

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

const DEPENDS_ON_PATH: &str = "which locks are held depends on the path through the code";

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
/// It is not known where that depends on the path, or where the function may wait for other threads.
#[derive(Default)]
pub struct Effects<'m> {
    known: HashMap<Function<'m>, Result<i32, Reason>>,
    depth: usize,
}

impl<'m> Effects<'m> {
    fn of_instruction(&mut self, instruction: Value<'m>) -> Result<i32, Reason> {
        match instruction.opcode() {
            Some(Opcode::Call | Opcode::Invoke | Opcode::CallBr | Opcode::IndirectBr) => {
                let unknown = "the locked code has a call through a pointer, or inline assembly";
                self.of_function(instruction.callee().ok_or(unknown)?)
            }
            _ => Ok(0),
        }
    }

    pub fn of_function(&mut self, function: Function<'m>) -> Result<i32, Reason> {
        if let Some(effect) = self.known.get(&function) {
            return effect.clone();
        }
        // A recursive call finds this entry.
        self.known.insert(function, Err("the locked code has a recursive call".into()));
        let effect = if function.is_declaration() {
            of_declaration(function)
        } else if self.depth < MAX_CALL_DEPTH {
            self.depth += 1;
            let effect = self.of_body(function);
            self.depth -= 1;
            effect
        } else {
            Err(format!("the locked code has calls over {MAX_CALL_DEPTH} deep").into())
        };
        self.known.insert(function, effect.clone());
        effect
    }

    fn of_body(&mut self, function: Function<'m>) -> Result<i32, Reason> {
        let mut walk = Walk::default();
        walk.reach(function.entry(), 0)?;
        let mut effect = None;
        while let Some((block, mut held)) = walk.pending.pop() {
            for instruction in block.instructions() {
                held =
                    held.checked_add(self.of_instruction(instruction)?).ok_or(DEPENDS_ON_PATH)?;
            }
            if block.terminator().is(Opcode::Return) && *effect.get_or_insert(held) != held {
                return Err(DEPENDS_ON_PATH.into());
            }
            block.successors().into_iter().try_for_each(|next| walk.reach(next, held))?;
        }
        Ok(effect.unwrap_or(0))
    }

    /// The region that starts at `acquire`, if every path from it gives its locks back.
    pub fn region(&mut self, acquire: Value<'m>) -> Result<Region<'m>, Reason> {
        let (mut walk, mut releases, mut passed) = (Walk::default(), Vec::new(), HashSet::new());
        let (mut next, mut calls) = (Some((acquire, 0i32)), Vec::new());
        while let Some((start, mut held)) = next {
            let mut cursor = Some(start);
            while let Some(instruction) = cursor {
                held =
                    held.checked_add(self.of_instruction(instruction)?).ok_or(DEPENDS_ON_PATH)?;
                require(held >= 0, "it releases more locks than it sets")?;
                require(
                    !instruction.is(Opcode::Return),
                    "its function can return with the lock held",
                )?;
                if instruction.is(Opcode::Call) && instruction != acquire {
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
        require(!releases.is_empty(), "the lock is never released")?;
        require(
            walk.held.keys().all(is_inner),
            "the locked code can be entered in another way too",
        )?;
        Ok(Region { acquire, releases, calls })
    }
}

fn of_declaration(function: Function<'_>) -> Result<i32, Reason> {
    let name = function.name();
    let name = name.trim_end_matches('_');
    let may_wait = if name.starts_with("llvm.") {
        function.has_attribute(Slot::Whole, "convergent")
    } else {
        (name.starts_with("__kmpc_") || name.starts_with("ompx_"))
            && !INDEPENDENT.iter().any(|prefix| name.starts_with(prefix))
    };
    if acquires(name) {
        Ok(1)
    } else if RELEASE.contains(&name) {
        Ok(-1)
    } else if may_wait || TRY.contains(&name) {
        Err(format!("the locked code {}", describe(name)).into())
    } else {
        Ok(0)
    }
}

/// A search of blocks, each of which must always be entered with the same number of locks.
#[derive(Default)]
struct Walk<'m> {
    held: HashMap<Block<'m>, i32>,
    pending: Vec<(Block<'m>, i32)>,
}

impl<'m> Walk<'m> {
    fn reach(&mut self, block: Block<'m>, held: i32) -> Result<(), Reason> {
        match self.held.insert(block, held) {
            None => self.pending.push((block, held)),
            Some(before) if before != held => return Err(DEPENDS_ON_PATH.into()),
            Some(_) => {}
        }
        Ok(())
    }
}
