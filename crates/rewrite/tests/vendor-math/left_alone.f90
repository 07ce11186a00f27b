! The back ends have instructions for these, and the program's own function stays its own.
! build: gfx90a -O2
! build: sm_90 -O0
real(8) function own(x) bind(c, name='cbrt')
  !$omp declare target
  real(8), value :: x
  own = x + 1
end

subroutine apply(x)
  !$omp declare target
  interface
    real(8) function own(x) bind(c, name='cbrt')
      real(8), value :: x
    end
  end interface
  real(8) :: x
  x = own(sqrt(abs(x))**3)
end
