//! The calling convention of NVPTX, for a file that flang compiled without it.
//!
//! Such a file passes structs as values. The convention passes the address of a copy, and a string as its
//! address, with the length after all other arguments.

use llvm::{
    Module,
    ir::{Editor, Function, Linkage, Opcode, Slot, Type, TypeKind, Value},
};

const INNER_SUFFIX: &str = ".plain";

pub fn follow_convention(module: &mut Module<'_>) {
    let names = module.edit(|ir| {
        let mut functions = ir.functions();
        functions.retain(|it| !it.is_reserved() && it.parameters().iter().any(is_struct));
        for function in &functions {
            let (plain, result) = (function.parameters(), result_of(*function));
            let is_text = |it: &&Value<'_>| is_string(it.ty());
            let mut types = Vec::from_iter(
                plain.iter().map(|it| if is_struct(it) { ir.pointer() } else { it.ty() }),
            );
            types.extend(plain.iter().filter(is_text).map(|_| ir.int(64)));
            let outer = ir.add_function(&(function.name() + INNER_SUFFIX), result.function(&types));
            mark_copies(ir, *outer, &plain);
        }
        Vec::from_iter(functions.iter().map(|it| it.name()))
    });
    names.iter().for_each(|name| module.swap_functions(name, &(name.clone() + INNER_SUFFIX)));
    module.edit(|ir| {
        let mut calls =
            Vec::from_iter(ir.definitions().into_iter().flat_map(Function::instructions));
        calls.retain(|it| {
            it.is(Opcode::Call)
                && it.callee().is_none_or(|it| !it.is_reserved())
                && it.arguments().iter().any(is_struct)
        });
        calls.into_iter().for_each(|call| convert(ir, call));
        for name in &names {
            let [outer, inner] = [name, &(name.clone() + INNER_SUFFIX)].map(|it| ir.function(it));
            if let Some((outer, inner)) = outer.zip(inner.filter(|it| !it.is_declaration())) {
                forward(ir, outer, inner);
            }
        }
    });
}

fn is_struct(value: &Value<'_>) -> bool {
    value.ty().kind() == TypeKind::Struct
}

/// A derived type has a name, so this cannot be one.
fn is_string(ty: Type<'_>) -> bool {
    ty.to_string() == "{ ptr, i64 }"
}

fn result_of(function: Function<'_>) -> Type<'_> {
    function.value_type().signature().expect("a function has a signature").result
}

fn mark_copies<'m>(ir: Editor<'m>, on: Value<'m>, plain: &[Value<'m>]) {
    for (index, value) in plain.iter().enumerate() {
        if is_struct(value) && !is_string(value.ty()) {
            let (slot, ty) = (Slot::Parameter(index), value.ty());
            ir.set_attribute_type(on, slot, "byval", ty);
            ir.set_attribute_number(on, slot, "align", ir.alignment_of(ty));
        }
    }
}

fn convert<'m>(ir: Editor<'m>, call: Value<'m>) {
    let (builder, plain, mut lengths) = (ir.before(call), call.arguments(), Vec::new());
    let mut arguments = plain.clone();
    for argument in arguments.iter_mut().filter(|it| is_struct(it)) {
        let copy = ir.at_start(call.function()).alloca(argument.ty());
        builder.store(*argument, copy);
        *argument = match is_string(argument.ty()) {
            true => {
                let length = builder.element(ir.int(64), copy, ir.int(32).constant(1));
                lengths.push(builder.load(ir.int(64), length));
                builder.load(ir.pointer(), copy)
            }
            false => copy,
        };
    }
    arguments.extend(lengths);
    let target = call.called().expect("it is a call");
    let converted = builder.call_through(target, call.ty(), &arguments);
    mark_copies(ir, converted, &plain);
    ir.replace(call, converted);
}

/// Gives `outer` a body that calls `inner`, which holds the code.
fn forward<'m>(ir: Editor<'m>, outer: Function<'m>, inner: Function<'m>) {
    let (builder, given) = (ir.at_end(ir.append_block(outer)), outer.parameters());
    let mut lengths = given[inner.parameters().len()..].iter();
    let mut arguments = Vec::new();
    for (&value, plain) in given.iter().zip(inner.parameters()) {
        let mut at = value;
        if is_string(plain.ty()) {
            at = builder.alloca(plain.ty());
            builder.store(value, at);
            let length = *lengths.next().expect("each string has a length");
            builder.store(length, builder.element(ir.int(64), at, ir.int(32).constant(1)));
        }
        arguments.push(if is_struct(&plain) { builder.load(plain.ty(), at) } else { value });
    }
    builder.return_result_of(builder.call_through(*inner, result_of(inner), &arguments));
    ir.set_linkage(*outer, inner.linkage());
    ir.set_linkage(*inner, Linkage::Internal);
}
