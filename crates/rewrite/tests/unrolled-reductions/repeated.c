// The first thread may still be reading the slots of the round before.
// build: gfx90a -O2

// remark: repeated, applied
// CHECK: call void @__devicertl_direct_slot_barrier()
// CHECK: store i32 {{.*}} addrspace(3)
// CHECK: call void @__devicertl_direct_slot_barrier()
int repeated(int *a, int n) {
  int total = 0;
#pragma omp target parallel map(total)
  for (int round = 0; round < n; round++) {
#pragma omp for reduction(+ : total) nowait
    for (int i = 0; i < n; i++) total += a[i];
  }
  return total;
}
