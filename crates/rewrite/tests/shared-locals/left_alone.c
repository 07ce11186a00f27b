// build: gfx90a -O2
// build: sm_90 -O0
void plain(double *out) {
#pragma omp target map(out[:64])
  {
    double row[64];
#pragma omp parallel for
    for (int i = 0; i < 64; i++) row[i] = i;
    *out = row[5];
  }
}
