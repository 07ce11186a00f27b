! build: sm_90 -O2
! remark: count_up, applied
! remark: count_up, applied
! CHECK-NOT: call i32 @__kmpc_nvptx_teams_reduce_nowait_v2
! CHECK-COUNT-2: call void @__kmpc_end_critical
! CHECK-NOT: call i32 @__kmpc_nvptx_teams_reduce_nowait_v2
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
