! The intrinsics that rearrange arrays agree with the host, over types, ranks, strides and empty arrays.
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
    real(8) :: a(n, 4, 2)
    integer(1) :: b(n, 4)
    complex(4) :: z(n)
    character(3) :: words(n)
    logical :: m(n, 4)
    integer :: shifts(n, 2), i, j
    do j = 1, 4
      do i = 1, n
        a(i, j, 1) = 10 * i + j
        a(i, j, 2) = -i * j
        b(i, j) = 4 * i - j
        m(i, j) = mod(i * j, 3) /= 1
        z(i) = cmplx(i, -i)
        words(i) = achar(96 + i) // 'x'
        shifts(i, 1 + mod(j, 2)) = 3 * i - 2 * j
      end do
    end do
    KEEP(transpose(a(:, 4:1:-2, 2)))
    KEEP(transpose(b(:, n:2)))
    KEEP(cshift(z, n + 1))
    KEEP(cshift(words, -n - 2))
    KEEP(cshift(a, shifts, dim=2))
    KEEP(cshift(b(::2, :), 1_8, dim=n - 1))
    KEEP(cshift(b(n:2, :), 1))
    KEEP(eoshift(z, -1))
    KEEP(eoshift(words, n - 1))
    KEEP(eoshift(words, 1, 'end'))
    KEEP(eoshift(a, shifts, dim=2))
    KEEP(eoshift(b, shifts(:, 1), b(:, 2), dim=2))
    KEEP(eoshift(m, n - 4, .true.))
    KEEP(reshape(a(:, ::2, :), [2, n, 2]))
    KEEP(reshape(b, [n, 2, n], pad=b(2, :), order=[3, 1, 2]))
    KEEP(reshape(words, [2, 1]))
    KEEP(reshape(z, [n - 3, 2]))
    KEEP(spread(z, 1, n))
    KEEP(spread(b(:, 2:3), 2, 2))
    KEEP(spread(words(2), 1, n))
    KEEP(spread(b, n, -1))
    KEEP(pack(b, m))
    KEEP(pack(a(:, :, 2), m, a(1, [1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4], 1)))
    KEEP(pack(words, n < 0))
    KEEP(unpack(z(n:1:-1), m(:, 1), (7.0, 7.0)))
    KEEP(unpack(pack(b, m), m, -b))
    KEEP(transfer(b(:, ::2), 0_2, n))
    KEEP(transfer(words, [0_1]))
    KEEP(transfer(z, 0d0))
    KEEP([(b(i, :i), i = 1, n), (int(i, 1), i = 1, n), b(1, n:2)])
    KEEP([character(n + 1) :: words, 'a'])
    KEEP([(words(i)(:n - 1), i = 1, n)])
    a(:, 2:, 1) = a(:, :3, 1)
    forall (i = 1:n, j = 1:4, m(i, j)) b(i, j) = b(n + 1 - i, 5 - j)
    forall (i = 1:n) a(i, :i, 2) = a(n + 1 - i, 2:i + 1, 2)
    where (a(:, :, 1) > 20) b = cshift(b, 1)
    call negate(a(2, ::2, :), 4)
    KEEP(a)
    KEEP(b)
  end subroutine

  ! A section is copied in and out.
  subroutine negate(values, count)
    !$omp declare target
    integer, value :: count
    real(8), intent(inout) :: values(count)
    values = -values
  end subroutine
end module
#include "fortran_compare.h"
