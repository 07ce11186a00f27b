// build: gfx90a -O2
// build: sm_90 -O2

#define TAKE least = *++a < least ? *a : least;
#define TEN(code) code code code code code code code code code code

void short_chain(int *a) {
#pragma omp target is_device_ptr(a)
  {
    int least = *a;
    TEN(TEN(TAKE))
    *a = least;
  }
}

void narrow(short *a) {
#pragma omp target is_device_ptr(a)
  {
    short least = *a;
    TEN(TEN(TAKE TAKE TAKE))
    *a = least;
  }
}
