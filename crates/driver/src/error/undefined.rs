//! Undefined device symbols, in the words of the language that uses them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use abi::fortran;
use targets::Arch;

use super::{
    construct::THREADPRIVATE,
    names::{MAX_LISTED, readable},
};

#[derive(Debug)]
pub struct Undefined {
    pub arch: Arch,
    /// Each, with the functions and variables that use it.
    pub symbols: BTreeMap<String, BTreeSet<String>>,
    /// The functions that flang compiled.
    pub fortran: BTreeSet<String>,
    /// Those of the symbols that the host's C library defines.
    pub of_libc: BTreeSet<String>,
}

impl Undefined {
    /// What to call a symbol, and what to do about it.
    fn describe(&self, symbol: &str, users: &BTreeSet<String>) -> (String, String) {
        if let Some(feature) = fortran::missing_feature(symbol) {
            let advice = format!(
                "{} needs flang's library on the host; {}",
                feature.name, feature.way_round
            );
            return (format!("{} (`{symbol}`)", feature.name), advice);
        }
        let is_fortran = users.is_subset(&self.fortran);
        let name = if is_fortran { fortran::source_name(symbol).into() } else { readable(symbol) };
        let of_library = |library| {
            format!(
                "`{name}` is {library} on the host, and a GPU lacks it; use it outside the target region"
            )
        };
        let advice = match () {
            () if symbol == abi::entry::THREADPRIVATE => THREADPRIVATE.into(),
            () if self.of_libc.contains(symbol) => of_library("the C library's"),
            () if is_of_cxx_library(symbol) => of_library("the C++ library's"),
            () if symbol.starts_with("omp_") => of_library("the OpenMP library's"),
            () if ["_QM__fortran", "_QMieee_", fortran::LIBRARY_PREFIX].iter().any(|it| symbol.starts_with(it)) => {
                of_library("the Fortran library's")
            }
            () if is_fortran => "put `!$omp declare target` in each procedure, or after each \
                                 variable in its module, and link the file that has it"
                .into(),
            () => "define each between `#pragma omp declare target` lines, and link the file that does"
                .into(),
        };
        (format!("`{name}`"), advice)
    }

    fn user(&self, symbol: &str) -> String {
        let name = |function: &str| match self.fortran.contains(symbol) {
            true => fortran::source_name(function).into(),
            false => readable(function),
        };
        match abi::kernel_name::origin(symbol) {
            Some((function, line)) => format!("the kernel at line {line} in `{}`", name(function)),
            None => format!("`{}`", name(symbol)),
        }
    }
}

impl fmt::Display for Undefined {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "undefined device symbols for {}:", self.arch)?;
        let mut advice = Vec::new();
        for (symbol, users) in self.symbols.iter().take(MAX_LISTED) {
            let (name, own) = self.describe(symbol, users);
            let users = BTreeSet::from_iter(users.iter().map(|it| self.user(it)));
            let listed = users.iter().take(MAX_LISTED).cloned().chain(more(users.len()));
            write!(formatter, "\n  {name}, used by {}", Vec::from_iter(listed).join(", "))?;
            if !advice.contains(&own) {
                advice.push(own);
            }
        }
        more(self.symbols.len()).map_or(Ok(()), |rest| write!(formatter, "\n  {rest}"))?;
        write!(formatter, "\n{}", advice.join("\n"))
    }
}

fn more(count: usize) -> Option<String> {
    (count > MAX_LISTED).then(|| format!("and {} more", count - MAX_LISTED))
}

/// Whether it is in `std` or belongs to exceptions. A thunk's offsets come before its name.
fn is_of_cxx_library(symbol: &str) -> bool {
    let is_prefix =
        |it: char| "TVINKhvn_".contains(it) || it.is_ascii_digit() && symbol.starts_with("_ZT");
    let name = symbol.strip_prefix("_Z").map(|it| it.trim_start_matches(is_prefix));
    name.is_some_and(|it| it.starts_with('S') || it.starts_with("cxxabiv1"))
        || ["__cxa_", "__gxx_"].iter().any(|it| symbol.starts_with(it))
}
