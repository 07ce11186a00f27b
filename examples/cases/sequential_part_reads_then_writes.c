// Every thread of a region sees what the sequential part read, not what it wrote there afterwards.
// flags: -O2
// skip -g-stock: with -g, clang says that no other thread changes `next`
#include "check.h"

int main(int argc, char **argv) {
  int next = 0, seen[4][200];
#pragma omp target teams num_teams(1) thread_limit(200) map(next) map(from : seen)
  for (int round = 0; round < 3 + argc; round++) {
    int ticket = next;
    next = ticket + 1;
#pragma omp parallel for firstprivate(ticket)
    for (int j = 0; j < 200; j++) seen[round][j] = ticket;
  }
  for (int i = 0; i < 800; i++) expect("seen", i, seen[i / 200][i % 200], i / 200);
  return verdict();
}
