// build: gfx90a -O2
#pragma omp begin declare target
void plain() {
  struct { char bytes[24]; } text;
  int number;
#pragma omp single copyprivate(text, number)
  text.bytes[0] = number = 1;
}
#pragma omp end declare target
