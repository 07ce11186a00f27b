! build: gfx90a -O2
! build: sm_90 -O0
! remark: count_up, applied
! CHECK: call i32 @__kmpc_nvptx_teams_reduce_nowait_v2
! CHECK-NOT: call i32 @__kmpc_nvptx_teams_reduce_nowait_v2
subroutine count_up(total, cells)
  integer :: total, cells(9), i
  !$omp target teams reduction(+: total) map(cells)
  !$omp distribute
  do i = 1, 9
    cells(i) = i
  end do
  !$omp distribute
  do i = 1, 9
    total = total + i
  end do
  !$omp end target teams
end
