// What wraps is a value, or an index that is computed before the loop.
// build: gfx90a -O2
#pragma omp begin declare target
void values(short *out, unsigned count) {
  for (unsigned i = 0; i < count; i++) out[i] = i % 4;
}

void row(short *out, const short (*rows)[64], unsigned which, unsigned count) {
  const short *row = rows[which % 4];
  for (unsigned i = 0; i < count; i++) out[i] = row[i] + 1;
}
#pragma omp end declare target
