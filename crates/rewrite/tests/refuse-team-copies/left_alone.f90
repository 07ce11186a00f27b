! Each thread reduces into a copy of its own, or the team has one thread.
! build: gfx90a -O2
! build: sm_90 -O0
subroutine scalar(total)
  integer :: total, i
  !$omp target teams reduction(+: total)
  !$omp distribute parallel do reduction(+: total)
  do i = 1, 9
    total = total + i
  end do
  !$omp end target teams
end

subroutine array(total)
  integer :: total(3), i
  !$omp target teams reduction(+: total)
  !$omp distribute parallel do reduction(+: total)
  do i = 1, 9
    total(2) = total(2) + i
  end do
  !$omp end target teams
end

subroutine alone(total)
  integer :: total, i
  !$omp target teams reduction(+: total)
  !$omp distribute
  do i = 1, 9
    total = total + i
  end do
  !$omp end target teams
end
