// C++ guards hold a lock around assertions, virtual calls, allocations and output.
// needs cc: lanes in lockstep contend for a lock
// prints: ticket 17
// also on: sm_60
#include <assert.h>

#include <mutex>

#include "check.h"

#pragma omp begin declare target
struct Mutex {
  omp_lock_t state;
  void lock() { omp_set_lock(&state); }
  bool try_lock() { return omp_test_lock(&state); }
  void unlock() { omp_unset_lock(&state); }
};

// Whether its destructor releases is known only at run time.
struct Owner {
  Mutex &mutex;
  bool owns = false;
  void lock() { mutex.lock(), owns = true; }
  bool try_lock() { return owns = mutex.try_lock(); }
  ~Owner() {
    if (owns) mutex.unlock();
  }
};

struct Step {
  virtual void add(int &to) const { to += 1; }
};
struct LongStep : Step {
  void add(int &to) const override { to += 2; }
};
#pragma omp end declare target

int main() {
  enum { THREADS = 70 };
  Mutex mutexes[4] = {};
  int counts[4] = {};
#pragma omp target parallel map(mutexes, counts) num_threads(THREADS)
  {
    int me = omp_get_thread_num();
    omp_set_lock(&mutexes[0].state);
    assert(counts[0] < THREADS);
    counts[0]++;
    omp_unset_lock(&mutexes[0].state);
    {
      std::lock_guard<Mutex> guard(mutexes[1]);
      int *ticket = new int(counts[1]++);
      if (*ticket == 17) printf("ticket %d\n", *ticket);
      delete ticket;
    }
    {
      Step step;
      LongStep long_step;
      Owner owner{mutexes[2]};
      if (me % 5) owner.lock(), (me % 2 ? long_step : step).add(counts[2]);
    }
    Owner owner{mutexes[3]};
    while (!owner.try_lock()) {}
    counts[3]++;
  }
  const int expected[] = {THREADS, THREADS, 28 + 2 * 28, THREADS};
  for (int i = 0; i < 4; i++) expect("count", i, counts[i], expected[i]);
  return verdict();
}
