! Reductions and products of complex numbers, logicals, bits and strings, and `norm2`, agree with the host.
! needs cc: flang leaves math and complex numbers to the host's library on NVPTX
#include "fortran_journal.h"
module subject
  use journals
  implicit none
  real(8), parameter :: tolerance = 1d-6
contains
  subroutine evaluate(book, n)
    !$omp declare target
    type(journal), intent(inout) :: book
    integer, value :: n
    complex(4) :: z(n, 2)
    complex(8) :: w(2, n)
    real(8) :: x(n, 2), nan
    real(4) :: y(n)
    integer(2) :: bits(n, 2)
    logical :: m(n, 2)
    logical(8) :: wide(2, n)
    character(2) :: words(n, 2)
    integer :: i, j
    do j = 1, 2
      do i = 1, n
        z(i, j) = cmplx(i - j, i * j)
        w(j, i) = cmplx(2 - i, j, 8)
        x(i, j) = 0.3d0 * i - j
        bits(i, j) = 13 * i - 29 * j
        m(i, j) = mod(i + j, 3) /= 0
        wide(j, i) = i == j
        words(i, j) = achar(97 + mod(i * j, 3)) // achar(98 - j)
      end do
    end do
    y = x(:, 1)
    KEEP(sum(z, mask=m))
    KEEP(sum(w, dim=2))
    KEEP(product(w(:, ::2)))
    KEEP(product(z, dim=1))
    KEEP(dot_product(z(:, 1), w(2, :)))
    KEEP(dot_product(y, bits(:, 2)))
    KEEP(dot_product(m(:, 1), wide(1, :)))
    KEEP(matmul(z, w))
    KEEP(matmul(y, z))
    KEEP(matmul(w, bits(:, 1)))
    KEEP(matmul(transpose(x), bits))
    KEEP(matmul(transpose(x), y))
    KEEP(matmul(x(:, n:2), w(n:2, :)))
    KEEP(matmul(m, wide))
    KEEP(findloc(z, (1, 2)))
    KEEP(findloc(m, .false., dim=2))
    KEEP(norm2(x))
    KEEP(norm2(y(n:1:-2)))
    KEEP(norm2(x * 1d200, dim=1))
    KEEP(norm2(x(n:2, :)))
    KEEP(iall(bits))
    KEEP(iany(bits, dim=1, mask=m))
    KEEP(iparity(bits(::2, :)))
    KEEP(iall(bits(n:2, :), dim=1))
    KEEP(all(m))
    KEEP(all(m(n:2, :)))
    KEEP(any(wide(:, 2:), dim=1))
    KEEP(all(m, dim=2))
    KEEP(count(m(::2, :)))
    KEEP(count(wide, dim=2, kind=1))
    KEEP(parity(m))
    KEEP(parity(m, dim=1))
    KEEP(maxval(words))
    KEEP(minval(words, dim=1, mask=m))
    KEEP(maxloc(words))
    KEEP(minloc(words, dim=2, back=.true.))
    KEEP(findloc(words, 'ba '))
    nan = (n - 3d0) / (n - 3d0)
    x(:, 1) = nan
    x(2, 2) = nan
    KEEP(maxloc(x))
    KEEP(minloc(x, dim=1))
    KEEP(maxval(x, dim=1))
    KEEP(minval(x))
  end subroutine
end module
#include "fortran_compare.h"
