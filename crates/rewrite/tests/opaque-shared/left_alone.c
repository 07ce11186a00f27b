// build: gfx90a -O2
void read_or_reduced(int *out) {
#pragma omp target map(out[:1])
  {
    int scale = *out, sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 64; i++) sum += scale;
    *out = sum;
  }
}
