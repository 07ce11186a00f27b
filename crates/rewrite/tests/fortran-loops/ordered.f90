! Only the loop with the construct has every thread walk all iterations.
! build: gfx90a -O2
! build: sm_90 -O0
! remark: in_turn, applied
! remark: at_once, applied
! CHECK-NOT: call {{.*}}_static_loop_
! CHECK-LABEL: define {{.*}}in_turn{{.*}}omp_par{{.*}}(ptr noalias
! CHECK: urem
! CHECK: call void @__kmpc_barrier(
! CHECK-LABEL: define {{.*}}at_once{{.*}}omp_par{{.*}}(ptr noalias
! CHECK-NOT: urem
! CHECK: call i32 @omp_get_num_teams()
! CHECK-NOT: urem
! CHECK: call i32 @llvm.uadd.sat.i32(
! CHECK-NOT: {{urem|call .*_static_loop_}}
subroutine in_turn(x, n)
  integer :: n, i, x(n)
  !$omp target parallel do ordered
  do i = 2, n
    !$omp ordered
    x(i) = x(i - 1) + 1
    !$omp end ordered
  end do
end

subroutine at_once(x, n)
  integer :: n, i, x(n)
  !$omp target teams distribute parallel do
  do i = 1, n
    x(i) = i
  end do
end
