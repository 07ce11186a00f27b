//! The OpenMP directives of a preprocessed C or C++ source.

pub(super) struct Directive {
    pub place: String,
    text: String,
}

impl Directive {
    /// The names of the directive and its clauses, without what is in their brackets.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let mut depth = 0_usize;
        self.text.split(move |letter: char| {
            depth = (depth + usize::from(letter == '(')).saturating_sub(usize::from(letter == ')'));
            depth > 0 || !letter.is_alphanumeric() && letter != '_'
        })
    }

    pub fn reduces_a_section(&self) -> bool {
        self.text.split("reduction(").skip(1).any(|rest| bracketed(rest).0.contains('['))
    }

    /// The variables that it allocates with an alignment, or with an allocator of the user's.
    pub fn specially_allocated(&self) -> Vec<&str> {
        let is_special = |word: &str| {
            !(word == "allocator" || word.starts_with("omp_") && word.contains("_alloc"))
        };
        let mut variables = Vec::new();
        for (start, keyword) in self.text.match_indices("allocate(") {
            let (inside, after) = bracketed(&self.text[start + keyword.len()..]);
            // A clause has its modifiers before a colon, and the directive has clauses.
            let (how, list) = match start {
                0 => (after, inside),
                _ => inside.rsplit_once(':').unwrap_or(("", inside)),
            };
            if names(how).any(is_special) {
                variables.extend(names(list));
            }
        }
        variables
    }
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|name| !name.is_empty())
}

/// What precedes and what follows the bracket that closes an open one.
fn bracketed(text: &str) -> (&str, &str) {
    let mut depth = 1;
    let closes = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    };
    text.split_once(closes).unwrap_or((text, ""))
}

/// The OpenMP directives of preprocessed text, in which each has a line of its own.
pub(super) fn directives(text: &str) -> Vec<Directive> {
    fn marker(line: &str) -> Option<(&str, usize)> {
        let (number, rest) = line.strip_prefix("# ")?.split_once(" \"")?;
        Some((rest.rsplit_once('"')?.0, number.parse().ok()?))
    }
    let (mut found, mut file, mut number) = (Vec::new(), "", 1);
    for line in text.lines() {
        if let Some(place) = marker(line) {
            (file, number) = place;
            continue;
        } else if let Some(text) = line.trim_start().strip_prefix("#pragma omp ") {
            found.push(Directive {
                place: format!("{file}:{number}"),
                text: text.replace(" (", "("),
            });
        }
        number += 1;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_have_their_lines_and_no_names_of_variables() {
        let text = "# 7 \"a b.c\" 2\nint taskgraph;\n\n  #pragma omp parallel if(f(x) + taskgraph) copyin(y)\n";
        let [directive] = &directives(text)[..] else { panic!() };
        let words = Vec::from_iter(directive.words().filter(|word| !word.is_empty()));
        assert_eq!((&*directive.place, words), ("a b.c:9", vec!["parallel", "if", "copyin"]));
    }

    #[test]
    fn only_an_alignment_or_an_allocator_of_the_users_is_special() {
        for (text, expected) in [
            ("allocate(a, b) allocator(mine)", &["a", "b"][..]),
            ("allocate (a) align(64)", &["a"]),
            ("allocate(a) allocator(omp_pteam_mem_alloc)", &[]),
            ("allocate(a)", &[]),
            ("parallel private(a, b) allocate(a) allocate(ns::pick(2): b) if(c)", &["b"]),
            ("parallel private(a) allocate(allocator(omp_default_mem_alloc): a)", &[]),
        ] {
            let found = directives(&format!("#pragma omp {text}"));
            assert_eq!(found[0].specially_allocated(), expected, "{text}");
        }
    }
}
