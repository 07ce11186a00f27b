//! Kernels in C.

mod construct;
mod statement;
mod variable;

use self::statement::Printer;
use super::Place;
use crate::{Kernel, scope::Scope, tree::KEY_FACTOR};

/// The main file, and the other one if it is needed.
pub fn files(kernels: &[Kernel]) -> [String; 2] {
    let (mut main, mut other, mut names) = (String::new(), String::new(), Vec::new());
    for (index, kernel) in kernels.iter().enumerate() {
        let mut printer = Printer::new(kernel, format!("kernel{index}"));
        printer.kernel();
        let types = printer.types();
        main +=
            &format!("\n// Seed {}\n{types}{}{}", kernel.seed, printer.functions[0], printer.text);
        if !printer.functions[1].is_empty() {
            other += &format!("\n{types}{}", printer.functions[1]);
        }
        names.push(printer.name);
    }
    let (count, names) = (names.len(), names.join(", "));
    let main = format!(
        r#"#include <stdio.h>
#include <stdlib.h>
{}
static int differs(const char *name, long long got, long long expected) {{
  if (got != expected) printf("%s gives %lld, expected %lld\n", name, got, expected);
  return got != expected;
}}
{main}
int main(int argc, char **argv) {{
  int (*volatile kernels[])(unsigned) = {{{names}}}, failed = 0;
  for (int i = argc > 1 ? atoi(argv[1]) : 0; i < {count}; i++) {{
    int is_wrong = kernels[i](0);
    printf("kernel %d: %s\n", i, is_wrong ? "FAIL" : "PASS");
    fflush(stdout);
    failed |= is_wrong;
  }}
  puts(failed ? "FAIL" : "PASS");
  return failed;
}}
"#,
        prelude(&main)
    );
    [main, if other.is_empty() { other } else { prelude(&other) + &other }]
}

/// The helpers that `code` uses.
fn prelude(code: &str) -> String {
    let checksum = format!(
        "static unsigned checksum(const unsigned *cells, int count) {{
  unsigned sum = 0;
  for (int i = 0; i < count; i++) sum = sum * {KEY_FACTOR} + cells[i];
  return sum;
}}\n"
    );
    let level = "#ifdef _OPENMP
#define LEVEL_MINUS(level) (omp_get_level() - level)
#else
#define LEVEL_MINUS(level) 0
#endif\n";
    let helpers = [("checksum(", &*checksum), ("LEVEL_MINUS(", level)];
    let used = helpers.into_iter().filter(|(name, _)| code.contains(name)).map(|(_, text)| text);
    Vec::from_iter(["#include <omp.h>\n"].into_iter().chain(used)).join("\n")
}

impl Printer<'_> {
    /// The host's function: it sets the variables up, launches, and compares.
    fn kernel(&mut self) {
        let kernel = self.kernel;
        let expected = kernel.evaluate().expect("only valid kernels are kept");
        let (scope, cells) =
            (Scope::of_host(kernel.language, &kernel.variables), kernel.root.cells());
        self.open(format!("static int {}(unsigned zero)", self.name));
        kernel.results().into_iter().for_each(|id| self.declare(id, &scope));
        if self.kernel.names_cells() {
            self.line(format!("unsigned cells[{}] = {{0}}, *c = cells;", cells.max(1)));
        }
        let place = Place { scope: scope.clone(), key: "zero".into(), cells: "c".into(), cell: 0 };
        self.statement(&kernel.root, &place);
        self.line("int is_wrong = 0;");
        for id in kernel.results() {
            let got = self.checksum(id, &scope, &format!("sum{id}"));
            let expected = expected.checksum(id) as i64;
            self.line(format!("is_wrong |= differs(\"v{id}\", {got}, {expected}LL);"));
        }
        if cells > 0 {
            let expected = expected.checksum_of_cells(0, cells);
            self.line(format!("is_wrong |= differs(\"cells\", checksum(c, {cells}), {expected});"));
        }
        self.line("return is_wrong;");
        self.close();
    }
}
