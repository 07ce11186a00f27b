! What the rod is made of. Kernels in other files use both the variable and the function.
module material
  implicit none
  real(8), parameter :: pi = acos(-1d0)
  real(8) :: diffusivity = 1
  !$omp declare target(diffusivity)
contains
  ! The temperature of a unit rod with cold ends, which started as half a sine wave.
  pure real(8) function exact(x, time)
    !$omp declare target
    real(8), intent(in) :: x, time
    exact = exp(-diffusivity * pi**2 * time) * sin(pi * x)
  end function
end module
