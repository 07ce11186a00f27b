//! One name for each operation. The generations spell most of them differently.

/// Words of a mnemonic, and what replaces them.
#[rustfmt::skip]
const WORDS: &[(&str, &str)] = &[
    ("e32", ""), ("e64", ""), ("sdwa", ""), ("dpp", ""), ("dual", ""), ("nc", ""),
    ("read", "load"), ("read2", "load_2addr"), ("read2st64", "load_2addr_stride64"),
    ("write", "store"), ("write2", "store_2addr"), ("write2st64", "store_2addr_stride64"),
    ("wrxchg", "swap"), ("storexchg", "swap"), ("cmpstore", "cmpswap"), ("csub", "sub_clamp"),
    ("byte", "b8"), ("ubyte", "u8"), ("sbyte", "i8"),
    ("short", "b16"), ("ushort", "u16"), ("sshort", "i16"),
    ("dword", "b32"), ("dwordx2", "b64"), ("dwordx3", "b96"), ("dwordx4", "b128"),
    ("dwordx8", "b256"), ("dwordx16", "b512"),
    ("andn1", "and_not0"), ("andn2", "and_not1"), ("orn1", "or_not0"), ("orn2", "or_not1"),
    ("addc", "add_co_ci"), ("subb", "sub_co_ci"), ("subbrev", "subrev_co_ci"),
    ("pkrtz", "pk_rtz"), ("pknorm", "pk_norm"), ("flr", "floor"), ("rpi", "nearest"),
    ("fmaak", "fma"), ("fmamk", "fma"), ("madak", "mad"), ("madmk", "mad"),
    ("dot2acc", "dot2c"),
];

/// Whole names, after their words have been replaced.
#[rustfmt::skip]
const NAMES: &[(&str, &str)] = &[
    ("s_add_u32", "s_add_co_u32"), ("s_sub_u32", "s_sub_co_u32"),
    ("s_add_i32", "s_add_co_i32"), ("s_sub_i32", "s_sub_co_i32"), ("s_addk_i32", "s_addk_co_i32"),
    ("s_ff1_i32_b32", "s_ctz_i32_b32"), ("s_ff1_i32_b64", "s_ctz_i32_b64"),
    ("s_flbit_i32_b32", "s_clz_i32_u32"), ("s_flbit_i32_b64", "s_clz_i32_u64"),
    ("s_flbit_i32", "s_cls_i32"), ("s_flbit_i32_i64", "s_cls_i32_i64"),
    ("s_cvt_hi_f32_f16", "s_cvt_f32_high_f16"),
    ("v_add_co_ci_co_u32", "v_add_co_ci_u32"), ("v_sub_co_ci_co_u32", "v_sub_co_ci_u32"),
    ("v_subrev_co_ci_co_u32", "v_subrev_co_ci_u32"),
    ("v_mad_u64_u32", "v_mad_co_u64_u32"), ("v_mad_i64_i32", "v_mad_co_i64_i32"),
    ("v_ffbl_b32", "v_ctz_i32_b32"), ("v_ffbh_u32", "v_clz_i32_u32"), ("v_ffbh_i32", "v_cls_i32"),
    ("v_bfrev_b32", "v_brev_b32"), ("v_rcp_iflag_f32", "v_rcp_f32"),
    ("v_mul_legacy_f32", "v_mul_dx9_zero_f32"),
    ("v_accvgpr_load_b32", "v_accvgpr_mov_b32"), ("v_accvgpr_store_b32", "v_accvgpr_mov_b32"),
    ("v_accvgpr_load", "v_accvgpr_mov_b32"), ("v_accvgpr_store", "v_accvgpr_mov_b32"),
];

pub fn canonical(mnemonic: &str) -> String {
    fn replace<'a>(table: &[(&str, &'static str)], old: &'a str) -> &'a str {
        table.iter().find(|(its, _)| *its == old).map_or(old, |(_, new)| new)
    }
    let words = mnemonic.split('_').map(|word| replace(WORDS, word)).filter(|it| !it.is_empty());
    replace(NAMES, &words.collect::<Vec<_>>().join("_")).to_owned()
}

#[test]
fn generations_agree_on_names() {
    for (old, new) in [
        ("ds_read2st64_b64", "ds_load_2addr_stride64_b64"),
        ("v_addc_co_u32_e32", "v_add_co_ci_u32_e64_dpp"),
        ("s_addc_u32", "s_add_co_ci_u32"),
        ("v_add_u32_sdwa", "v_dual_add_nc_u32"),
    ] {
        assert_eq!(canonical(old), canonical(new));
    }
}
