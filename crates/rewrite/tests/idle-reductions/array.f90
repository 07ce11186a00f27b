! build: sm_90 -O2
! remark: count_up, error: flang 22 miscompiles a `teams` reduction of an array around several loops; give the loop that reduces a target region of its own
subroutine count_up(total, cells)
  integer :: total(2), cells(9), i
  !$omp target teams reduction(+: total) map(cells)
  !$omp distribute
  do i = 1, 9
    cells(i) = i
  end do
  !$omp distribute
  do i = 1, 9
    total(1) = total(1) + i
  end do
  !$omp end target teams
end
