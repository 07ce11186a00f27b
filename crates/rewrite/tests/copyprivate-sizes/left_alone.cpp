// build: gfx90a -O2
// build: sm_90 -O0

#pragma omp begin declare target
// remark: by_reference, a variable has no fixed size, or is declared outside the clause's function
void by_reference(int &value) {
#pragma omp single copyprivate(value)
  value = 1;
}
#pragma omp end declare target
