//! What becomes of a handle when its instruction goes.

use llvm::{
    Context,
    ir::{Editor, Value, ValueKind},
};

const IR: &str = "
define i32 @f(i32 %x) {
  %unused = add i32 %x, 1
  %used = mul i32 %x, 2
  ret i32 %used
}";

/// The module after `edit`, which gets the three instructions.
fn edited(edit: impl for<'m> FnOnce(Editor<'m>, &[Value<'m>])) -> String {
    let context = Context::new();
    let mut module = context.parse("f", IR.as_bytes()).unwrap();
    module.edit(|ir| edit(ir, &ir.function("f").unwrap().instructions()));
    module.verify().unwrap();
    module.text()
}

#[test]
fn an_erased_instruction_is_out_of_the_module_but_can_still_be_asked() {
    let text = edited(|ir, instructions| {
        let (unused, x) = (instructions[0], instructions[0].operand(0));
        ir.erase(unused);
        assert_eq!((unused.kind(), unused.opcode()), (ValueKind::Erased, None));
        assert!(x.users() == [instructions[1]]);
    });
    assert!(!text.contains("add") && text.contains("mul"));
}

#[test]
#[should_panic(expected = "only an unused instruction can be erased")]
fn an_instruction_in_use_cannot_be_erased() {
    edited(|ir, instructions| ir.erase(instructions[1]));
}

#[test]
#[should_panic(expected = "an erased instruction cannot be used")]
fn an_erased_instruction_cannot_become_an_operand() {
    edited(|ir, instructions| {
        ir.erase(instructions[0]);
        ir.set_operand(instructions[2], 0, instructions[0]);
    });
}

#[test]
#[should_panic(expected = "has been moved or erased")]
fn a_builder_does_not_outlive_its_place() {
    edited(|ir, instructions| {
        let builder = ir.before(instructions[0]);
        ir.erase(instructions[0]);
        builder.alloca(ir.int(32));
    });
}
