! The routines of omp_lib work on the device, those that take their arguments by reference included.
program fortran_routines
  use, intrinsic :: iso_c_binding
  use omp_lib
  implicit none
  integer :: wrong, wrong_threads, chunk
  integer(omp_sched_kind) :: schedule
  integer(omp_nest_lock_kind) :: lock
  integer(omp_allocator_handle_kind) :: allocator
  type(omp_alloctrait) :: traits(2)
  type(c_ptr) :: block
  character(12) :: text

  wrong = 0
  traits = [omp_alloctrait(omp_atk_pool_size, 100), omp_alloctrait(omp_atk_fallback, omp_atv_null_fb)]
  !$omp target map(wrong, chunk, schedule, lock, allocator, traits, block, text)
  if (omp_is_initial_device() .or. omp_in_parallel() .or. omp_get_level() /= 0) wrong = 1

  call omp_set_schedule(omp_sched_guided, 6)
  call omp_get_schedule(schedule, chunk)
  if (schedule /= omp_sched_guided .or. chunk /= 6) wrong = 2

  call omp_init_nest_lock(lock)
  call omp_set_nest_lock(lock)
  if (omp_test_nest_lock(lock) /= 2) wrong = 3

  allocator = omp_init_allocator(omp_default_mem_space, 2, traits)
  block = omp_alloc(101_c_size_t, allocator)
  if (c_associated(block)) wrong = 4
  block = omp_alloc(100_c_size_t, allocator)
  if (.not. c_associated(block)) wrong = 5
  call omp_free(block, allocator)
  call omp_destroy_allocator(allocator)

  call omp_set_affinity_format('%0.3N threads')
  if (omp_get_affinity_format(text) /= 13 .or. text /= '%0.3N thread') wrong = 6
  if (omp_capture_affinity(text, '') /= 11 .or. text /= '001 threads') wrong = 7
  !$omp end target

  wrong_threads = 0
  !$omp target parallel num_threads(35) map(wrong_threads)
  ! At -O0 flang leaves this kernel generic, and its team has one thread.
  if ((omp_get_num_threads() /= 35 .and. omp_get_num_threads() /= 1) &
      .or. omp_get_ancestor_thread_num(1) /= omp_get_thread_num()) then
    !$omp atomic
    wrong_threads = wrong_threads + 1
  end if
  !$omp end target parallel

  if (wrong /= 0 .or. wrong_threads /= 0) print *, 'check', wrong, 'failed;', wrong_threads, 'threads are wrong'
  if (wrong /= 0 .or. wrong_threads /= 0) error stop 'FAIL'
  print '(a)', 'PASS'
end program
