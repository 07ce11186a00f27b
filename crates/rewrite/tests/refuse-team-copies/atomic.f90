! build: gfx90a -O2
! build: sm_90 -O0
! remark: scalar, error: flang 22 loses the updates that `distribute parallel do` makes to the variable of a `teams` reduction; give the loop the same `reduction` clause
! remark: array, error: flang 22 loses the updates that `distribute parallel do` makes to the variable of a `teams` reduction; give the loop the same `reduction` clause
subroutine scalar(total)
  integer :: total, i
  !$omp target teams reduction(+: total)
  !$omp distribute parallel do
  do i = 1, 9
    !$omp atomic
    total = total + i
  end do
  !$omp end target teams
end

subroutine array(total)
  integer :: total(3), i
  !$omp target teams reduction(+: total)
  !$omp distribute parallel do
  do i = 1, 9
    !$omp atomic
    total(2) = total(2) + i
  end do
  !$omp end target teams
end
