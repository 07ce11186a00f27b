// build: gfx90a -O2
// runtime lacks: __devicertl_copyprivate

// remark: one, this runtime cannot be told the sizes
void one(int *out) {
#pragma omp target parallel
  {
    int value;
#pragma omp single copyprivate(value)
    value = 1;
    *out = value;
  }
}
