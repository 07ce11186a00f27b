// String functions, oversized atomics and complex arithmetic at its limits work on the device.
// flags: -fno-builtin -Wno-atomic-alignment -latomic
#include "require.h"
#include <string.h>

static void strings(void) {
  char text[24];
  REQUIRE(memset(text, '#', sizeof text) == text && memcpy(text, "abcdef", 7) == text);
  REQUIRE(memmove(text + 2, text, 7) == text + 2 && !strcmp(text, "ababcdef"));
  REQUIRE(memmove(text, text + 3, 6) == text && strlen(text) == 5 && strnlen(text, 3) == 3);
  REQUIRE(memcmp("a\x80", "a\x01", 2) > 0 && memcmp("ab", "ac", 1) == 0 && memchr(text, 'd', 5) == text + 2);
  REQUIRE(strcmp("ab", "abc") < 0 && strcmp("\xff", "a") > 0 && !strncmp("abX", "abY", 2) && !strncmp("a", "a", 9));
  REQUIRE(strcpy(text, "one") == text && strcat(text, ",two") == text && strncat(text, ",three", 3) == text);
  REQUIRE(!strcmp(text, "one,two,th") && strchr(text, ',') == text + 3 && strrchr(text, ',') == text + 7);
  REQUIRE(strchr(text, 0) == text + 10 && !strchr(text, 'z') && !memchr(text, 'h', 9));
  REQUIRE(strstr(text, "th") == text + 8 && !strstr(text, "thr") && strstr(text, "") == text);
  REQUIRE(strncpy(text, "xy", 4) == text && !memcmp(text, "xy\0\0t", 5));
}

#define COMPLEX_LIMITS(type, huge)                                                              \
  {                                                                                             \
    volatile type zero = 0, one = 1, big = huge, infinite = INFINITY, invalid = NAN;            \
    type _Complex z = __builtin_complex(big, big) / __builtin_complex(big, -big);               \
    REQUIRE(fabs(__real__ z) < 1e-6 && fabs(__imag__ z - 1) < 1e-6);                            \
    z = __builtin_complex(infinite, invalid) * __builtin_complex(one, one);                     \
    REQUIRE(__builtin_isinf(__real__ z) || __builtin_isinf(__imag__ z));                        \
    z = __builtin_complex(one, one) / __builtin_complex(zero, zero);                            \
    REQUIRE(__builtin_isinf(__real__ z));                                                       \
    z = __builtin_complex(one, one) / __builtin_complex(infinite, infinite);                    \
    REQUIRE(__real__ z == 0 && __imag__ z == 0);                                                \
    z = __builtin_complex(one, 2 * one) * __builtin_complex(3 * one, -one);                     \
    REQUIRE(__real__ z == 5 && __imag__ z == 5);                                                \
  }

struct triple { long a, b, c; };

int main(void) {
#pragma omp target
  {
    strings();
    COMPLEX_LIMITS(double, 1e300)
    COMPLEX_LIMITS(float, 1e30f)
  }
  expect_requirements("sequential", 0);

  double _Complex sum = 0;
  struct triple slot = {0, 0, 0};
  long swapped_out = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(35) map(sum, slot) reduction(+ : swapped_out)
  for (int i = 1; i <= 70; i++) {
#pragma omp atomic
    sum += __builtin_complex(1.0, (double)i);
    struct triple mine = {i, -i, 2 * i}, seen;
    __atomic_exchange(&slot, &mine, &seen, __ATOMIC_SEQ_CST);
    swapped_out += seen.a;
    __atomic_load(&slot, &seen, __ATOMIC_SEQ_CST);
    REQUIRE(seen.b == -seen.a && seen.c == 2 * seen.a);
  }
  expect_requirements("atomics", 0);
  expect("sum", 0, __real__ sum, 70), expect("sum", 1, __imag__ sum, 70 * 71 / 2);
  expect("every value left the slot once", 0, swapped_out + slot.a, 70 * 71 / 2);
  return verdict();
}
