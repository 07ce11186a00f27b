// build: gfx90a -O2
// build: sm_90 -O0

void use(char *, int *);
#pragma omp declare target(use)

// remark: two, applied
// CHECK: @copyprivate.sizes = internal addrspace(1) constant [2 x i64] [i64 5000, i64 4]
// CHECK-NOT: call void @__kmpc_copyprivate(
// CHECK: call void @__devicertl_copyprivate({{.*}}, i64 16, {{.*}}@copyprivate.sizes to ptr))
// CHECK-NOT: call void @__kmpc_copyprivate(
// CHECK: ; Function Attrs: convergent{{[[:space:]]}}declare void @__devicertl_copyprivate(
void two(void) {
#pragma omp target parallel
  {
    char text[5000];
    int length;
#pragma omp single copyprivate(text, length)
    use(text, &length);
    use(text, &length);
  }
}
