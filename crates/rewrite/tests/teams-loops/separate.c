// build: gfx90a -O2
// build: sm_90 -O0
// remark: separate, applied
// CHECK: _kernel_environment = {{.*}} { i8 1, i8 {{.}}, i8 1,
// CHECK: call void @__kmpc_distribute_static_init_4({{.*}}, i32 1, i32 1)
void visit(int);
void separate(int count) {
#pragma omp target
#pragma omp teams loop
  for (int i = 0; i < count; i++) visit(i);
}
