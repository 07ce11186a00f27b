! `private` and `firstprivate` on `target` work, alone and combined, and so does a complex `atomic`.
! needs cc: flang has these clauses off by default
program fortran_private_on_target
  implicit none
  integer :: i, scale, table(3), scratch(4), out(100)
  complex :: total
  complex(8) :: wide
  scale = 3
  table = [10, 20, 30]
  scratch = -1
  total = 0
  wide = 0
  !$omp target teams distribute parallel do firstprivate(scale, table) private(scratch) map(out, total, wide)
  do i = 1, 100
    scratch = scale * i
    out(i) = scratch(4) + table(mod(i, 3) + 1)
    !$omp atomic
    total = total + cmplx(1, i)
    !$omp atomic
    wide = wide + cmplx(1, i, 8)
  end do
  if (wide /= (100, 5050)) error stop 'kind 8'
  if (any(out /= [(3 * i + 10 * (mod(i, 3) + 1), i = 1, 100)]) .or. total /= (100, 5050)) error stop 'combined'

  !$omp target firstprivate(table) private(scratch) map(out)
  table(2) = table(2) + 1
  scratch = table(2)
  out(1) = sum(scratch)
  !$omp end target
  if (out(1) /= 84 .or. table(2) /= 20 .or. any(scratch /= -1)) error stop 'alone'
  print '(a)', 'PASS'
end program
