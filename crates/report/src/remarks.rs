//! The remarks of OpenMPOpt and of the link stage's rewrites, read from a compiler's messages or
//! from the notes that `cc` leaves in an image, each with a hint.

use std::collections::HashSet;

pub use crate::model::Remark;
use crate::{RuntimeSymbol, RuntimeSymbolKind, names};

/// The variable in which the link stage leaves its notes, one a line.
pub const SYMBOL: &str = "__devicertl_remarks";

/// For each remark: whether it is a miss, and the hint.
#[rustfmt::skip]
const HINTS: &[(&str, bool, &str)] = &[
    ("OMP100", true, "The function may be called from outside any known kernel. Make it static."),
    ("OMP101", true, "The parallel region is started through a pointer, which costs registers. Put it directly in its target region, and avoid nesting it."),
    ("OMP102", true, "Several kernels share this parallel region, so it is started through a pointer. Inline the function that holds it."),
    ("OMP110", false, "Nothing to do: no other thread sees the variable, so it is an ordinary local again."),
    ("OMP111", false, "The variable now takes shared memory. If that limits occupancy, make it private or smaller."),
    ("OMP112", true, "The variable is allocated at run time because other threads may see it. Make it private or firstprivate, or declare it inside the parallel region."),
    ("OMP113", true, "The variable's address goes to a call that might keep it. Pass it by value, or mark the parameter __attribute__((noescape))."),
    ("OMP120", false, "Nothing to do: all threads now start together, with no hand-off."),
    ("OMP121", true, "A call in the serial part keeps the kernel generic. Let the link see its definition, move it into the parallel region, or mark it [[omp::assume(\"ompx_spmd_amenable\")]]."),
    ("OMP130", false, "Nothing to do: the kernel has no parallel region, so its workers exit at once."),
    ("OMP131", false, "Workers call their parallel regions directly. A combined construct would remove the hand-off too."),
    ("OMP132", true, "Workers keep an indirect call for parallel regions that the optimizer cannot see. OMP133 names the cause."),
    ("OMP133", true, "This call might hold a parallel region. Let the link see its definition, or mark it [[omp::assume(\"omp_no_parallelism\")]]."),
    ("OMP140", true, "The function can be replaced at link time, so it is not analysed. Do not declare it weak."),
    ("OMP150", false, "Nothing to do: neighbouring parallel regions now start once."),
    ("OMP160", false, "Nothing to do, unless the region was meant to have an effect."),
    ("OMP170", false, "Nothing to do: the runtime is asked once and the answer reused."),
    ("OMP180", false, "Nothing to do: the answer was known at compile time."),
    ("OMP190", false, "Nothing to do: the barrier ordered no memory access."),
];
const UNKNOWN_HINT: &str = "This release does not know the remark. LLVM's OpenMP manual lists it.";

/// The distinct remarks among lines of the form `[FUNCTION<tab>]LOCATION: MESSAGE [OMP123]`.
pub fn parse(text: &str) -> Vec<Remark> {
    let mut seen = HashSet::new();
    let lines = text.trim_start_matches('\u{feff}').lines();
    let is_new = |remark: &Remark| {
        // The compiler and the linker write the folders of one file differently.
        let place = remark.location.as_ref().and_then(|place| place.rsplit('/').next());
        seen.insert(Remark { location: place.map(str::to_owned), ..remark.clone() })
    };
    lines
        .filter_map(|line| parse_skipped(line).or_else(|| parse_line(line)))
        .filter(is_new)
        .collect()
}

/// The line `skipped<tab>REWRITE<tab>FUNCTION<tab>LOCATION<tab>REASON<tab>HINT`.
fn parse_skipped(line: &str) -> Option<Remark> {
    let fields: Vec<_> = line.strip_prefix("skipped\t")?.split('\t').collect();
    let [rewrite, function, location, reason, hint] = fields[..] else { return None };
    Some(Remark {
        id: rewrite.to_owned(),
        missed: true,
        function: Some(function.to_owned()),
        location: (!location.is_empty()).then(|| location.to_owned()),
        message: reason.to_owned(),
        hint: hint.to_owned(),
    })
}

fn parse_line(line: &str) -> Option<Remark> {
    let (text, rest) = line.rsplit_once(" [OMP")?;
    let number = rest.split_once(']')?.0.parse::<u16>().ok()?;
    let (function, text) = text.split_once('\t').unwrap_or(("", text));
    let text = text.trim_start_matches("remark: ");
    let (location, message) = text
        .split_once(": ")
        .filter(|(location, _)| location.ends_with(|last: char| last.is_ascii_digit()))
        .unwrap_or(("", text));
    let id = format!("OMP{number}");
    let known = HINTS.iter().find(|(known, ..)| *known == id);
    let (missed, hint) = known.map_or((true, UNKNOWN_HINT), |&(_, missed, hint)| (missed, hint));
    Some(Remark {
        id,
        missed,
        function: (!function.is_empty()).then(|| function.to_owned()),
        location: (!location.is_empty() && !location.starts_with("<unknown>"))
            .then(|| location.to_owned()),
        message: message.trim_start_matches("remark: ").to_owned(),
        hint: hint.to_owned(),
    })
}

/// The lines `shared<tab>KERNEL<tab>VARIABLE<tab>BYTES`, which name what an image no longer does.
pub(crate) fn shared_variables(text: &str) -> impl Iterator<Item = (&str, RuntimeSymbol)> {
    text.lines().filter_map(|line| {
        let mut fields = line.strip_prefix("shared\t")?.split('\t');
        let (kernel, name, bytes) = (fields.next()?, fields.next()?, fields.next()?.parse().ok()?);
        Some((
            kernel,
            RuntimeSymbol { kind: RuntimeSymbolKind::Shared, name: names::demangle(name), bytes },
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOG: &str = "\
a b.c:7:34: remark: Found thread data sharing on the GPU. [OMP112] [-Rpass-missed=openmp-opt]
    7 | static void fill(int *cells, int base) {
src/a b.c:7:34: Found thread data sharing on the GPU. [OMP112]
<unknown>:0:0: Could not move it: captured. [OMP113]
k_l12_omp_outlined\ta.c:30:1: Transformed generic-mode kernel to SPMD-mode. [OMP120]
";

    #[test]
    fn both_compilers_forms_read_as_one_remark() {
        let remarks = parse(LOG);
        let found: Vec<_> = remarks.iter().map(|r| (&*r.id, r.location.as_deref())).collect();
        assert_eq!(
            found,
            [("OMP112", Some("a b.c:7:34")), ("OMP113", None), ("OMP120", Some("a.c:30:1"))]
        );
        assert_eq!(remarks[1].message, "Could not move it: captured.");
        assert_eq!(parse(&format!("\u{feff}{}", LOG.replace('\n', "\r\n\r\n"))), remarks);
    }
}
