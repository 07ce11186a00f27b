! The subroutine NAME, with the reductions and searches of one ELEMENT type: whole, strided, reversed and empty.
subroutine NAME(book, n, m)
  !$omp declare target
  type(journal), intent(inout) :: book
  integer, value :: n
  logical(1), intent(in) :: m(n, 4, 2)
  ELEMENT :: a(n, 4, 2)
  integer :: i
  do i = 1, size(a)
    a(1 + mod(i - 1, n), 1 + mod((i - 1) / n, 4), 1 + (i - 1) / (4 * n)) = mod(5 * i, 7) - 3
  end do
  KEEP(sum(a(:, ::2, :), mask=m(:, ::2, :)))
  KEEP(sum(a, dim=2))
  KEEP(product(a(n:1:-1, 2, :), dim=1, mask=m(:, 2, :)))
  KEEP(product(a(:, n:2, 1)))
  KEEP(maxval(a(:, n:2, :)))
  KEEP(minval(a, mask=m))
  KEEP(minval(a(:, n:2, :), dim=2))
  KEEP(maxval(a, dim=n, mask=m))
  KEEP(maxloc(a(:, 4:1:-1, :)))
  KEEP(minloc(a, mask=m, back=.true., kind=2))
  KEEP(maxloc(a(:, n:2, :)))
  KEEP(minloc(a, dim=2, kind=8))
  KEEP(maxloc(a(2, :, 1), dim=1, back=n > 0))
  KEEP(findloc(a, 2, mask=m))
  KEEP(findloc(a, -1.0, dim=1, back=.true.))
  KEEP(dot_product(a(:, 1, 1), a(2, 2:, 2)))
  KEEP(matmul(a(:, 2:, 1), a(:, ::2, 2)))
end subroutine
#undef ELEMENT
#undef NAME
