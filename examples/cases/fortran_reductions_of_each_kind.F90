! Reductions, `*loc` and products of each integer and real kind agree with the host.
#include "fortran_journal.h"
module subject
  use journals
  implicit none
  real(8), parameter :: tolerance = 0d0
contains
  subroutine evaluate(book, n)
    !$omp declare target
    type(journal), intent(inout) :: book
    integer, value :: n
    logical(1) :: m(n, 4, 2)
    integer :: i
    m = .true.
    m(2, :, 1) = .false.
    m(:, n, 2) = .false.
#define ELEMENT integer(1)
#include "fortran_ordered_type.h"
#undef ELEMENT
#define ELEMENT integer(2)
#include "fortran_ordered_type.h"
#undef ELEMENT
#define ELEMENT integer(4)
#include "fortran_ordered_type.h"
#undef ELEMENT
#define ELEMENT integer(8)
#include "fortran_ordered_type.h"
#undef ELEMENT
#define ELEMENT real(4)
#include "fortran_ordered_type.h"
#undef ELEMENT
#define ELEMENT real(8)
#include "fortran_ordered_type.h"
#undef ELEMENT
  end subroutine
end module
#include "fortran_compare.h"
