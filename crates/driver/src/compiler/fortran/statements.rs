//! The statements and directives of what `flang -E` writes, which is one form for every source.

pub struct Statement {
    pub place: String,
    /// In lower case, without blanks, and without its label or the name of its construct.
    pub text: String,
}

impl Statement {
    /// What follows `!$omp`.
    pub fn directive(&self) -> Option<&str> {
        self.text.strip_prefix("!$omp")
    }
}

pub fn all_in(preprocessed: &str) -> Vec<Statement> {
    fn marker(line: &str) -> Option<(&str, usize)> {
        let rest = line.strip_prefix("#line ")?;
        let (file, number) = rest.rsplit_once(' ').unwrap_or(("", rest));
        Some((file.trim_matches('"').trim_start_matches("./"), number.parse().ok()?))
    }
    let (mut lines, mut file, mut number) = (Vec::<(String, String)>::new(), "", 1);
    for line in preprocessed.lines() {
        if let Some((named, at)) = marker(line) {
            (file, number) = (if named.is_empty() { file } else { named }, at);
            continue;
        }
        let text = line.to_lowercase().replace(' ', "");
        match (lines.last_mut().filter(|(_, it)| it.ends_with('&')), text.split_once('&')) {
            (Some((_, start)), Some((_, rest))) => {
                *start = format!("{}{rest}", start.trim_end_matches('&'))
            }
            _ if text.is_empty() => {}
            _ => lines.push((format!("{file}:{number}"), text)),
        }
        number += 1;
    }
    let split = |(place, line): &(String, String)| {
        Vec::from_iter(line.split(';').map(|text| statement(place, text)))
    };
    lines.iter().flat_map(split).collect()
}

fn statement(place: &str, line: &str) -> Statement {
    let rest = line.trim_start_matches(|it: char| it.is_ascii_digit());
    let after_name = rest.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
    let unnamed = after_name.strip_prefix(':').filter(|it| !it.starts_with(':'));
    Statement { place: place.into(), text: unnamed.unwrap_or(rest).into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn continued_lines_are_one_statement_at_the_first() {
        let text = "#line \"./a b.F90\" 4\n!$OMP   target map(a&\n!$omp&b)\n\n 10 Outer: DO; real :: x\n#line 20\nend\n";
        let found = Vec::from_iter(all_in(text).into_iter().map(|it| (it.place, it.text)));
        let expected = [(4, "!$omptargetmap(ab)"), (7, "do"), (7, "real::x"), (20, "end")];
        assert_eq!(found, expected.map(|(line, text)| (format!("a b.F90:{line}"), text.into())));
    }
}
