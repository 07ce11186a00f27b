! Real and complex intrinsics and powers of both kinds agree with the host.
! needs cc: flang leaves math and complex numbers to the host's library on NVPTX
#include "fortran_journal.h"
module subject
  use journals
  implicit none
  real(8), parameter :: tolerance = 3d-6
contains
  subroutine evaluate(book, n)
    !$omp declare target
    type(journal), intent(inout) :: book
    integer, value :: n
#define ELEMENT real(4)
#include "fortran_real_kind.h"
#undef ELEMENT
#define ELEMENT real(8)
#include "fortran_real_kind.h"
#undef ELEMENT
  end subroutine
end module
#include "fortran_compare.h"
