//! The languages that a kernel can be written in.

use std::{fmt, str::FromStr};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    C,
    Fortran,
}

impl Language {
    /// What starts a comment that runs to the end of its line.
    pub fn comment(self) -> &'static str {
        if self == Self::C { "//" } else { "!" }
    }
}

impl FromStr for Language {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_named = |it: &Self| it.to_string().eq_ignore_ascii_case(text);
        [Self::C, Self::Fortran].into_iter().find(is_named).ok_or("a language is c or fortran")
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if *self == Self::C { "c" } else { "fortran" })
    }
}
