use llvm::Disassembler;
use targets::Arch;

use super::*;

fn is_supported(arch: &str, text: &str) -> bool {
    let generation = Generation::of(Arch::parse(arch).unwrap()).unwrap();
    let step = decode(text, Context { generation, word: 0, next: 1, next_address: 4 });
    !matches!(step.op, Op::Unsupported(_))
}

#[test]
fn what_is_not_understood_in_full_is_unsupported() {
    for (known, unknown) in [
        ("v_add_f32_e64 v0, v1, v2 clamp", "v_add_f32_e64 v0, v1, v2 novel"),
        ("v_add_f32_e32 v0, v1, v2", "v_add_f32_e32 v0, v1, v2, v3"),
        ("v_add_f64 v[0:1], v[2:3], 1.0", "v_add_f64 v[0:1], v2, 1.0"),
        ("v_sub_u32_e64 v0, v1, v2 clamp", "v_xor_b32_e64 v0, v1, v2 clamp"),
        ("v_pk_add_f32 v[0:1], v[2:3], 1.0 op_sel_hi:[1,0]", "v_pk_add_f32 v[0:1], v[2:3], 1.0"),
        ("buffer_load_dword v0, v1, s[0:3], 0 offen", "buffer_load_dword v0, v1, s[0:3], 0 idxen"),
        ("global_load_dword v0, v[2:3], off", "global_load_lds_dword v[2:3], off"),
        ("s_getreg_b32 s0, hwreg(HW_REG_MODE, 0, 4)", "s_getreg_b32 s0, hwreg(HW_REG_HW_ID)"),
        ("v_dot2_f32_f16 v0, v1, v2, v3", "v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v1, a[0:3]"),
    ] {
        assert!(is_supported("gfx942", known), "{known}");
        assert!(!is_supported("gfx942", unknown), "{unknown}");
    }
}

/// For the other architectures, some bytes that no compiler writes crash LLVM's disassembler.
#[test]
fn no_instruction_makes_the_decoder_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let disassembler = Disassembler::for_amdgpu("gfx1100").unwrap();
    let texts =
        (0..50_000).filter_map(|_| disassembler.instruction(&random.u128(..).to_le_bytes()));
    assert!(texts.filter(|(text, _)| is_supported("gfx1100", text)).count() > 1000);
}
