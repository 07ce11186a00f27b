// copyprivate assigns only to objects that were constructed, and once for each other thread.
// needs cc: the runtime cannot construct its copy
#include "check.h"

struct Small {
  int buffer[4], *data, assignments = 0;
  Small() : data(buffer) { buffer[0] = 0; }
  Small &operator=(const Small &other) {
    data[0] = other.data[0], assignments = other.assignments + 1;
    return *this;
  }
};

static int share(Small &small) {
#pragma omp single copyprivate(small)
  small.data[0] = 7;
  return small.data[0];
}

int main() {
  int wrong = 0, assignments = 0;
#pragma omp target parallel num_threads(70) reduction(+ : wrong, assignments)
  {
    Small one, pair[2], passed;
    int number = 0;
#pragma omp single copyprivate(one, number, pair)
    one.data[0] = 42, number = 5, pair[1].data[0] = 9;
    wrong += one.data[0] != 42 || number != 5 || pair[1].data[0] != 9;
    assignments += one.assignments;
#pragma omp single copyprivate(one)
    one.data[0] = 43;
    wrong += one.data[0] != 43 || share(passed) != 7;
  }
  expect("wrong", 0, wrong, 0);
  expect("assignments", 0, assignments, 69);
  return verdict();
}
