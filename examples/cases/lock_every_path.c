// Locks exclude the lanes of a warp however the code between a set and its unset is laid out.
// needs cc: lanes in lockstep contend for a lock
// also on: sm_60
#include "require.h"

enum { THREADS = 70, LOCKS = 3 };
#define NOT_INLINED __attribute__((noinline)) static

#pragma omp begin declare target
struct bank {
  omp_lock_t locks[LOCKS];
  omp_nest_lock_t nest;
  int count, queued;
};
typedef void Shape(struct bank *, int me);

NOT_INLINED void same_condition(struct bank *b, int me) {
  volatile int wanted = me % 2;
  for (int round = 0; round < 2; round++, wanted = !wanted) {
    if (wanted) omp_set_lock(b->locks);
    if (wanted) b->count++;
    if (wanted) omp_unset_lock(b->locks);
  }
}

NOT_INLINED void in_a_loop(struct bank *b, int me) {
  for (int i = 0; i <= me % LOCKS; i++) omp_set_lock(&b->locks[i]);
  b->count++;
  for (int i = 0; i <= me % LOCKS; i++) omp_unset_lock(&b->locks[i]);
}

NOT_INLINED void set_all(struct bank *b, int count) {
  for (int i = 0; i < count; i++) omp_set_lock(&b->locks[i]);
}
NOT_INLINED void unset_all(struct bank *b, int count) {
  while (count--) omp_unset_lock(&b->locks[count]);
}
NOT_INLINED void in_helpers_loops(struct bank *b, int me) {
  set_all(b, 1 + me % LOCKS);
  b->count++;
  unset_all(b, 1 + me % LOCKS);
}

NOT_INLINED void recursive(struct bank *b, int me) {
  omp_set_nest_lock(&b->nest);
  if (me % 4) recursive(b, me - 1);
  else b->count++;
  omp_unset_nest_lock(&b->nest);
}

static void set_first(struct bank *b, int me) { omp_set_lock(b->locks); }
static void add(struct bank *b, int me) { b->count++; }
static void unset_first(struct bank *b, int me) { omp_unset_lock(b->locks); }
NOT_INLINED void through_pointers(struct bank *b, int me) {
  Shape *volatile steps[] = {set_first, add, unset_first};
  for (int i = 0; i < 3; i++) steps[i](b, me);
}

NOT_INLINED void backing_off(struct bank *b, int me) {
  for (;;) {
    omp_set_lock(&b->locks[0]);
    if (omp_test_lock(&b->locks[1 + me % 2])) break;
    omp_unset_lock(&b->locks[0]);
  }
  b->count++;
  omp_unset_lock(&b->locks[0]);
  omp_unset_lock(&b->locks[1 + me % 2]);
}

NOT_INLINED void spinning(struct bank *b, int me) {
  while (!omp_test_lock(b->locks)) {}
  b->count++;
  omp_unset_lock(b->locks);
}

NOT_INLINED int *find_and_keep(struct bank *b, int key) {
  omp_set_lock(b->locks);
  if (key) return &b->count;
  omp_unset_lock(b->locks);
  return NULL;
}
NOT_INLINED void kept_by_a_helper(struct bank *b, int me) {
  for (int round = 0; round < 2; round++) {
    int *found = find_and_keep(b, (me + round) % 2);
    if (found) ++*found, omp_unset_lock(b->locks);
  }
}

// The consumers come first in each warp, so they must let go of their turn between looks.
NOT_INLINED void waiting_for_a_neighbour(struct bank *b, int me) {
#if __CUDA_ARCH__ >= 700
  // No turns are taken here, and a lock is not fair.
  return spinning(b, me);
#endif
  for (volatile int is_done = 0, wanted = 1; !is_done;) {
    if (wanted) omp_set_lock(b->locks);
    if (me % 2) b->queued++, is_done = 1;
    else if (b->queued) b->queued--, b->count += 2, is_done = 1;
    if (wanted) omp_unset_lock(b->locks);
  }
}

NOT_INLINED void around_constructs(struct bank *b, int me) {
  omp_set_lock(b->locks);
#pragma omp task
  b->count += 3;
#pragma omp taskwait
#pragma omp parallel
  b->count--;
#pragma omp critical
  b->count--;
  omp_unset_lock(b->locks);
}
#pragma omp end declare target

#define TRY(shape)                                                 \
  do {                                                             \
    struct bank bank = {0};                                        \
    PRAGMA(omp target parallel map(bank) num_threads(THREADS))     \
    shape(&bank, omp_get_thread_num());                            \
    expect(#shape, 0, bank.count, THREADS);                        \
  } while (0)

int main(void) {
  TRY(same_condition);
  TRY(in_a_loop);
  TRY(in_helpers_loops);
  TRY(recursive);
  TRY(through_pointers);
  TRY(backing_off);
  TRY(spinning);
  TRY(kept_by_a_helper);
  TRY(waiting_for_a_neighbour);
  TRY(around_constructs);
  return verdict();
}
