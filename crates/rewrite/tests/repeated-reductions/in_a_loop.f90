! build: gfx90a -O2
! remark: count_up, applied
! CHECK: call i32 @omp_get_thread_num
! CHECK: call void @__kmpc_critical({{.*}}@reduction.lock
! CHECK: add i32
! CHECK: call void @__kmpc_end_critical({{.*}}@reduction.lock
subroutine count_up(total, steps)
  integer :: total, steps, step, i
  !$omp target teams reduction(+: total)
  do step = 1, steps
    !$omp distribute
    do i = 1, 9
      total = total + i
    end do
  end do
  !$omp end target teams
end
