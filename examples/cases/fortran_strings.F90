! String intrinsics and assignments agree with the host.
! needs cc: flang leaves math and complex numbers to the host's library on NVPTX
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
    character(3 * n) :: line
    character(4) :: words(n)
    character(5, 4) :: wide
    character(:), allocatable :: grown, list(:)
    line = '  ab cab'
    words = ['a b ', ' bb ', '    ']
    wide = 4_'xyzy'
    KEEP(trim(line))
    KEEP(trim(words(n)))
    KEEP(adjustl(line))
    KEEP(adjustr(words))
    KEEP(repeat(words(1), n))
    KEEP(repeat(line, n - 3))
    KEEP(len_trim(words))
    KEEP(index(line, 'ab'))
    KEEP(index(line, 'ab', back=n > 0))
    KEEP(index(words, words(n)(:n - 3), back=.true.))
    KEEP(scan(words, 'cb', back=n > 0))
    KEEP(verify(line, ' a'))
    KEEP(verify(words, ' ', kind=8))
    KEEP(index(wide, 4_'y', back=.true.))
    KEEP(scan(wide, 4_'z'))
    KEEP(wide < 4_'xz')
    KEEP(words < line)
    KEEP(max(words(1), line))
    grown = line(n:)
    grown = grown // grown(:n)
    list = words(:)(:2)
    list = [list, 'zz']
    words(n:1:-1) = list(2:)
    KEEP(grown)
    KEEP(list)
    KEEP(words)
  end subroutine
end module
#include "fortran_compare.h"
