// build: gfx90a -O2
int by_hand(int *values, int n) {
  int found = -1, last = 0;
#pragma omp target parallel for lastprivate(last) map(found, last, values[:n])
  for (int i = 0; i < n; i++) {
    last = values[i];
#pragma omp critical(found)
    if (last == 0 && i > found) found = i;
  }
  return found + last;
}
