//! What flang's symbols are called in Fortran.

/// How the names of flang's library start.
pub const LIBRARY_PREFIX: &str = "_FortranA";

/// The procedure or variable that `symbol` stands for, without its module. `symbol` is one of flang's.
pub fn source_name(symbol: &str) -> &str {
    let symbol = symbol.split_once("..omp_par").map_or(symbol, |(procedure, _)| procedure);
    match symbol {
        "_QQmain" => "main program",
        // Names are in lower case, and a capital introduces each.
        _ if symbol.starts_with("_Q") => symbol.rsplit(char::is_uppercase).next().unwrap_or(symbol),
        _ => symbol.strip_suffix('_').unwrap_or(symbol),
    }
}

/// Something of flang's library that no device runtime has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feature {
    pub name: &'static str,
    pub way_round: &'static str,
}

const ON_THE_HOST: &str = "do that on the host, and map the result";
const OTHER_KIND: &str = "use `real` and `complex` of kind 4 or 8, and `integer` of kinds 1 to 8";
const LIST_OUTPUT: &str =
    "a device has only `print *` of intrinsic types; do other input and output on the host";
const NO_FLAGS: &str = "a GPU has no floating-point flags or modes; test the values instead";

/// By how the entry points start. The first that fits counts.
const FEATURES: [(&[&str], &str, &str); 38] = [
    (&["ioBeginInternal"], "an internal `read` or `write`", LIST_OUTPUT),
    (&["ioBeginExternalFormattedOutput"], "a `print` or `write` with a format", LIST_OUTPUT),
    (&["ioBeginExternal", "ioBeginUnformattedInput", "ioInput"], "`read`", LIST_OUTPUT),
    (&["ioBeginOpen", "ioGetNewUnit"], "`open`", LIST_OUTPUT),
    (&["ioBeginClose"], "`close`", LIST_OUTPUT),
    (&["ioBeginInquire", "ioInquire"], "`inquire`", LIST_OUTPUT),
    (&["ioBeginFlush", "Flush"], "`flush`", LIST_OUTPUT),
    (&["io", "Fseek", "Ftell"], "an input or output statement", LIST_OUTPUT),
    (&["RandomNumber"], "`random_number`", "fill an array on the host, or write a generator"),
    (&["RandomSeed"], "`random_seed`", ON_THE_HOST),
    (&["RandomInit"], "`random_init`", ON_THE_HOST),
    (&["Rand", "Irand"], "`rand` or `irand`", ON_THE_HOST),
    (&["CpuTime"], "`cpu_time`", "call `omp_get_wtime`"),
    (&["SystemClock"], "`system_clock`", "call `omp_get_wtime`"),
    (&["DateAndTime"], "`date_and_time`", ON_THE_HOST),
    (
        &["Etime", "Secnds", "Dsecnds", "time", "Sleep"],
        "a clock of the host",
        "call `omp_get_wtime`",
    ),
    (&["ArgumentCount"], "`command_argument_count`", ON_THE_HOST),
    (&["GetCommandArgument"], "`get_command_argument`", ON_THE_HOST),
    (&["GetCommand"], "`get_command`", ON_THE_HOST),
    (&["GetEnvVariable"], "`get_environment_variable`", ON_THE_HOST),
    (&["ExecuteCommandLine"], "`execute_command_line`", ON_THE_HOST),
    (&["Reduce", "CppReduce"], "`reduce`", "write the loop"),
    (&["BesselJn"], "`bessel_jn` over a range of orders", "call it for each order"),
    (&["BesselYn"], "`bessel_yn` over a range of orders", "call it for each order"),
    (&["ErfcScaled"], "`erfc_scaled`", "write `exp(x**2) * erfc(x)`"),
    (&["Nearest"], "`nearest`", OTHER_KIND),
    (&["SelectedInt"], "`selected_int_kind`", "give it constant arguments"),
    (&["SelectedReal"], "`selected_real_kind`", "give it constant arguments"),
    (&["Selected"], "`selected_char_kind` or `selected_logical_kind`", "give it a constant"),
    (
        &["fe", "Ieee", "SupportHalting", "GetUnderflow", "SetUnderflow", "GetModes", "GetStatus"],
        "`ieee_exceptions` or a mode of `ieee_arithmetic`",
        NO_FLAGS,
    ),
    (&["RaggedArray"], "`forall` with a mask and varying bounds", "write `do` loops"),
    (&["Pause"], "`pause`", ON_THE_HOST),
    (&["FailImage"], "`fail image`", "use `error stop`"),
    (&["Program"], "the main program's start or end", ON_THE_HOST),
    (&["Malloc", "Free"], "`malloc` or `free` of a Cray pointer", "use `allocate`"),
    (&["CUF"], "CUDA Fortran", "use OpenMP's directives"),
    (&["UPow"], "`**` of `unsigned`", OTHER_KIND),
    (
        &["Chdir", "Get", "Hostnm", "Perror", "PutEnv", "Rename", "Signal", "Unlink", "Show"],
        "a call of the operating system",
        ON_THE_HOST,
    ),
];

/// The intrinsics that a device has for the usual kinds.
const OF_OTHER_KINDS: [(&str, &str); 22] = [
    ("DotProd", "`dot_product` of this kind"),
    ("Exponent", "`exponent` of this kind"),
    ("FPow", "`**` of this kind"),
    ("cqpow", "`**` of this kind"),
    ("Fraction", "`fraction` of this kind"),
    ("IAll", "`iall` of this kind"),
    ("IAny", "`iany` of this kind"),
    ("IParity", "`iparity` of this kind"),
    ("Matmul", "`matmul` of these kinds"),
    ("Maxloc", "`maxloc` of this kind"),
    ("Maxval", "`maxval` of this kind"),
    ("Minloc", "`minloc` of this kind"),
    ("Minval", "`minval` of this kind"),
    ("Modulo", "`modulo` of this kind"),
    ("Mod", "`mod` of this kind"),
    ("Norm2", "`norm2` of this kind"),
    ("Product", "`product` of this kind"),
    ("RRSpacing", "`rrspacing` of this kind"),
    ("Scale", "`scale` of this kind"),
    ("SetExponent", "`set_exponent` of this kind"),
    ("Spacing", "`spacing` of this kind"),
    ("Sum", "`sum` of this kind"),
];

/// What a program has used, if `symbol` is an entry point that a device lacks.
pub fn missing_feature(symbol: &str) -> Option<Feature> {
    let entry = symbol.strip_prefix(LIBRARY_PREFIX)?;
    let mut features = FEATURES.into_iter();
    let feature = features.find(|(starts, ..)| starts.iter().any(|it| entry.starts_with(it)));
    let of_other_kind = || {
        let entry = entry.trim_start_matches("Cpp");
        let found = OF_OTHER_KINDS.into_iter().find(|(start, _)| entry.starts_with(start));
        let widest = entry.ends_with("F128").then_some("a mathematical intrinsic of kind 16");
        let name = widest.or(found.map(|(_, name)| name))?;
        Some(Feature { name, way_round: OTHER_KIND })
    };
    feature.map(|(_, name, way_round)| Feature { name, way_round }).or_else(of_other_kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_read_as_in_the_source() {
        for (symbol, name) in [
            ("_QQmain..omp_par.3", "main program"),
            ("_QMheatPstep_2d", "step_2d"),
            ("_QMheatFhostPinner", "inner"),
            ("_QMheatEgain", "gain"),
            ("solve_", "solve"),
            ("bound_to_c", "bound_to_c"),
        ] {
            assert_eq!(source_name(symbol), name);
        }
    }

    #[test]
    fn the_longer_start_wins() {
        let name = |symbol| missing_feature(symbol).map(|it| it.name);
        assert_eq!(name("_FortranARandomNumber16"), Some("`random_number`"));
        assert_eq!(name("_FortranAModuloReal10"), Some("`modulo` of this kind"));
        assert_eq!(name("_FortranACppSumComplex16"), Some("`sum` of this kind"));
        assert_eq!(name("_FortranAUnheardOf"), None);
    }
}
