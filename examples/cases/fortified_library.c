// The checked functions of _FORTIFY_SOURCE do the work of the plain ones.
// flags: -O2 -fstack-protector-strong -D_FORTIFY_SOURCE=2
// prints: abcabcab 8
// prints: to the error stream
#include <string.h>

#include "check.h"

int main(int argc, char **argv) {
  char result[16], piece[] = "abc";
  int three = 2 + argc;
#pragma omp target map(from : result) map(to : piece)
  {
    char text[16], other[8];
    memset(text, 'x', 4 * three);
    strcpy(other, piece);
    strncpy(text, other, three + 1);
    strcat(text, other);
    strncat(text, other, three - 1);
    memmove(other, other + 1, three);
    memcpy(result, text, 3 * three);
    printf("%s %d\n", text, (int)strlen(other) * 4);
    fprintf(stderr, "to the %s stream\n", "error");
  }
  expect("text", 0, strcmp(result, "abcabcab"), 0);
  return verdict();
}
