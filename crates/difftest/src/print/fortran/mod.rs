//! Kernels in Fortran, which has no arithmetic that wraps: a key is an `integer(8)` that is cut to
//! 32 bits. A procedure declares all its variables first, and directives make them `private`.

mod array;
mod construct;
mod statement;
mod variable;

use self::statement::Printer;
use super::Place;
use crate::{Kernel, scope::Scope};

/// The main file, and the other one.
pub fn files(kernels: &[Kernel]) -> [String; 2] {
    let (mut main, mut other, mut calls) = (String::new(), String::new(), String::new());
    for (index, kernel) in kernels.iter().enumerate() {
        let mut printer = Printer::new(kernel, format!("kernel{index}"));
        printer.kernel();
        main += &format!("\n! Seed {}\n{}", kernel.seed, printer.files[0]);
        other += &printer.files[1];
        calls += &format!("    if (i == {index}) call {}(0_8, is_wrong)\n", printer.name);
    }
    let main = format!(
        "subroutine compare(name, got, expected, is_wrong)
  character(*) :: name
  integer(8) :: got, expected
  logical :: is_wrong
  if (got /= expected) print '(2a, i0, a, i0)', name, ' gives ', got, ', expected ', expected
  is_wrong = is_wrong .or. got /= expected
end subroutine
{main}
program kernels
  character(9) :: first = '0'
  logical :: is_wrong, failed = .false.
  if (command_argument_count() > 0) call get_command_argument(1, first)
  read (first, *) n
  do i = n, {}
    is_wrong = .false.
{calls}    print '(a, i0, 2a)', 'kernel ', i, ': ', merge('FAIL', 'PASS', is_wrong)
    flush (6)
    failed = failed .or. is_wrong
  end do
  print '(a)', merge('FAIL', 'PASS', failed)
  if (failed) stop 1, quiet = .true.
end program
",
        kernels.len() - 1
    );
    [main, other]
}

impl Printer<'_> {
    /// The host's procedure: it sets the variables up, launches, and compares.
    fn kernel(&mut self) {
        let kernel = self.kernel;
        let expected = kernel.evaluate().expect("only valid kernels are kept");
        let scope = Scope::of_host(kernel.language, &kernel.variables);
        let head = format!("subroutine {}(zero, is_wrong)", self.name);
        self.procedure(&head, 0, |it| {
            it.declare_shared("integer(8) :: zero");
            it.declare_shared("logical :: is_wrong");
            kernel.results().into_iter().for_each(|id| it.create(id));
            it.create_arrays();
            it.statement(
                &kernel.root,
                &Place { scope, key: "zero".into(), cells: "0".into(), cell: 0 },
            );
            for id in kernel.results() {
                for (index, value) in expected.values(id).enumerate() {
                    let got = it.number(id, &index.to_string());
                    it.line(format!("call compare('v{id}', {got}, {value}_8, is_wrong)"));
                }
            }
            let cells = kernel.root.cells();
            if cells > 0 {
                it.checksum_of_cells("total", "0", cells);
                let expected = expected.checksum_of_cells(0, cells);
                it.line(format!("call compare('cells', total, {expected}_8, is_wrong)"));
            }
        });
    }
}
