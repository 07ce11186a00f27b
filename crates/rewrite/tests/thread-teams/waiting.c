// build: gfx90a -O2
// build: sm_60 -O2
// after: private-locals

// remark: locks, its teams may wait for each other, which the lanes of this GPU cannot
void locks(int *lock, int *total, int n) {
#pragma omp target teams distribute
  for (int i = 0; i < n; i++) {
    while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE)) {}
    *total += i;
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
  }
}
