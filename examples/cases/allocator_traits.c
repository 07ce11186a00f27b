// Allocators honour their alignment, pool size and fallback, and the default allocator can be set.
#include "require.h"
#include <stdint.h>

static int is_aligned(void *block, uintptr_t alignment) {
  volatile uintptr_t address = (uintptr_t)block;
  return address && address % alignment == 0;
}

static void use_traits(void) {
  omp_alloctrait_t strict_traits[] = {
      {omp_atk_alignment, 128}, {omp_atk_pool_size, 4096}, {omp_atk_fallback, omp_atv_null_fb}};
  omp_allocator_handle_t strict = omp_init_allocator(omp_default_mem_space, 3, strict_traits);
  REQUIRE(strict != omp_null_allocator);
  char *first = omp_alloc(3000, strict);
  REQUIRE(is_aligned(first, 128) && !omp_alloc(3000, strict));
  omp_free(first, omp_null_allocator);
  first = omp_aligned_calloc(512, 100, 25, strict);
  REQUIRE(is_aligned(first, 512) && first[0] == 0 && first[2499] == 0);
  first[20] = 7;
  first = omp_realloc(first, 40, omp_null_allocator, omp_null_allocator);
  REQUIRE(is_aligned(first, 128) && first[20] == 7);

  omp_alloctrait_t chained_traits[] = {
      {omp_atk_pool_size, 64}, {omp_atk_fallback, omp_atv_allocator_fb}, {omp_atk_fb_data, strict}};
  omp_allocator_handle_t chained = omp_init_allocator(omp_default_mem_space, 3, chained_traits);
  void *second = omp_alloc(3000, chained);
  REQUIRE(second && !omp_alloc(3000, chained));
  omp_free(second, chained), omp_free(first, strict);

  omp_alloctrait_t small_pool[] = {{omp_atk_pool_size, 64}};
  omp_allocator_handle_t lenient = omp_init_allocator(omp_default_mem_space, 1, small_pool);
  second = omp_alloc(3000, lenient);
  REQUIRE(second && !omp_alloc(0, lenient));
  REQUIRE(!omp_realloc(second, 0, lenient, lenient));

  omp_allocator_handle_t before = omp_get_default_allocator();
  omp_set_default_allocator(strict);
  REQUIRE(omp_get_default_allocator() == strict && !omp_alloc(5000, omp_null_allocator));
  omp_set_default_allocator(before);
  omp_destroy_allocator(lenient), omp_destroy_allocator(chained), omp_destroy_allocator(strict);

  for (omp_allocator_handle_t predefined = omp_default_mem_alloc; predefined <= omp_thread_mem_alloc; predefined++) {
    if (omp_is_initial_device()) break;
    second = omp_alloc(24, predefined);
    REQUIRE(is_aligned(second, 16));
    omp_free(second, predefined);
  }
  omp_free(NULL, omp_default_mem_alloc);
}

int main(void) {
#pragma omp target
  use_traits();
  expect_requirements("sequential", 1);
#pragma omp target teams num_teams(2) thread_limit(35)
#pragma omp parallel
  if (omp_get_thread_num() % 16 < 2) use_traits();
  expect_requirements("parallel", 35);
  return verdict();
}
