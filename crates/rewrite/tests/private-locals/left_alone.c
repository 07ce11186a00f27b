// build: gfx90a -O0
// build: sm_90 -O2
#pragma omp begin declare target
int *published;
void unknown(int *);

// remark: publishes, a local's address is kept where it cannot be followed
void publishes(void) {
  int value = 0;
  published = &value;
}

// remark: lends, a local's address goes to code that calls `unknown`
void lends(void) {
  int value = 0;
  unknown(&value);
}

// remark: counts, a local is accessed atomically
static void add(int *to) { __atomic_fetch_add(to, 1, __ATOMIC_RELAXED); }
void counts(void) {
  int value = 0;
  add(&value);
}
#pragma omp end declare target

// A team shares this one, and there is no remark.
void shares(void) {
#pragma omp target
  {
    int value = 0;
#pragma omp parallel
    value = 1;
  }
}
