//! The languages, and which compiler a command line is for.

use std::{ffi::OsString, path::Path};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
    Fortran,
}

impl Language {
    pub const ALL: [Self; 3] = [Self::C, Self::Cxx, Self::Fortran];

    /// The language of a source, by its extension. A capital `.C` is C++.
    pub fn of(source: &Path) -> Option<Self> {
        let extension = source.extension()?.to_str()?;
        Some(match &*extension.to_ascii_lowercase() {
            "c" if extension == "c" => Self::C,
            "c" | "cc" | "cpp" | "cxx" | "c++" | "ii" => Self::Cxx,
            "f" | "for" | "f90" | "f95" | "f03" | "f08" => Self::Fortran,
            _ => return None,
        })
    }

    pub fn compiler_name(self) -> &'static str {
        match self {
            Self::C => "clang",
            Self::Cxx => "clang++",
            Self::Fortran => "flang",
        }
    }

    /// The language of the compiler that `path` names, as `/usr/bin/clang++-22` names C++'s.
    pub(super) fn of_compiler(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?.trim_end_matches(|it: char| it.is_ascii_digit());
        let name = name.trim_end_matches('-').trim_end_matches("-new");
        Self::ALL.into_iter().find(|language| language.compiler_name() == name)
    }

    /// The language whose compiler can link all the sources among a compiler's `arguments`.
    pub(super) fn of_arguments(arguments: &[OsString]) -> Self {
        const NAME_NO_SOURCE: [&str; 5] = ["-o", "-MF", "-MT", "-MQ", "-include"];
        let (mut found, mut words) = (Vec::new(), arguments.iter());
        while let Some(word) = words.next() {
            if NAME_NO_SOURCE.iter().any(|option| word == option) {
                words.next();
            } else if !word.as_encoded_bytes().starts_with(b"-") {
                found.extend(Self::of(word.as_ref()));
            }
        }
        [Self::Fortran, Self::Cxx].into_iter().find(|it| found.contains(it)).unwrap_or(Self::C)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_sources_choose_the_compiler() {
        let chosen =
            |line: &str| Language::of_arguments(&Vec::from_iter(line.split(' ').map(Into::into)));
        assert_eq!(chosen("a.c -o a.cc -DX=y.f90"), Language::C);
        assert_eq!(chosen("-o a a.cpp b.o"), Language::Cxx);
        assert_eq!(chosen("-c a.C a.F90"), Language::Fortran);
    }
}
