! Compiled with the usual calling convention, which a caller with complex numbers has to follow.
integer function weigh(first, n, second)
  !$omp declare target
  character(*) :: first, second
  integer :: n
  weigh = len(first) + 10 * n + 100 * len(second) + 1000 * ichar(second(2:2))
end function
