//! The arithmetic operations, and LLVM's names for them.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Integer(IntegerOp),
    Float(FloatOp),
    FCmp(FloatPredicate),
    SiToFp,
    UiToFp,
    /// Yields its second operand, for `atomicrmw`.
    Xchg,
    Nvvm(Nvvm),
}

/// Defines an enum, with the instruction or the intrinsics that each variant stands for, if any.
macro_rules! named {
    ($($(#[$note:meta])* enum $name:ident {
        $($variant:ident $(= $first:literal $(| $other:literal)*)?,)*
    })*) => {$(
        $(#[$note])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant,)* }

        impl $name {
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($($first $(| $other)* => Some(Self::$variant),)?)*
                    _ => None,
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str(match self {
                    $(Self::$variant => [$($first,)? stringify!($variant)][0],)*
                })
            }
        }
    )*};
}

named! {
    /// Its operands and its result are integers.
    enum IntegerOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", PtrToInt = "ptrtoint", IntToPtr = "inttoptr",
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", URem = "urem", SDiv = "sdiv", SRem = "srem",
        And = "and", Nand = "nand", Or = "or", Xor = "xor", PtrMask = "ptrmask",
        Shl = "shl", LShr = "lshr", AShr = "ashr", FShl = "fshl", FShr = "fshr",
        Eq = "icmp eq", Ne = "icmp ne", Ugt = "icmp ugt", Uge = "icmp uge", Ult = "icmp ult",
        Ule = "icmp ule", Sgt = "icmp sgt", Sge = "icmp sge", Slt = "icmp slt", Sle = "icmp sle",
        UCmp = "ucmp", SCmp = "scmp", UMax = "umax", UMin = "umin", SMax = "smax", SMin = "smin", Abs = "abs",
        CtPop = "ctpop", Ctlz = "ctlz", Cttz = "cttz", BSwap = "bswap", BitReverse = "bitreverse",
        UAddSat = "uadd.sat", USubSat = "usub.sat", SAddSat = "sadd.sat", SSubSat = "ssub.sat",
        UAddOverflows, USubOverflows, UMulOverflows, SAddOverflows, SSubOverflows, SMulOverflows,
        UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond",
        UMulHi, SMulHi, USad, SSad,
        UMul24 = "amdgcn.mul.u24", SMul24 = "amdgcn.mul.i24", UBfe = "amdgcn.ubfe",
    }

    /// Its first operand is a floating-point number.
    enum FloatOp {
        FNeg = "fneg", FAbs = "fabs", CopySign = "copysign", IsFpClass = "is.fpclass" | "amdgcn.class",
        FpExt = "fpext", FpTrunc = "fptrunc", Canonicalize = "canonicalize" | "arithmetic.fence",
        FpToUi = "fptoui" | "fptoui.sat", FpToSi = "fptosi" | "fptosi.sat",
        LRound = "lround" | "llround", LRint = "lrint" | "llrint",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv" | "amdgcn.fdiv.fast", FRem = "frem",
        Fma = "fma" | "fmuladd", MinNum = "minnum" | "minimumnum", MaxNum = "maxnum" | "maximumnum",
        Minimum = "minimum", Maximum = "maximum", FMed3 = "amdgcn.fmed3", Saturate,
        Floor = "floor", Ceil = "ceil", Trunc = "trunc", Round = "round",
        Rint = "rint" | "nearbyint" | "roundeven", Fract = "amdgcn.fract", ModfFraction,
        Ldexp = "ldexp", FrexpFraction = "amdgcn.frexp.mant", FrexpExponent = "amdgcn.frexp.exp",
        Sqrt = "sqrt" | "amdgcn.sqrt", Rcp = "amdgcn.rcp", Rsqrt = "amdgcn.rsq",
        Pow = "pow", PowI = "powi", Exp = "exp", Exp2 = "exp2" | "amdgcn.exp2", Exp10 = "exp10",
        Log = "log", Log2 = "log2" | "amdgcn.log", Log10 = "log10",
        Sin = "sin", Cos = "cos", Tan = "tan", Tanh = "tanh",
        SinOfTurns = "amdgcn.sin", CosOfTurns = "amdgcn.cos", TrigPreop = "amdgcn.trig.preop",
    }
}

/// As bits, its number is the outcomes for which it holds: equal, greater, less, unordered.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatPredicate {
    False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, True,
}

/// One of NVPTX's arithmetic intrinsics, with the modifiers of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nvvm {
    pub op: NvvmOp,
    /// Without one, it rounds to nearest.
    pub direction: Option<Direction>,
    pub flushes_to_zero: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NvvmOp {
    Integer(IntegerOp),
    Float(FloatOp),
    ToInteger { is_signed: bool },
    ToFloat { is_signed: bool },
    ToHalf,
    LowWord,
    HighWord,
    JoinWords,
    PermuteBytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    TowardZero,
    Down,
    Up,
}

impl Operator {
    /// What it counts for in a profile. Comparing, converting and rounding count for nothing.
    pub fn float_operations(self) -> u32 {
        use FloatOp::*;
        let (Self::Float(op) | Self::Nvvm(Nvvm { op: NvvmOp::Float(op), .. })) = self else {
            return 0;
        };
        match op {
            Fma => 2,
            FAdd | FSub | FMul | FDiv | FRem | Sqrt | Rcp | Rsqrt | Pow | PowI | Exp | Exp2
            | Exp10 | Log | Log2 | Log10 | Sin | Cos | Tan | Tanh | SinOfTurns | CosOfTurns => 1,
            _ => 0,
        }
    }

    /// Takes an intrinsic's name without `llvm.` and its types.
    pub fn of_intrinsic(name: &str) -> Option<Self> {
        // The intrinsic `trunc` is the floating-point one.
        FloatOp::named(name).map(Self::Float).or_else(|| IntegerOp::named(name).map(Self::Integer))
    }

    /// The same without `llvm.nvvm.`: `fma.rz.ftz.f`, `d2i.rn`.
    pub fn of_nvvm_intrinsic(name: &str) -> Option<Self> {
        let (base, modifiers) = name.split_once('.').unwrap_or((name, ""));
        let has = |modifier: &str| modifiers.split('.').any(|each| each == modifier);
        let known = ["", "rn", "rz", "rm", "rp", "ftz", "approx", "full", "lo", "hi", "i2d"];
        let types = ["f", "d", "i", "ui", "ll", "ull", "s", "us"];
        if !modifiers.split('.').all(|each| known.contains(&each) || types.contains(&each)) {
            return None;
        }
        let directions =
            [("rz", Direction::TowardZero), ("rm", Direction::Down), ("rp", Direction::Up)];
        let direction = directions.into_iter().find(|(name, _)| has(name)).map(|(_, each)| each);
        let by_sign = |unsigned, signed| {
            NvvmOp::Integer(if modifiers.starts_with('u') { unsigned } else { signed })
        };
        let op = match base {
            "d2i" if has("lo") => NvvmOp::LowWord,
            "d2i" if has("hi") => NvvmOp::HighWord,
            "lohi" => NvvmOp::JoinWords,
            "prmt" => NvvmOp::PermuteBytes,
            "mulhi" => by_sign(IntegerOp::UMulHi, IntegerOp::SMulHi),
            "mul24" => by_sign(IntegerOp::UMul24, IntegerOp::SMul24),
            "sad" => by_sign(IntegerOp::USad, IntegerOp::SSad),
            "f2h" => NvvmOp::ToHalf,
            "f2i" | "f2ll" | "d2i" | "d2ll" => NvvmOp::ToInteger { is_signed: true },
            "f2ui" | "f2ull" | "d2ui" | "d2ull" => NvvmOp::ToInteger { is_signed: false },
            "i2f" | "ll2f" | "i2d" | "ll2d" => NvvmOp::ToFloat { is_signed: true },
            "ui2f" | "ull2f" | "ui2d" | "ull2d" => NvvmOp::ToFloat { is_signed: false },
            _ => NvvmOp::Float(nvvm_float_op(base)?),
        };
        Some(Self::Nvvm(Nvvm { op, direction, flushes_to_zero: has("ftz") }))
    }
}

fn nvvm_float_op(base: &str) -> Option<FloatOp> {
    Some(match base {
        "add" => FloatOp::FAdd,
        "sub" => FloatOp::FSub,
        "mul" => FloatOp::FMul,
        "div" => FloatOp::FDiv,
        "fmin" => FloatOp::MinNum,
        "fmax" => FloatOp::MaxNum,
        "ex2" => FloatOp::Exp2,
        "lg2" => FloatOp::Log2,
        "round" => FloatOp::Rint,
        "d2f" => FloatOp::FpTrunc,
        "rcp" => FloatOp::Rcp,
        "rsqrt" => FloatOp::Rsqrt,
        "saturate" => FloatOp::Saturate,
        same => FloatOp::named(same)?,
    })
}

impl From<IntegerOp> for Operator {
    fn from(op: IntegerOp) -> Self {
        Self::Integer(op)
    }
}

impl From<FloatOp> for Operator {
    fn from(op: FloatOp) -> Self {
        Self::Float(op)
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(op) => op.fmt(formatter),
            Self::Float(op) => op.fmt(formatter),
            Self::FCmp(_) => formatter.write_str("fcmp"),
            Self::SiToFp => formatter.write_str("sitofp"),
            Self::UiToFp => formatter.write_str("uitofp"),
            Self::Xchg => formatter.write_str("xchg"),
            Self::Nvvm(nvvm) => write!(formatter, "{nvvm:?}"),
        }
    }
}
