// What kernels have in common stays one thing, however they are optimized and whoever runs their teams.
// flags: -O2
// needs cc: the runtime alone gives a combiner some values twice
#include <assert.h>

#include "check.h"

typedef struct {
  int count, items[7];
} List;

#pragma omp begin declare target
static int identity(int value) { return value; }
int (*chosen)(int);

static void append(List *to, const List *from) {
  assert(to->count + from->count <= 7);
  for (int i = 0; i < from->count; i++) to->items[to->count++] = from->items[i];
}
#pragma omp end declare target
#pragma omp declare reduction(join:List : append(&omp_out, &omp_in)) initializer(omp_priv = {0})

int main(void) {
  int is_same = 0;
#pragma omp target
  chosen = identity;
#pragma omp target map(from : is_same)
  is_same = chosen == identity;
  expect("a function's address", 0, is_same, 1);

  for (int at = 0; at < 128; at += 16) {
    List list = {0};
#pragma omp target teams distribute parallel for reduction(join : list) num_teams(1) thread_limit(128)
    for (int i = 0; i < 128; i++)
      while (i == at + at / 16 % 2 * 15 && list.count < 4) list.items[list.count++] = i;
    expect("items", at, list.count, 4);
  }
  return verdict();
}
