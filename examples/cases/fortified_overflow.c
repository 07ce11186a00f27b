// _FORTIFY_SOURCE stops a copy that would overrun a local array.
// flags: -O2 -D_FORTIFY_SOURCE=2
// traps: buffer overflow detected
#include <string.h>

int main(int argc, char **argv) {
  char from[32] = "some text", last;
#pragma omp target map(from, last)
  {
    char to[8];
    memcpy(to, from, 8 + argc);
    last = to[argc];
  }
  return last;
}
