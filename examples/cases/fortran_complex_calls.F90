! Complex powers, inverse functions and procedures agree with the host, beside strings that cross files.
! with: fortran_string_callee.f90
! needs cc: flang cannot pass a complex number on NVPTX
#include "fortran_journal.h"
module subject
  use journals
  implicit none
  real(8), parameter :: tolerance = 3d-6
  interface
    integer function weigh(first, n, second)
      !$omp declare target
      character(*) :: first, second
      integer :: n
    end function
  end interface
contains
  complex(8) function twist(z, label, w)
    !$omp declare target
    complex(8), value :: z
    character(*), intent(in) :: label
    complex, value :: w
    twist = z * w + len(label) + index(label, 'c')
  end function

  subroutine evaluate(book, n)
    !$omp declare target
    type(journal), intent(inout) :: book
    integer, value :: n
    complex :: w
    complex(8) :: z
    w = cmplx(0.2 * n, -0.4)
    z = cmplx(-0.3d0 * n, 1.25d0, 8)
    KEEP([w**n, w**(-n), w**int(n, 8), w**w, w**0.5, sinh(w), cosh(w), tan(w)])
    KEEP([z**n, z**(-n), z**int(n, 8), z**z, z**0.5d0, sinh(z), cosh(z), tan(z)])
    KEEP([asin(w), acos(w), atan(w), asinh(w), acosh(w), atanh(w)])
    KEEP([asin(z), acos(z), atan(z), asinh(z), acosh(z), atanh(z)])
    KEEP([twist(z, 'abcde', w)])
    KEEP([weigh('abc', n, 'defgh')])
  end subroutine
end module
#include "fortran_compare.h"
