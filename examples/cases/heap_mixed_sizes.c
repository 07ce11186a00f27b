// Concurrent blocks of any size never overlap, any thread may free them, and a full heap gives NULL.
#include "require.h"
#include <stdint.h>

enum { BLOCKS = 280 };

static size_t words_in(int block) { return block % 70 == 3 ? 20000 : 1 + block * 37 % 300; }

int main(void) {
  long *blocks[BLOCKS];
#pragma omp target data map(alloc : blocks)
  for (int round = 0; round < 2; round++) {
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(70)
    for (int k = 0; k < BLOCKS; k++) {
      void *volatile hole = malloc(k);
      size_t words = words_in(k);
      blocks[k] = malloc(words * sizeof(long));
      free(hole);
      REQUIRE(blocks[k] && (uintptr_t)blocks[k] % 16 == 0);
      blocks[k][0] = blocks[k][words - 1] = k;
    }
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(70)
    for (int k = 0; k < BLOCKS; k++)
      for (int other = k % 8; other < k; other += 8)
        REQUIRE(blocks[k] + words_in(k) <= blocks[other] || blocks[other] + words_in(other) <= blocks[k]);
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(33)
    for (int k = BLOCKS - 1; k >= 0; k--) {
      REQUIRE(blocks[k][0] == k && blocks[k][words_in(k) - 1] == k);
      free(blocks[k]);
    }
    expect_requirements("round", round);
  }

#pragma omp target
  {
    void *volatile block = malloc(SIZE_MAX - 8);
    REQUIRE(!block);
    block = calloc(SIZE_MAX / 2, 4);
    REQUIRE(!block);
    free(block);

    // Fill the heap with a chain of blocks, then reuse their room for a block of another size.
    size_t filled = 0;
    void **chain = NULL;
    for (void **link; !omp_is_initial_device() && (link = malloc(500000)); chain = link) *link = chain, filled += 500000;
    for (void **next; chain; chain = next) next = *chain, free(chain);
    block = malloc(filled / 2 + 1);
    REQUIRE(block);
    free(block);

    int *cells = calloc(9, sizeof *cells);
    for (int i = 0; i < 9; i++) REQUIRE(cells[i]++ == 0);
    cells = realloc(cells, 900 * sizeof *cells);
    cells[899] = 5;
    cells = realloc(cells, 7 * sizeof *cells);
    for (int i = 0; i < 7; i++) REQUIRE(cells[i] == 1);
    free(cells);

    for (size_t alignment = 8; alignment <= 4096; alignment *= 8) {
      block = aligned_alloc(alignment, alignment);
      REQUIRE(block && (uintptr_t)block % alignment == 0);
      free(block);
    }
  }
  expect_requirements("limits", 0);
  return verdict();
}
