! flang calls OCML itself for most, but not for these.
! build: gfx90a -O2
! remark: apply, applied
! remark: apply, applied
! CHECK-DAG: call double @__ocml_tgamma_f64(
! CHECK-DAG: call float @__ocml_j0_f32(
subroutine apply(x, y)
  !$omp declare target
  real(8) :: x
  real :: y
  x = gamma(x)
  y = bessel_j0(y)
end
