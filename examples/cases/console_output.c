// printf, puts and putchar reach the host, with every kind of argument and from divergent lanes.
// prints: -7 4000000000 -1099511627776 ff 2.50 1.0e+10 z [   ab] 100%
// prints: first local and a text that is much longer than the sixty-four bytes which one packet can hold
// prints: 50% from puts
// prints: ok
// prints: to stderr 1.5
// prints: flushed
// prints: thread 0 of team 0: even
// prints: thread 33 of team 1: odd, with a longer message than its neighbours, to take more packets
// prints: thread 66 of team 1: even
// prints: a warning at run time
#include "check.h"

int main(void) {
#pragma omp target
  {
    char local[] = "local";
    printf("%d %u %ld %x %.2f %.1e %c [%5s] 100%%\n", -7, 4000000000u, -(1L << 40), 255, 2.5f, 1e10, 'z', "ab");
    printf("%s %s %s\n", "first", local,
           "and a text that is much longer than the sixty-four bytes which one packet can hold");
    puts("50% from puts");
    putchar('o'), putchar('k'), putchar('\n');
    fprintf(stderr, "%s %.1f\n", "to stderr", 1.5), fputs("flushed\n", stdout), fflush(stdout);
#pragma omp error at(execution) severity(warning) message("a warning at run time")
  }
#pragma omp target teams num_teams(2) thread_limit(70)
#pragma omp parallel num_threads(70)
  {
    int me = omp_get_thread_num();
    if (me % 11 == 0)
      printf("thread %d of team %d: %s\n", me, omp_get_team_num(),
             me % 2 ? "odd, with a longer message than its neighbours, to take more packets" : "even");
  }
  return verdict();
}
