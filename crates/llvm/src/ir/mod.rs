//! Handles for reading and editing a module.
//!
//! inkwell gives each kind of value its own type and panics on the kinds it does not know, which
//! suits building a module but not walking one that a user wrote. Only its enums serve here.
//!
//! **A handle is always live.** It borrows its module, and whatever frees parts of a module (a pass,
//! a link, code generation) needs the module to itself. An [`Editor`] frees what it erased only when
//! its handles are gone. So the safety comments here are about the kind of a value, which LLVM's
//! release build does not check. Asking a value of the wrong kind is a bug, and panics.

mod address;
mod attribute;
mod block;
mod builder;
mod constant;
mod editor;
mod global;
mod handles;
mod identity;
mod instruction;
mod metadata;
mod module;
mod provenance;
mod relocate;
mod split;
mod tail_calls;
mod types;
mod value;

pub use inkwell::{
    AtomicOrdering, AtomicRMWBinOp as AtomicOp, FloatPredicate, GlobalVisibility as Visibility,
    IntPredicate, module::Linkage, values::InstructionOpcode as Opcode,
};

pub(crate) use self::relocate::relocate;
pub use self::{
    address::Place,
    attribute::Slot,
    builder::Builder,
    editor::Editor,
    handles::{Block, Function, Ir, Location, Type, Value},
    types::{Signature, TypeKind},
    value::ValueKind,
};
