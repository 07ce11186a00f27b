// A precision lets %s take an array with no terminator.
// prints: word wo 7 wor
#include "check.h"

int main(int argc, char **argv) {
  char word[4] = {'w', 'o', 'r', 'd'};
#pragma omp target map(to : word)
  printf("%.4s %.2s %d %.3s\n", word, word, 7, word);
  expect("arguments", 0, argc, 1);
  return verdict();
}
