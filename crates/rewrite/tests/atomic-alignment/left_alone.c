// One may be anywhere, so clang calls the runtime. The other is no atomic.
// build: gfx90a -O2
struct __attribute__((packed, aligned(4))) Packed {
  long count;
};

#pragma omp begin declare target
void add(float _Complex *sum, float _Complex term, struct Packed *packed) {
#pragma omp atomic
  *sum += term;
  packed->count++;
}
#pragma omp end declare target
