// build: gfx90a -O2 -g
// remark: count, applied
// remark: count, applied
// CHECK-NOT: define {{.*}}_debug__({{.*}}noalias
// CHECK: define {{.*}}omp_outlined_debug__(
// CHECK-NOT: noalias
// CHECK-SAME: {{$}}
void count(int *result) {
  int total = 0;
#pragma omp target parallel map(total)
#pragma omp critical
  total++;
  *result = total;
}
