// Runs a case's team_body in teams of every shape: SPMD, generic, nested and sequential; of one
// thread, less than a warp, just over a warp, and several warps with a partial last one.
// The case defines `struct team` first; each team gets a zeroed one of its own.

static void team_body(struct team *team);

static int run_in_every_team_shape(void) {
  static const int sizes[] = {1, 5, 33, 70};
  static struct team teams[3];
  for (int k = 0; k < 4; k++) {
    int size = sizes[k];
#pragma omp target teams num_teams(2) thread_limit(size) map(to : teams)
#pragma omp parallel num_threads(size)
    team_body(&teams[omp_get_team_num()]);
    expect_requirements("SPMD", size);

#pragma omp target teams num_teams(2) thread_limit(160) map(to : teams)
    {
      stay_generic();
#pragma omp parallel num_threads(size)
      team_body(&teams[omp_get_team_num()]);
    }
    expect_requirements("generic", size);
  }

  // Threads 0 and 1 share a warp; the other threads of the team stay out.
#pragma omp target parallel num_threads(40) map(to : teams)
  {
    int me = omp_get_thread_num();
    if (me < 2 || me == 39) {
#pragma omp parallel num_threads(4)
      team_body(&teams[me < 2 ? me : 2]);
    }
  }
  expect_requirements("nested", 1);

#pragma omp target map(to : teams)
  team_body(&teams[0]);
  expect_requirements("sequential", 1);
  return verdict();
}
