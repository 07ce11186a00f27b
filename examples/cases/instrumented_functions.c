// An ordinary program builds and runs with the hooks of -finstrument-functions.
// flags: -finstrument-functions
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int argc, char **argv) {
  double in[64], sum = 0;
  int n = 3 + argc;
  for (int i = 0; i < 64; i++) in[i] = i;
#pragma omp target teams distribute parallel for map(to : in) reduction(+ : sum)
  for (int i = 0; i < 16; i++) {
    double part[8];
    assert(n == 4);
    memcpy(part, in + 4 * i, n * sizeof *in);
    if (part[0] < 0) printf("negative at %d\n", i);
    for (int k = 0; k < n; k++) sum += floor(part[k] + 0.5) + abs(k - 1) + exp(0 * part[k]);
  }
  int ok = fabs(sum - (2016 + 64 + 64)) < 1e-9;
  puts(ok ? "PASS" : "FAIL");
  return !ok;
}
