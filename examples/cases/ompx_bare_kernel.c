// The ompx.h calls describe the grid, synchronize the block and move values between lanes.
// flags: -fopenmp-extensions
#include "require.h"
#include <ompx.h>

enum { BLOCKS = 3, THREADS = 128 };

int main(void) {
  int marks[BLOCKS][THREADS];
#pragma omp target teams ompx_bare num_teams(BLOCKS) thread_limit(THREADS) map(alloc : marks)
  {
    int me = ompx_thread_id_x(), block = ompx_block_id_x();
    REQUIRE(ompx_block_dim_x() == THREADS && ompx_grid_dim_x() == BLOCKS && block < BLOCKS);
    REQUIRE(ompx_block_dim_y() == 1 && ompx_grid_dim_z() == 1 && ompx_thread_id_z() == 0 && ompx_block_id_y() == 0);
    marks[block][me] = me;
    ompx_sync_block_acq_rel();
    REQUIRE(marks[block][THREADS - 1 - me] == THREADS - 1 - me);
    ompx_sync_block(ompx_seq_cst);
    marks[block][me] = -me;
    ompx_sync_block_divergent(ompx_seq_cst);
    REQUIRE(marks[block][me ^ 64] == -(me ^ 64));

    REQUIRE((unsigned)ompx_ballot_sync(~0ul, me % 2) == 0xaaaaaaaa);
    int source = me % 16 < 13 ? me + 3 : me;
    REQUIRE(ompx_shfl_down_sync_i(~0ul, me, 3, 16) == source);
    REQUIRE(ompx_shfl_down_sync_l(~0ul, (long)me << 33, 3, 16) == (long)source << 33);
    REQUIRE(ompx_shfl_down_sync_f(~0ul, me + 0.5f, 3, 16) == source + 0.5f);
    REQUIRE(ompx_shfl_down_sync_d(~0ul, me + 0.25, 3, 16) == source + 0.25);
  }
  expect_requirements("bare", 0);
  return verdict();
}
