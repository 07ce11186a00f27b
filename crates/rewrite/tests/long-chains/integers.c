// build: gfx90a -O2
// build: sm_90 -O2

#define TAKE least = *++a < least ? *a : least;
#define TEN(code) code code code code code code code code code code

// remark: long_chain, applied
// CHECK: attributes #0 = {{.*}} noimplicitfloat
void long_chain(int *a) {
#pragma omp target is_device_ptr(a)
  {
    int least = *a;
    TEN(TEN(TAKE TAKE TAKE))
    *a = least;
  }
}
