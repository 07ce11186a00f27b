! Reductions, `*loc` and products of each integer and real kind agree with the host.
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
    logical(1) :: m(n, 4, 2)
    m = .true.
    m(2, :, 1) = .false.
    m(:, n, 2) = .false.
    call of_integer_1(book, n, m)
    call of_integer_1(book, n, .not. m)
    call of_integer_2(book, n, m)
    call of_integer_2(book, n, .not. m)
    call of_integer_4(book, n, m)
    call of_integer_4(book, n, .not. m)
    call of_integer_8(book, n, m)
    call of_integer_8(book, n, .not. m)
    call of_real_4(book, n, m)
    call of_real_4(book, n, .not. m)
    call of_real_8(book, n, m)
    call of_real_8(book, n, .not. m)
  end subroutine

#define ELEMENT integer(1)
#define NAME of_integer_1
#include "fortran_ordered_type.h"
#define ELEMENT integer(2)
#define NAME of_integer_2
#include "fortran_ordered_type.h"
#define ELEMENT integer(4)
#define NAME of_integer_4
#include "fortran_ordered_type.h"
#define ELEMENT integer(8)
#define NAME of_integer_8
#include "fortran_ordered_type.h"
#define ELEMENT real(4)
#define NAME of_real_4
#include "fortran_ordered_type.h"
#define ELEMENT real(8)
#define NAME of_real_8
#include "fortran_ordered_type.h"
end module
#include "fortran_compare.h"
