// build: gfx90a -O2
// build: sm_90 -O0
#pragma omp begin declare target
struct Text {
  long start, length, capacity;
  Text &operator=(const Text &);
};

// remark: own, applied
// CHECK-LABEL: @_Z3ownv(
// CHECK: call i32 @ompx_thread_id(i32 0)
// CHECK: %[[BLOCK:.*]] = call {{.*}} @__kmpc_alloc_shared(i64 24)
// CHECK: phi ptr [ %[[BLOCK]],
// CHECK: call void @__kmpc_copyprivate(
// CHECK: call void @__kmpc_free_shared(
void own() {
  Text text;
#pragma omp single copyprivate(text)
  text.length = 1;
}

// remark: passed, warning: `copyprivate` may call `operator=` on an object that was never constructed; declare the variable in the function that has the clause, and compile that with `cc`
void passed(Text &text) {
#pragma omp single copyprivate(text)
  text.length = 1;
}
#pragma omp end declare target
